//! Decides how each check in a command line ended.

use crate::counting::{self, Reading, Summary};
use crate::mask::{mask, mask_command};
use crate::shell::{self, Step};
use crate::wire::{MAX_CHECKS, MAX_TEXT};
use crate::{Check, Kind, Outcome, Run, Table};

/// Commands that change no file, and whose failure is too rare to explain an exit code.
const HARMLESS: &[&str] = &[
    "", "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "echo", "printf", "true",
    ":", "pwd", "date", "sleep", "exit",
];

/// Commands that show text from elsewhere, which may hold the summary of some other run.
const READERS: &[&str] =
    &["cat", "tail", "head", "grep", "rg", "sed", "awk", "less", "more", "gh", "curl", "ssh"];

/// How a command line ended, as far as the agent tells us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// It ended, with an exit code that we were not given.
    Unknown,
    /// It is in the background, or was interrupted.
    Unfinished,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    pub runs: Vec<Run>,
    /// Something that could change files came after the last check.
    pub acts_afterwards: bool,
}

/// The checks in `line`, each with its outcome. Empty for a line that checks nothing.
pub fn observe(table: &Table, line: &str, ending: Ending, output: &str) -> Observation {
    Plan::of(table, line).map(|plan| plan.judge(ending, output)).unwrap_or_default()
}

/// A command line that has checks in it.
pub struct Plan {
    steps: Vec<Step>,
    checks: Vec<Found>,
}

struct Found {
    step: usize,
    kind: Kind,
    command: String,
}

impl Plan {
    pub fn of(table: &Table, line: &str) -> Option<Self> {
        let steps = if table.may_match(line) { shell::steps(line) } else { return None };
        let checks = steps.iter().enumerate().filter_map(|(index, step)| {
            let kind = table.kind_of(&step.words)?;
            Some(Found { step: index, kind, command: mask_command(&step.words) })
        });
        let checks: Vec<Found> = checks.collect();
        (!checks.is_empty()).then_some(Self { steps, checks })
    }

    /// Says that the output lacks its end, which may have held the bad news.
    pub fn cut_short(&mut self) {
        self.steps.iter_mut().for_each(|step| step.sieved = true);
    }

    pub fn judge(&self, ending: Ending, output: &str) -> Observation {
        let reading = counting::read(if ending == Ending::Unfinished { "" } else { output });
        let chains = self.checks.chunk_by(|a, b| self.step(a).chain == self.step(b).chain);
        let runs = chains.flat_map(|chain| chain.chunks(MAX_CHECKS)).map(|chain| {
            let outcomes = self.outcomes(chain, ending, &reading, output);
            let checks = chain.iter().zip(outcomes).map(|(found, outcome)| Check {
                command: found.command.clone(),
                kind: found.kind,
                outcome,
            });
            let mut run = Run { checks: checks.collect(), counting_line: None };
            run.counting_line = self.counting_line(chain, run.outcome(), &reading);
            run
        });
        let last = self.checks.last().map_or(0, |check| check.step);
        let acts = |step: &Step| {
            let idle = HARMLESS.contains(&step.program()) || step.piped || is_reader(step);
            step.written_to.is_some() || !(idle || step.program() == "git")
        };
        Observation {
            runs: runs.collect(),
            acts_afterwards: self.steps[last + 1..].iter().any(acts),
        }
    }

    fn step(&self, check: &Found) -> &Step {
        &self.steps[check.step]
    }

    fn outcomes(
        &self,
        chain: &[Found],
        ending: Ending,
        reading: &Reading,
        output: &str,
    ) -> Vec<Outcome> {
        let by_line: Vec<Outcome> =
            chain.iter().map(|check| self.by_line(check, reading)).collect();
        let first_failure = by_line.iter().position(|outcome| *outcome == Outcome::Failed);
        let mut outcomes = by_line.clone();
        match ending {
            Ending::Exited(0) => {
                for (check, outcome) in chain.iter().zip(&mut outcomes) {
                    if self.step(check).proved_by_zero {
                        *outcome = Outcome::Passed;
                    }
                }
            }
            Ending::Exited(_) if self.nothing_fails_after(chain) => {
                // The chain failed or never started. Blame all that can't be shown to have passed.
                let own = self.nothing_fails_before(chain, output);
                let blamed = |index: usize| match first_failure {
                    Some(first) => {
                        by_line[index] == Outcome::Failed
                            || (index < first && by_line[index] != Outcome::Passed)
                    }
                    None => own,
                };
                let outcome = |index| if blamed(index) { Outcome::Failed } else { Outcome::Ran };
                return (0..chain.len()).map(outcome).collect();
            }
            _ => {}
        }
        // A check that passed has got past the `&&`s before it.
        let reached = outcomes.iter().rposition(|outcome| *outcome == Outcome::Passed).unwrap_or(0);
        for (check, outcome) in chain.iter().zip(&mut outcomes).take(reached) {
            if self.step(check).gates && *outcome == Outcome::Ran {
                *outcome = Outcome::Passed;
            }
        }
        outcomes
    }

