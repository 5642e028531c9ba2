//! Finds a runner's own summary in its output.

mod forms;

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use self::forms::{DOUBTS, FORMS, Form, Says, Scope};
use crate::{Kind, Outcome};

/// What the lines of one form add up to.
pub(crate) struct Summary {
    form: &'static Form,
    pub text: String,
    pub outcome: Outcome,
    lines: usize,
}

impl Summary {
    pub fn is_of(&self, kind: Kind) -> bool {
        self.form.kinds.contains(&kind)
    }

    /// It holds even if other lines of the output were dropped.
    pub fn is_whole(&self) -> bool {
        self.form.scope == Scope::Whole
    }

    pub fn counts(&self) -> bool {
        self.form.scope != Scope::Alarm
    }

    /// Cargo says `Finished` after `cargo run` too, and every tool may call cargo.
    pub fn could_come_from(&self, command: &str) -> bool {
        self.form.kinds.len() == 1 || command.contains(self.form.runner)
    }

    /// Whether there is provably one line for each of these commands.
    pub fn accounts_for(&self, commands: &[&str]) -> bool {
        self.form.scope != Scope::Part
            && self.lines >= commands.len()
            && commands.iter().all(|command| command.contains(self.form.runner))
    }
}

pub(crate) struct Reading {
    pub summaries: Vec<Summary>,
    /// A passing summary here can't be believed.
    pub doubtful: bool,
}

fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the patterns are fixed, and tested")
}

pub(crate) fn read(output: &str) -> Reading {
    static PATTERNS: [OnceLock<Regex>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    let output = plain(output);
    let summaries = FORMS
        .iter()
        .zip(&PATTERNS)
        .filter(|(form, _)| output.contains(form.cue))
        .filter_map(|(form, pattern)| {
            let pattern = pattern.get_or_init(|| compile(&format!("(?m)^ *(?:{})", form.pattern)));
            let lines = pattern.captures_iter(output.as_bytes()).map(|found| tidy(&found["line"]));
            summarise(form, &lines.collect::<Vec<_>>())
        });
    let doubtful = DOUBTS
        .iter()
        .any(|(cue, pattern)| output.contains(cue) && compile(pattern).is_match(output.as_bytes()));
    Reading { summaries: summaries.collect(), doubtful }
}

/// The text without colours, and with each redrawing of a line on a line of its own.
fn plain(output: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)"));
    let bare = ESCAPE.replace_all(output.as_bytes(), b"");
    let mut text = String::new();
    // pnpm pads its alarms with thin spaces.
    for line in String::from_utf8_lossy(&bare).replace('\u{2009}', " ").lines() {
        text.push_str(&line.trim_end().replace('\r', "\n"));
        text.push('\n');
    }
    text
}

fn tidy(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line).replace(['#', 'ℹ'], "").replace('\n', ", ");
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn summarise(form: &'static Form, lines: &[String]) -> Option<Summary> {
    let with = |outcome| lines.iter().rfind(|line| outcome_of(form, line) == outcome);
    let shown = with(Outcome::Failed).or_else(|| with(Outcome::Passed)).or(lines.last())?;
    let text = match form.scope {
        Scope::Part if lines.len() > 1 => add_up(lines).unwrap_or_else(|| shown.clone()),
        _ => shown.clone(),
    };
    Some(Summary { form, text, outcome: outcome_of(form, shown), lines: lines.len() })
}

fn outcome_of(form: &Form, line: &str) -> Outcome {
    const BAD: &[&str] = &["fail", "error", "cancelled", "timed", "exec", "invalid", "offense"];
    const GOOD: &[&str] = &["pass", "test", "example", "run", "of"];
    let counts = counts(line);
    let any = |stems: &[&str]| {
        counts
            .iter()
            .any(|(count, word)| *count > 0 && stems.iter().any(|stem| word.starts_with(stem)))
    };
    match form.says {
        Says::Failed => Outcome::Failed,
        _ if any(BAD) => Outcome::Failed,
        Says::Passed => Outcome::Passed,
        // `3/8 tests run`: stopped early.
        Says::Counts if any(GOOD) && !line.contains('/') => Outcome::Passed,
        Says::Counts => Outcome::Ran,
    }
}

/// Each number with the word that it counts, from `3 passed`, `pass 3` or `Passed: 3`.
fn counts(line: &str) -> Vec<(u64, String)> {
    let line =
        line.to_lowercase().replace("tests failed out", "failed,").replace("tests run:", "run:");
    let mut counts = Vec::new();
    for part in line.split([',', ';', '|', '(']) {
        let words: Vec<&str> = part.split_whitespace().collect();
        for (index, word) in words.iter().enumerate() {
            let Ok(count) = word.parse() else { continue };
            let label = words.get(index + 1).or_else(|| words.get(index.checked_sub(1)?));
            counts.extend(label.map(|label| (count, (*label).to_owned())));
        }
    }
    counts
}

/// Adds up lines that differ only in their numbers.
fn add_up(lines: &[String]) -> Option<String> {
    let mut total: Vec<String> = lines.first()?.split(' ').map(str::to_owned).collect();
    for line in &lines[1..] {
        let words: Vec<&str> = line.split(' ').collect();
        (words.len() == total.len()).then_some(())?;
        for (sum, word) in total.iter_mut().zip(words) {
            match (sum.parse::<u64>(), word.parse::<u64>()) {
                (Ok(a), Ok(b)) => *sum = a.saturating_add(b).to_string(),
                _ => (sum == word).then_some(())?,
            }
        }
    }
    Some(total.join(" "))
}

#[test]
fn every_pattern_compiles_and_names_its_line() {
    for form in FORMS {
        assert!(compile(form.pattern).capture_names().any(|name| name == Some("line")));
    }
    for (_, pattern) in DOUBTS {
        assert!(!compile(pattern).is_match(b"8 passed\n"));
    }
}
