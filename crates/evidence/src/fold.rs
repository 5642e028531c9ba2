//! Runs fold into one line for each command.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Kind, Outcome, Run};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub command: String,
    /// Of the latest run.
    pub outcome: Outcome,
    pub counting_line: Option<String>,
    pub runs: u32,
    pub failures: u32,
    /// The kinds that failed on this line and have not passed anywhere since.
    pub standing: BTreeSet<Kind>,
}

impl Line {
    pub fn failure_stands(&self) -> bool {
        !self.standing.is_empty()
    }

    /// Such as `passed after 1 failed run`.
    pub fn words(&self) -> String {
        let after = |word: &str| match self.failures {
            0 => word.to_owned(),
            1 => format!("{word} after 1 failed run"),
            n => format!("{word} after {n} failed runs"),
        };
        match self.outcome {
            Outcome::Passed => after("passed"),
            Outcome::Ran => after("ran"),
            Outcome::Failed if !self.failure_stands() => "failed earlier".to_owned(),
            Outcome::Failed if self.failures > 1 => format!("failed {} times", self.failures),
            Outcome::Failed => "failed".to_owned(),
        }
    }
}

/// Folds runs, oldest first, into lines in the order of their latest runs.
pub(crate) fn fold<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<Line> {
    let mut lines: Vec<(&Run, Line)> = Vec::new();
    for run in runs {
        let outcome = run.outcome();
        let mut line = Line {
            command: run.command(),
            outcome,
            counting_line: run.counting_line.clone(),
            runs: 1,
            failures: u32::from(outcome == Outcome::Failed),
            standing: BTreeSet::new(),
        };
        for (_, absorbed) in lines.extract_if(.., |(earlier, _)| covers(run, earlier)) {
            line.runs += absorbed.runs;
            line.failures += absorbed.failures;
            line.standing.extend(absorbed.standing);
        }
        for kind in run.kinds(Outcome::Passed) {
            line.standing.remove(&kind);
            for (_, other) in &mut lines {
                other.standing.remove(&kind);
            }
        }
        line.standing.extend(run.kinds(Outcome::Failed));
        lines.push((run, line));
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

fn covers(chain: &Run, earlier: &Run) -> bool {
    earlier.checks.iter().all(|old| chain.checks.iter().any(|new| new.command == old.command))
}
