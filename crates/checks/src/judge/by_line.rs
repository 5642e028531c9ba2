//! What the output says of a check. A failure is always believed, and a pass only when it must be
//! this check's and the whole story.

use super::{Found, Plan};
use crate::counting::{self, Reading, Summary};
use crate::programs::{cannot_fail, is_reader, is_unknown, only_repeats};
use crate::shell::{Loss, Step};
use evidence::table::Runner;
use evidence::wire::MAX_TEXT;
use evidence::{Kind, Outcome};

impl Plan {
    pub(super) fn by_line(&self, check: &Found, reading: &Reading) -> Outcome {
        if reading.with(Outcome::Failed).any(|summary| self.concerns(summary, check)) {
            return Outcome::Failed;
        }
        let believable = |summary: &Summary| {
            self.is_own(summary, check)
                && self.loss(check) <= bearable_loss(summary, check.matched.runner)
                && !(summary.trouble_follows && self.owns_the_end(check, reading))
        };
        let passed = !reading.doubtful
            && !self.step(check).repeated
            && self.shows_only_checks(check, reading)
            && reading.with(Outcome::Passed).any(believable);
        if passed { Outcome::Passed } else { Outcome::Ran }
    }

    /// A script can lose the exit code of what it runs, as in `"test": "jest | tee log"`.
    pub(super) fn hid_a_failure(&self, check: &Found, reading: &Reading) -> bool {
        let mut alike = self.checks.iter().filter(|other| other.matched.kind == check.matched.kind);
        check.matched.runner != Runner::Tool
            && reading.with(Outcome::Failed).any(|summary| summary.is_of(check.matched.kind))
            && alike.all(|other| self.step(other).proved_by_zero)
            && self.shows_only_checks(check, reading)
    }

    /// Most runners exit 0 when a mistyped filter matches no test.
    pub(super) fn tested_nothing(&self, check: &Found, reading: &Reading) -> bool {
        let any = |outcome| reading.with(outcome).any(|summary| summary.is_of(Kind::Test));
        check.matched.kind == Kind::Test
            && self.loss(check) == Loss::Nothing
            && any(Outcome::Ran)
            && !any(Outcome::Passed)
    }

    /// The summaries that agree with the outcome, so that a green count never stands by a failure.
    pub(super) fn counting_line(
        &self,
        chain: &[Found],
        outcome: Outcome,
        reading: &Reading,
    ) -> Option<String> {
        let fitting = reading.with(outcome).filter(|summary| {
            chain.iter().any(|check| match outcome {
                Outcome::Failed => self.concerns(summary, check),
                _ => self.is_own(summary, check) && self.shows_only_checks(check, reading),
            })
        });
        let (counts, alarms): (Vec<&Summary>, Vec<&Summary>) =
            fitting.partition(|summary| summary.counts());
        let shown = if counts.is_empty() { alarms.get(..1)? } else { &counts[..] };
        let texts: Vec<&str> = shown.iter().map(|summary| summary.text.as_str()).collect();
        Some(texts.join(" · ").chars().take(MAX_TEXT).collect())
    }

    /// A failure that is of no check's kind, as a type error under `npm test`, concerns them all.
    fn concerns(&self, summary: &Summary, check: &Found) -> bool {
        summary.is_of(check.matched.kind)
            || !self.checks.iter().any(|other| summary.is_of(other.matched.kind))
    }

    /// Whether `check` printed the summary, and not only some other check in the line.
    fn is_own(&self, summary: &Summary, check: &Found) -> bool {
        let fits = |found: &&Found| {
            summary.is_of(found.matched.kind) && summary.could_come_from(&found.command)
        };
        let printers: Vec<&str> =
            self.checks.iter().filter(fits).map(|found| found.command.as_str()).collect();
        fits(&check) && (printers.len() == 1 || summary.accounts_for(&printers))
    }

    /// Whether what comes after the check's summary may be the check's too.
    fn owns_the_end(&self, check: &Found, reading: &Reading) -> bool {
        if check.matched.runner == Runner::Tool {
            return self.steps[check.step + 1..].iter().all(only_repeats);
        }
        let mut later = self.checks.iter().filter(|other| other.step > check.step);
        !later.any(|other| {
            reading.with(Outcome::Failed).any(|summary| summary.is_of(other.matched.kind))
        })
    }

    /// Whether a summary in the output must be from this run: not echoed, not an old log's, and
    /// not that of a script that ran afterwards.
    fn shows_only_checks(&self, check: &Found, reading: &Reading) -> bool {
        let log = self.step(check).written_to.as_ref();
        let reads_log = |step: &Step| log.is_some_and(|log| step.words.contains(log));
        let is_check = |index| self.checks.iter().any(|check| check.step == index);
        let mut shown = self.steps.iter().enumerate().filter(|(_, step)| step.written_to.is_none());
        let foreign = shown.any(|(index, step)| match step.program() {
            "echo" | "printf" => step.words[1..].iter().any(|word| counting::is_in(word)),
            _ if is_reader(step) => !(step.piped || (index > check.step && reads_log(step))),
            _ => index > check.step && !is_check(index) && is_unknown(step),
        });
        let started = !self.step(check).skippable
            || (!reading.missed_a_path && self.steps[..check.step].iter().all(cannot_fail));
        let read_back = started && self.steps[check.step + 1..].iter().any(reads_log);
        !foreign && (log.is_none() || read_back)
    }

    fn loss(&self, check: &Found) -> Loss {
        let step = self.step(check);
        let readers = self.steps[check.step + 1..].iter().filter(|later| is_reader(later));
        let in_reading = readers.map(|reader| Loss::in_filter(&reader.words).max(reader.loss));
        in_reading.filter(|_| step.written_to.is_some()).fold(step.loss, Loss::max)
    }
}

/// How much of the output may be missing while a passing summary still holds.
fn bearable_loss(summary: &Summary, runner: Runner) -> Loss {
    match runner {
        Runner::Tool if summary.is_whole() => Loss::Lines,
        Runner::Tool | Runner::Script => Loss::Start,
        Runner::FanOut => Loss::Nothing,
    }
}
