//! Finds a runner's own summary in its output.

mod failure_signs;
mod forms;

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use self::forms::{DOUBTS, FORMS, Form, HEADS, MISCALLS, Says, Scope};
use evidence::{Kind, Outcome};

/// What the lines of one form add up to.
pub(crate) struct Summary {
    form: &'static Form,
    pub text: String,
    pub outcome: Outcome,
    /// Something went wrong after it, as when a script goes on to a tool that we can't read.
    pub trouble_follows: bool,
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
        self.form.kinds.len() == 1 || self.names_runner(command)
    }

    fn names_runner(&self, command: &str) -> bool {
        self.form.runner.split('|').any(|runner| command.contains(runner))
    }

    /// Whether there is provably one line for each of these commands.
    pub fn accounts_for(&self, commands: &[&str]) -> bool {
        self.form.scope != Scope::Part
            && self.lines >= commands.len()
            && commands.iter().all(|command| self.names_runner(command))
    }
}

pub(crate) struct Reading {
    summaries: Vec<Summary>,
    /// A passing summary here can't be believed.
    pub doubtful: bool,
    /// It opens with the shell's complaint about a folder or a file, as from `cd` or `source`.
    pub missed_a_path: bool,
}

impl Reading {
    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &Summary> {
        self.summaries.iter().filter(move |summary| summary.outcome == outcome)
    }
}

/// Whether all that the output tells is that the check was mistyped or is not installed.
pub(crate) fn is_miscall(output: &str) -> bool {
    // Longer output is that of a run, in which a test may print anything.
    const LONGEST: usize = 1500;
    output.len() <= LONGEST
        && compile(&format!("(?m)^(?:{})", MISCALLS.join("|"))).is_match(plain(output).as_bytes())
}

/// Whether an argument of `echo` or `printf` would print a summary.
pub(crate) fn is_in(argument: &str) -> bool {
    !read(&argument.replace("\\n", "\n")).summaries.is_empty()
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
            let found: Vec<_> = pattern.captures_iter(output.as_bytes()).collect();
            let lines: Vec<_> = found.iter().map(|found| tidy(&found["line"])).collect();
            let rest = output.get(found.last()?.get(0)?.end()..).unwrap_or_default();
            summarise(form, &lines, rest.split_once('\n').unwrap_or_default().1)
        });
    let summaries: Vec<Summary> = summaries.collect();
    let has = |pattern: &str| compile(pattern).is_match(output.as_bytes());
    let printed = |runner: &str| summaries.iter().any(|summary| summary.form.runner == runner);
    let doubtful = DOUBTS.iter().any(|(cue, pattern)| output.contains(cue) && has(pattern))
        || HEADS.iter().any(|(runner, head)| printed(runner) && !has(head));
    let first = output.lines().next().unwrap_or_default().to_lowercase();
    let speaker = first.split(':').next().unwrap_or_default();
    let from_shell = speaker.ends_with("sh") || matches!(speaker, "cd" | "source" | "." | "(eval)");
    let missed_a_path = from_shell && (first.contains("cd:") || first.contains("no such file"));
    Reading { summaries, doubtful, missed_a_path }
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

/// `rest` is the output after the last of `lines`.
fn summarise(form: &'static Form, lines: &[String], rest: &str) -> Option<Summary> {
    let with = |outcome| lines.iter().rfind(|line| outcome_of(form, line) == outcome);
    let shown = with(Outcome::Failed).or_else(|| with(Outcome::Passed)).or(lines.last())?;
    let text = match form.scope {
        Scope::Part if lines.len() > 1 => add_up(lines).unwrap_or_else(|| shown.clone()),
        _ => shown.clone(),
    };
    let outcome = outcome_of(form, shown);
    let trouble_follows = outcome == Outcome::Passed && failure_signs::is_in(rest);
    Some(Summary { form, text, outcome, trouble_follows, lines: lines.len() })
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
        Says::Nothing => Outcome::Ran,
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
    for (_, pattern) in DOUBTS.iter().chain(HEADS) {
        assert!(!compile(pattern).is_match(b"8 passed\n"));
    }
}
