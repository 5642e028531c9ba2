//! Decides how each check in a command line ended.

mod by_line;

use crate::aim::{self, Aim};
use crate::counting::{self, Reading};
use crate::programs::{Effect, cannot_fail, effect, effect_of_check};
use crate::shell::{self, Loss, Step};
use evidence::table::Match;
use evidence::wire::MAX_CHECKS;
use evidence::{Check, Outcome, Run, Site, Table};

/// How a command line ended, as far as the agent tells us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// It ended, with an exit code that we were not given.
    Unknown,
    /// It is in the background, or was interrupted.
    Unfinished,
}

/// A command line that has checks in it.
pub struct Plan {
    steps: Vec<Step>,
    checks: Vec<Found>,
}

struct Found {
    step: usize,
    matched: Match,
    /// As typed, and so never to be sent.
    command: String,
    /// The changes of folder that lead to where it runs.
    moves: Vec<String>,
}

/// What a command line may do to files. A line that can't be read may do anything.
pub fn effect_of(table: &Table, line: &str) -> Effect {
    let of = |step: &Step| match table.look_up(&step.words) {
        Some(_) => effect_of_check(step),
        None => effect(step),
    };
    shell::steps(line).iter().map(of).max().unwrap_or(Effect::MayWrite)
}

/// The ways to the folders that a line works in, each as the changes of folder that lead there.
pub fn folders_of(line: &str) -> Vec<Vec<String>> {
    let way = |step: Step| {
        let named = step.words.iter().skip_while(|word| *word != "-C").nth(1);
        let named = named.filter(|_| step.program() == "git").cloned();
        step.moves.into_iter().chain(named).collect()
    };
    let mut ways: Vec<_> = shell::steps(line).into_iter().map(way).collect();
    ways.dedup();
    ways
}

impl Plan {
    /// `None` for a line that checks nothing.
    pub fn of(table: &Table, line: &str) -> Option<Self> {
        let steps = if table.may_match(line) { shell::steps(line) } else { return None };
        let checks = steps.iter().enumerate().filter_map(|(index, step)| {
            let matched = table.look_up(&step.words)?;
            let moves = [step.moves.clone(), aim::moves(&step.words, &matched)].concat();
            Some(Found { step: index, matched, command: step.words.join(" "), moves })
        });
        let checks: Vec<Found> = checks.collect();
        (!checks.is_empty()).then_some(Self { steps, checks })
    }

    /// Says that the output lacks its end, which may have held the bad news.
    pub fn cut_short(&mut self) {
        self.steps.iter_mut().for_each(|step| step.loss = step.loss.max(Loss::Lines));
    }

    /// `site` says where some changes of folder lead, and is told what the rest of the line may have
    /// done to the files. A check for which it has no answer is about other code, and left out.
    pub fn judge(
        &self,
        ending: Ending,
        output: &str,
        mut site: impl FnMut(&[String], Effect) -> Option<Site>,
    ) -> Vec<Run> {
        let reading = counting::read(if ending == Ending::Unfinished { "" } else { output });
        let miscalled =
            reading.with(Outcome::Failed).next().is_none() && counting::is_miscall(output);
        let chains = self.checks.chunk_by(|a, b| self.step(a).chain == self.step(b).chain);
        let mut runs = Vec::new();
        for chain in chains.flat_map(|chain| chain.chunks(MAX_CHECKS)) {
            let mut outcomes = self.outcomes(chain, ending, &reading).into_iter();
            for alike in chain.chunk_by(|a, b| a.moves == b.moves) {
                let checks = alike.iter().zip(&mut outcomes).filter_map(|(found, outcome)| {
                    let outcome = match outcome {
                        Outcome::Passed if self.tested_nothing(found, &reading) => Outcome::Ran,
                        Outcome::Failed if miscalled => Outcome::Ran,
                        outcome => outcome,
                    };
                    let site = site(&found.moves, self.effect_after(found))?;
                    let Aim { command, kind, scope } =
                        Aim::of(self.step(found), &found.matched, &site)?;
                    let content = site.repository.content(&scope.packages());
                    Some(Check { command, kind, outcome, scope: Some(scope), content })
                });
                let mut run = Run { checks: checks.collect(), counting_line: None };
                // The summaries of a chain that spans folders can't be told apart.
                if alike.len() == chain.len() {
                    run.counting_line = self.counting_line(chain, run.outcome(), &reading);
                }
                runs.extend((!run.checks.is_empty()).then_some(run));
            }
        }
        runs
    }

    fn effect_after(&self, check: &Found) -> Effect {
        let later = self.steps.iter().enumerate().skip(check.step + 1);
        let effects = later.map(|(index, step)| {
            let is_check = self.checks.iter().any(|other| other.step == index);
            if is_check { effect_of_check(step) } else { effect(step) }
        });
        effects.max().unwrap_or(Effect::Reads)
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
