//! Whether tests passed on the work as it was ticked.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::files::is_test;
use crate::fold::named;
use crate::{Check, Kind, Line, Outcome, Package, Seen, Table, is_code, is_within};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Tested {
    AsTicked,
    /// The code has changed since this passed.
    Earlier {
        command: String,
    },
    /// Tests passed, but none of a package or of a file of tests that changed.
    Elsewhere {
        folder: String,
    },
    /// Tests passed, and the program did not say on what.
    Unplaced,
    /// No test is known to have passed.
    Never,
}

/// The digests of the code at a tick.
#[derive(Clone, Copy)]
pub(crate) struct Ticked<'a>(pub &'a [String]);

impl Ticked<'_> {
    /// Whether nothing at all has changed since the check.
    fn is_same_as(self, check: &Check) -> bool {
        check.content.as_ref().is_some_and(|content| self.0.contains(&content.whole))
    }

    /// Whether nothing has changed in the check's own packages.
    pub fn is_current(self, check: &Check) -> bool {
        let packages = check.content.as_ref().map(|it| &it.packages).filter(|it| !it.is_empty());
        self.is_same_as(check)
            || packages.is_some_and(|all| all.iter().all(|it| self.0.contains(it)))
    }
}

/// A test that passed, and its place among what was seen.
type Pass<'a> = (usize, &'a Check);

impl Tested {
    /// Also gives the place in `seen` of the pass that speaks of the work best.
    pub(crate) fn judge(
        seen: &[Seen],
        ticked: Ticked,
        unconfirmed: &[&Check],
    ) -> (Self, Option<usize>) {
        let passes = passes(seen);
        let Some(&last) = passes.last() else { return (Self::Never, None) };
        let earlier = |(at, check): Pass| {
            let folder = check.scope.as_ref().map_or("", |scope| &scope.folder);
            (Self::Earlier { command: named(&check.command, folder) }, Some(at))
        };
        if ticked.0.is_empty() || last.1.scope.is_none() {
            return (Self::Unplaced, Some(last.0));
        }
        if !passes.iter().any(|(_, check)| ticked.is_same_as(check)) {
            return earlier(last);
        }
        for package in packages(seen) {
            let reaches =
                |pass: &&Pass| pass.1.scope.as_ref().is_some_and(|it| it.reaches(package));
            let mut own = passes.iter().filter(reaches);
            match own.clone().next_back() {
                None => return (Self::Elsewhere { folder: package.folder.clone() }, Some(last.0)),
                Some(&latest) if !own.any(|(_, check)| ticked.is_current(check)) => {
                    return earlier(latest);
                }
                Some(_) => {}
            }
        }
        let has_run = |path: &&String| {
            let current = passes.iter().filter(|(_, check)| ticked.is_current(check));
            let mut targets =
                current.flat_map(|(_, check)| &check.scope).flat_map(|it| &it.targets);
            targets.any(|target| is_within(path, &target.path))
        };
        let paths = seen.iter().filter_map(Seen::change).flat_map(|(paths, _)| paths);
        if let Some(path) = paths.filter(|path| is_test(path)).find(|path| !has_run(path)) {
            return (Self::Elsewhere { folder: path.clone() }, Some(last.0));
        }
        match unconfirmed.last() {
            Some(failed) => {
                let again = passes.iter().rfind(|(_, check)| check.repeats(failed));
                earlier((again.map_or(last.0, |(at, _)| *at), failed))
            }
            None => (Self::AsTicked, Some(last.0)),
        }
    }

    /// For checks that came without scopes, from a script or stored by 0.1.0: only their words and
    /// their order tell.
    pub(crate) fn of_lines(lines: &[Line], changed_after_pass: &BTreeSet<String>) -> Self {
        let tests = || lines.iter().filter(|line| may_test(&line.command));
        let passed = || tests().filter(|line| line.outcome == Outcome::Passed);
        let is_covered = |red: &Line| passed().any(|line| red.command.starts_with(&line.command));
        match passed().next_back() {
            None => Self::Never,
            Some(line) if changed_after_pass.iter().any(|path| is_code(path)) => {
                Self::Earlier { command: line.name() }
            }
            Some(_) if tests().filter(|line| line.failures > 0).all(is_covered) => Self::AsTicked,
            Some(_) => Self::Unplaced,
        }
    }
}

/// Whether some command of the line is not known to be a mere linter or build.
fn may_test(line: &str) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str())).any(|command| {
        let start = command.iter().position(|word| !word.contains('='));
        let found = start.map(|start| Table::default().look_up(&command[start..]));
        found.is_some_and(|found| found.is_none_or(|it| it.kind == Kind::Test))
    })
}

/// The tests that passed, but for those that have since run again and not passed.
fn passes(seen: &[Seen]) -> Vec<Pass<'_>> {
    let mut passes: Vec<Pass> = Vec::new();
    for (at, one) in seen.iter().enumerate() {
        let Seen::Run(run) = one else { continue };
        for check in run.checks.iter().filter(|check| check.kind == Kind::Test) {
            match check.outcome {
                Outcome::Passed => passes.push((at, check)),
                Outcome::Failed | Outcome::Ran => passes.retain(|(_, old)| !old.repeats(check)),
            }
        }
    }
    passes
}

fn packages(seen: &[Seen]) -> BTreeSet<&Package> {
    seen.iter().filter_map(Seen::change).flat_map(|(_, packages)| packages).collect()
}
