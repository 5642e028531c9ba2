//! Everything seen during a task, and the group of To review that it falls in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::fold::fold;
use crate::tested::Ticked;
use crate::{Ci, Line, Outcome, Package, PullRequest, Run, Tested, is_code};

/// Something that the program saw a session do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Seen {
    Run(Run),
    /// Paths in the repository that the agent's own editing tools wrote.
    Edited {
        paths: Vec<String>,
        /// Whose tests these changes call for.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        packages: Vec<Package>,
    },
    /// Paths that changed in some other way while the session was at work.
    Changed {
        paths: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        packages: Vec<Package>,
    },
}

impl Seen {
    /// The paths that changed, and their packages.
    pub fn change(&self) -> Option<(&[String], &[Package])> {
        match self {
            Self::Run(_) => None,
            Self::Edited { paths, packages } | Self::Changed { paths, packages } => {
                Some((paths, packages))
            }
        }
    }

    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Run(run) => Some(run),
            Self::Edited { .. } | Self::Changed { .. } => None,
        }
    }
}

/// The groups of To review, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    CheckFailed,
    ChangedSince,
    NoTestRunSeen,
    NothingReported,
    ChecksPassed,
}

impl Verdict {
    pub const ALL: [Self; 5] = [
        Self::CheckFailed,
        Self::ChangedSince,
        Self::NoTestRunSeen,
        Self::NothingReported,
        Self::ChecksPassed,
    ];

    /// `evidence` is `None` when no program was there.
    pub fn of(evidence: Option<&Evidence>) -> Self {
        evidence.map_or(Self::NothingReported, Evidence::verdict)
    }

    /// The worse of what two sources say. One that has nothing to report has no say.
    pub fn worse(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        let said = [one, other].into_iter().flatten().filter(|it| *it != Self::NothingReported);
        said.min().or(one).or(other)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::CheckFailed => "A check failed",
            Self::ChangedSince => "Changed since the tests passed",
            Self::NoTestRunSeen => "No test run seen",
            Self::NothingReported => "Nothing reported",
            Self::ChecksPassed => "Checks passed",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unwatched {
    NoProgram,
    NoHooks,
    /// Older than [`crate::wire::OLDEST_PROGRAM`].
    OldProgram,
}

impl Unwatched {
    pub fn words(self) -> &'static str {
        match self {
            Self::NoProgram => "The agent that ticked works without the program.",
            Self::NoHooks => {
                "The program is there, but no hook ran, so no check was seen. crewlist doctor says why."
            }
            Self::OldProgram => {
                "The crewlist program on the agent's computer is too old to report checks or \
                 branches. Upgrade it."
            }
        }
    }
}

/// What the program saw of the work on a task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub lines: Vec<Line>,
    pub files: BTreeSet<String>,
    /// Those of `files` that changed after the tests passed, if they did.
    pub changed_after_pass: BTreeSet<String>,
    pub pull_request: Option<PullRequest>,
    /// There were too many reports to read, and the oldest may hold a failure.
    #[serde(default)]
    pub incomplete: bool,
    /// Missing in what 0.1.0 stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tested: Option<Tested>,
    /// Why the checks of the agent that ticked could not be seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unwatched: Option<Unwatched>,
}

impl Evidence {
    /// `seen` is in the order in which it happened. `ticked` has the digests of the code at the tick.
    pub fn gather(seen: &[Seen], ticked: &[String]) -> Self {
        let ticked = Ticked(ticked);
        let runs: Vec<&Run> = seen.iter().filter_map(Seen::run).collect();
        let folded = fold(&runs, |check| ticked.is_current(check));
        let (tested, pass) = Tested::judge(seen, ticked, &folded.unconfirmed);
        let is_bare = ticked.0.is_empty()
            && runs.iter().flat_map(|run| &run.checks).all(|it| it.scope.is_none());
        let files = |seen: &[Seen]| -> BTreeSet<String> {
            seen.iter().filter_map(Seen::change).flat_map(|(paths, _)| paths).cloned().collect()
        };
        let mut changed_after_pass = pass.map(|at| files(&seen[at..])).unwrap_or_default();
        // Code that was changed and put back is as it was tested.
        changed_after_pass.retain(|path| tested != Tested::AsTicked || !is_code(path));
        let tested = match tested {
            Tested::Unplaced if is_bare => Tested::of_lines(&folded.lines, &changed_after_pass),
            tested => tested,
        };
        let (lines, tested) = (folded.lines, Some(tested));
        Self { lines, files: files(seen), changed_after_pass, tested, ..Self::default() }
    }

    pub fn tested(&self) -> Tested {
        self.tested
            .clone()
            .unwrap_or_else(|| Tested::of_lines(&self.lines, &self.changed_after_pass))
    }

    pub fn standing(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.failure_stands())
    }

    pub fn changes_code(&self) -> bool {
        self.files.iter().any(|path| is_code(path))
    }

    pub fn verdict(&self) -> Verdict {
        let red = self.pull_request.as_ref().is_some_and(|pull| matches!(pull.ci, Ci::Red { .. }));
        match self.tested() {
            _ if red || self.standing().next().is_some() => Verdict::CheckFailed,
            Tested::AsTicked if !self.incomplete => Verdict::ChecksPassed,
            _ if self.unwatched.is_some() => Verdict::NothingReported,
            Tested::Earlier { .. } => Verdict::ChangedSince,
            _ => Verdict::NoTestRunSeen,
        }
    }

    /// Why the checks did not pass, where no line shows it. It may quote a command or a folder.
    pub fn doubt(&self) -> Option<String> {
        let passed = self.lines.iter().any(|line| line.outcome == Outcome::Passed);
        let unclear = self.lines.iter().any(|line| line.outcome == Outcome::Ran);
        let doubt = match (self.verdict(), self.tested()) {
            (Verdict::CheckFailed | Verdict::ChecksPassed, _) => return None,
            (Verdict::NothingReported, _) => self.unwatched?.words(),
            _ if self.incomplete => "There were too many reports to read them all.",
            (_, Tested::Earlier { command }) => {
                return Some(format!("Code has changed since {command} passed."));
            }
            (_, Tested::Elsewhere { folder }) => {
                let place = if folder.is_empty() { "the root" } else { &folder };
                return Some(format!(
                    "Code changed in {place}, and no test of it was seen to pass."
                ));
            }
            (_, Tested::Unplaced) => "Tests passed, but the program did not say on what code.",
            _ if unclear => "Checks ran, but the program could not tell how they ended.",
            _ if passed => "Only linters, type checkers or builds ran.",
            _ => "The program was watching and saw no check.",
        };
        Some(doubt.to_owned())
    }
}