    /// Whether the line exits 0 whenever the chain passes.
    fn nothing_fails_after(&self, chain: &[Found]) -> bool {
        let (Some(first), Some(last)) = (chain.first(), chain.last()) else { return false };
        let later = &self.steps[last.step + 1..];
        (self.step(first).proved_by_zero || self.step(last).proved_by_zero)
            && later
                .iter()
                .all(|step| cannot_fail(step) || (self.step(last).proved_by_zero && step.piped))
    }

    /// Whether an exit code other than 0 can only be one of the chain's checks'.
    fn nothing_fails_before(&self, chain: &[Found], output: &str) -> bool {
        let in_chain = |index| chain.iter().any(|check| check.step == index);
        let no_folder = output.lines().next().is_some_and(|line| line.contains("cd: "));
        !no_folder
            && self
                .steps
                .iter()
                .enumerate()
                .all(|(index, step)| in_chain(index) || !step.proved_by_zero || cannot_fail(step))
    }

    fn by_line(&self, check: &Found, reading: &Reading) -> Outcome {
        let failed = |summary: &&Summary| summary.outcome == Outcome::Failed;
        if reading.summaries.iter().filter(failed).any(|summary| self.concerns(summary, check)) {
            return Outcome::Failed;
        }
        let step = self.step(check);
        let read_back = step.written_to.is_some();
        let believable = |summary: &Summary| {
            summary.outcome == Outcome::Passed
                && self.is_own(summary, check)
                && (summary.is_whole() || !(step.sieved || (read_back && self.sieves_file())))
        };
        let passed = !reading.doubtful
            && !step.repeated
            && self.shows_only_checks(check)
            && reading.summaries.iter().any(believable);
        if passed { Outcome::Passed } else { Outcome::Ran }
    }

    /// A failure that is of no check's kind, as a type error under `npm test`, concerns them all.
    fn concerns(&self, summary: &Summary, check: &Found) -> bool {
        summary.is_of(check.kind) || !self.checks.iter().any(|other| summary.is_of(other.kind))
    }

    /// Whether `check` printed the summary, and not only some other check in the line.
    fn is_own(&self, summary: &Summary, check: &Found) -> bool {
        let fits =
            |found: &&Found| summary.is_of(found.kind) && summary.could_come_from(&found.command);
        let printers: Vec<&str> =
            self.checks.iter().filter(fits).map(|found| found.command.as_str()).collect();
        fits(&check) && (printers.len() == 1 || summary.accounts_for(&printers))
    }

    /// Whether a summary in the output must be from this run: not echoed, and not an old log's.
    fn shows_only_checks(&self, check: &Found) -> bool {
        let log = self.step(check).written_to.as_ref();
        let reads_log = |step: &Step| log.is_some_and(|log| step.words.contains(log));
        let mut shown = self.steps.iter().enumerate().filter(|(_, step)| step.written_to.is_none());
        let foreign = shown.any(|(index, step)| match step.program() {
            "echo" | "printf" => step.words[1..]
                .iter()
                .any(|word| !counting::read(&word.replace("\\n", "\n")).summaries.is_empty()),
            _ => is_reader(step) && !step.piped && !(index > check.step && reads_log(step)),
        });
        !foreign && (log.is_none() || self.steps[check.step + 1..].iter().any(reads_log))
    }

    fn sieves_file(&self) -> bool {
        let whole = |step: &Step| matches!(step.program(), "cat" | "tail") && !step.sieved;
        self.steps.iter().any(|step| is_reader(step) && !whole(step))
    }

    /// The summaries that agree with the outcome, so that a green count never stands by a failure.
    fn counting_line(
        &self,
        chain: &[Found],
        outcome: Outcome,
        reading: &Reading,
    ) -> Option<String> {
        let fitting = reading.summaries.iter().filter(|summary| {
            chain.iter().any(|check| match (summary.outcome, outcome) {
                (Outcome::Failed, Outcome::Failed) => self.concerns(summary, check),
                (Outcome::Failed, _) | (Outcome::Passed, Outcome::Failed | Outcome::Ran) => false,
                _ => self.is_own(summary, check) && self.shows_only_checks(check),
            })
        });
        let (counts, alarms): (Vec<&Summary>, Vec<&Summary>) =
            fitting.partition(|summary| summary.counts());
        let shown = if counts.is_empty() { alarms.get(..1)? } else { &counts[..] };
        let texts: Vec<&str> = shown.iter().map(|summary| summary.text.as_str()).collect();
        Some(mask(&texts.join(" · ")).chars().take(MAX_TEXT).collect())
    }
}

fn cannot_fail(step: &Step) -> bool {
    let program = step.program();
    (HARMLESS.contains(&program) && program != "exit")
        || (step.piped && matches!(program, "tail" | "tee" | "cat"))
}

fn is_reader(step: &Step) -> bool {
    match step.program() {
        "sed" => !step.words.iter().any(|word| word.starts_with("-i")),
        "git" => step.words.iter().any(|word| matches!(word.as_str(), "log" | "show" | "diff")),
        program => READERS.contains(&program),
    }
}
