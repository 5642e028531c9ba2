//! Runs fold into one line for each command in each folder.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Check, Kind, Outcome, Run, Target};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub command: String,
    /// Where it ran, unless that is the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Of the latest run.
    pub outcome: Outcome,
    pub counting_line: Option<String>,
    pub runs: u32,
    pub failures: u32,
    /// The kinds that failed on this line, and that no pass has covered since.
    pub standing: BTreeSet<Kind>,
    /// The latest run was not seen to be on the code that was ticked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_outdated: bool,
}

impl Line {
    pub fn failure_stands(&self) -> bool {
        !self.standing.is_empty()
    }

    /// Such as `npm test (in api)`.
    pub fn name(&self) -> String {
        named(&self.command, self.folder.as_deref().unwrap_or_default())
    }

    /// Such as `passed after 1 failed run`.
    pub fn words(&self) -> String {
        let after = |word: &str| match self.failures {
            0 => word.to_owned(),
            1 => format!("{word} after 1 failed run"),
            n => format!("{word} after {n} failed runs"),
        };
        match self.outcome {
            Outcome::Passed if self.failure_stands() => {
                "failed, and passed only on other code".into()
            }
            Outcome::Passed => after("passed"),
            Outcome::Ran => after("ran"),
            Outcome::Failed if !self.failure_stands() => "failed earlier".to_owned(),
            Outcome::Failed if self.failures > 1 => format!("failed {} times", self.failures),
            Outcome::Failed => "failed".to_owned(),
        }
    }
}

pub(crate) fn named(command: &str, folder: &str) -> String {
    if folder.is_empty() { command.to_owned() } else { format!("{command} (in {folder})") }
}

pub(crate) struct Folded<'a> {
    /// In the order of their latest runs.
    pub lines: Vec<Line>,
    /// The tests whose failures were cleared only by a pass on code that has changed since.
    pub unconfirmed: Vec<&'a Check>,
}

/// A failed check, and what has become of it.
struct Failure<'a> {
    check: &'a Check,
    /// Its targets that no pass has covered. A check without any has one `None`.
    red: Vec<Option<&'a Target>>,
    /// Those that no pass on the ticked code has covered.
    unconfirmed: Vec<Option<&'a Target>>,
}

impl<'a> Failure<'a> {
    fn of(check: &'a Check) -> Self {
        let mut red: Vec<_> =
            check.scope.iter().flat_map(|scope| &scope.targets).map(Some).collect();
        red.resize(red.len().max(1), None);
        Self { check, unconfirmed: red.clone(), red }
    }

    fn meet(&mut self, pass: &Check, is_current: impl Fn(&Check) -> bool) {
        let failed = self.check;
        let is_left = |target: &Option<&Target>| match (&pass.scope, &failed.scope, target) {
            _ if pass.kind != failed.kind => true,
            (Some(own), Some(its), Some(target)) => !own.covers(its, target),
            (_, None, _) => {
                !format!("{} ", failed.command).starts_with(&format!("{} ", pass.command))
            }
            _ => true,
        };
        if is_current(pass) {
            self.unconfirmed.retain(is_left);
        }
        // A pass on other code, as with the work stashed, does not undo a failure on this code.
        if is_current(pass) || !is_current(failed) {
            self.red.retain(is_left);
        }
    }
}

/// Folds runs, oldest first. `is_current` tells whether a check ran on the code as it was ticked.
pub(crate) fn fold<'a>(runs: &[&'a Run], is_current: impl Fn(&Check) -> bool) -> Folded<'a> {
    let scopes = runs.iter().flat_map(|run| &run.checks).filter_map(|check| check.scope.as_ref());
    let repositories: BTreeSet<_> = scopes.map(|scope| &scope.repository).collect();
    let mut lines: Vec<(&Run, Line, Vec<Failure>)> = Vec::new();
    for &run in runs {
        let (mut line, mut failures) = (first_line(run, repositories.len() > 1), Vec::new());
        line.is_outdated = run.checks.iter().any(|it| it.scope.is_some() && !is_current(it));
        let is_absorbed = |earlier: &Run| {
            earlier.checks.iter().all(|old| run.checks.iter().any(|new| new.repeats(old)))
        };
        for (_, absorbed, standing) in lines.extract_if(.., |(earlier, ..)| is_absorbed(earlier)) {
            line.runs += absorbed.runs;
            line.failures += absorbed.failures;
            failures.extend(standing);
        }
        lines.push((run, line, failures));
        for check in &run.checks {
            if check.outcome == Outcome::Passed {
                let failures = lines.iter_mut().flat_map(|(_, _, failures)| failures);
                failures.for_each(|failure| failure.meet(check, &is_current));
            } else if let (Outcome::Failed, Some((_, _, own))) = (check.outcome, lines.last_mut()) {
                own.retain(|old| !old.check.repeats(check) || old.check.content != check.content);
                own.push(Failure::of(check));
            }
        }
    }

    let mut folded = Folded { lines: Vec::new(), unconfirmed: Vec::new() };
    for (_, mut line, failures) in lines {
        line.standing
            .extend(failures.iter().filter(|it| !it.red.is_empty()).map(|it| it.check.kind));
        let unconfirmed =
            failures.iter().filter(|it| !it.unconfirmed.is_empty()).map(|it| it.check);
        folded.unconfirmed.extend(unconfirmed.filter(|check| check.kind == Kind::Test));
        folded.lines.push(line);
    }
    folded
}

fn first_line(run: &Run, with_repository: bool) -> Line {
    let scope = run.checks.first().and_then(|check| check.scope.as_ref());
    let folder = scope.map(|scope| match with_repository {
        true => format!("{}/{}", scope.repository, scope.folder).trim_end_matches('/').to_owned(),
        false => scope.folder.clone(),
    });
    Line {
        command: run.command(),
        folder: folder.filter(|folder| !folder.is_empty()),
        outcome: run.outcome(),
        counting_line: run.counting_line.clone(),
        runs: 1,
        failures: u32::from(run.outcome() == Outcome::Failed),
        standing: BTreeSet::new(),
        is_outdated: false,
    }
}
