//! Decides how each check in a command line ended.

mod by_line;
mod programs;

use self::programs::{cannot_fail, may_change_files};
use crate::counting::{self, Reading};
use crate::mask::mask_command;
use crate::shell::{self, Loss, Step};
use crate::table::Runner;
use crate::wire::MAX_CHECKS;
use crate::{Check, Kind, Outcome, Run, Table};

/// How a command line ended, as far as the agent tells us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// It ended, with an exit code that we were not given.
    Unknown,
    /// It is in the background, or was interrupted.
    Unfinished,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub runs: Vec<Run>,
    /// Something that could change files came after the last check.
    pub acts_afterwards: bool,
}

/// A command line that has checks in it.
pub struct Plan {
    steps: Vec<Step>,
    checks: Vec<Found>,
}

struct Found {
    step: usize,
    kind: Kind,
    runner: Runner,
    command: String,
}

impl Plan {
    /// `None` for a line that checks nothing.
    pub fn of(table: &Table, line: &str) -> Option<Self> {
        let steps = if table.may_match(line) { shell::steps(line) } else { return None };
        let checks = steps.iter().enumerate().filter_map(|(index, step)| {
            let (kind, runner) = table.look_up(&step.words)?;
            Some(Found { step: index, kind, runner, command: mask_command(&step.words) })
        });
        let checks: Vec<Found> = checks.collect();
        (!checks.is_empty()).then_some(Self { steps, checks })
    }

    /// Says that the output lacks its end, which may have held the bad news.
    pub fn cut_short(&mut self) {
        self.steps.iter_mut().for_each(|step| step.loss = step.loss.max(Loss::Lines));
    }

    pub fn judge(&self, ending: Ending, output: &str) -> Observation {
        let reading = counting::read(if ending == Ending::Unfinished { "" } else { output });
        let chains = self.checks.chunk_by(|a, b| self.step(a).chain == self.step(b).chain);
        let runs = chains.flat_map(|chain| chain.chunks(MAX_CHECKS)).map(|chain| {
            let outcomes = self.outcomes(chain, ending, &reading);
            let checks = chain.iter().zip(outcomes).map(|(found, outcome)| {
                let hollow = outcome == Outcome::Passed && self.tested_nothing(found, &reading);
                let outcome = if hollow { Outcome::Ran } else { outcome };
                Check { command: found.command.clone(), kind: found.kind, outcome }
            });
            let mut run = Run { checks: checks.collect(), counting_line: None };
            run.counting_line = self.counting_line(chain, run.outcome(), &reading);
            run
        });
        let last = self.checks.last().map_or(0, |check| check.step);
        Observation {
            runs: runs.collect(),
            acts_afterwards: self.steps[last + 1..].iter().any(may_change_files),
        }
    }

    fn step(&self, check: &Found) -> &Step {
        &self.steps[check.step]
    }

    fn outcomes(&self, chain: &[Found], ending: Ending, reading: &Reading) -> Vec<Outcome> {
        let mut outcomes: Vec<Outcome> =
            chain.iter().map(|check| self.by_line(check, reading)).collect();
        match ending {
            Ending::Exited(0) => {
                for (check, outcome) in chain.iter().zip(&mut outcomes) {
                    if self.step(check).proved_by_zero && !self.hid_a_failure(check, reading) {
                        *outcome = Outcome::Passed;
                    }
                }
            }
            Ending::Exited(_) if self.nothing_fails_after(chain) => {
                return blame(&outcomes, self.nothing_fails_before(chain, reading));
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
    fn nothing_fails_before(&self, chain: &[Found], reading: &Reading) -> bool {
        let in_chain = |index| chain.iter().any(|check| check.step == index);
        let mut steps = self.steps.iter().enumerate();
        !reading.missed_a_path
            && steps
                .all(|(index, step)| in_chain(index) || !step.proved_by_zero || cannot_fail(step))
    }
}

/// The chain failed or, unless the exit code is its `own`, never started. Every check that can't
/// be shown to have passed is blamed.
fn blame(by_line: &[Outcome], own: bool) -> Vec<Outcome> {
    let first_failure = by_line.iter().position(|outcome| *outcome == Outcome::Failed);
    let blamed = |index: usize| match (first_failure, by_line[index]) {
        (None, _) => own,
        (Some(first), Outcome::Ran) => index < first,
        (Some(_), outcome) => outcome == Outcome::Failed,
    };
    (0..by_line.len())
        .map(|index| if blamed(index) { Outcome::Failed } else { Outcome::Ran })
        .collect()
}
