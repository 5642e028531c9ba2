//! Everything seen during a task, and the group of To review that it falls in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Ci, Line, Outcome, PullRequest, Run, fold::fold};

/// Something that the program saw a session do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Seen {
    Run(Run),
    /// Paths in the repository that the agent's own editing tools wrote.
    Edited {
        paths: Vec<String>,
    },
    /// Paths that git shows as changed. In a shared checkout another session may be the cause.
    Changed {
        paths: Vec<String>,
    },
}

/// The groups of To review, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    CheckFailed,
    NoTestRunSeen,
    NothingReported,
    ChecksPassed,
}

impl Verdict {
    pub const ALL: [Self; 4] =
        [Self::CheckFailed, Self::NoTestRunSeen, Self::NothingReported, Self::ChecksPassed];

    /// `evidence` is `None` when no program was watching.
    pub fn of(evidence: Option<&Evidence>) -> Self {
        evidence.map_or(Self::NothingReported, Evidence::verdict)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::CheckFailed => "A check failed",
            Self::NoTestRunSeen => "No test run seen",
            Self::NothingReported => "Nothing reported",
            Self::ChecksPassed => "Checks passed",
        }
    }
}

/// What the program saw between a task's claim and its tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub lines: Vec<Line>,
    pub files: BTreeSet<String>,
    /// Those of `files` that changed after the last passing check, if one passed.
    pub changed_after_pass: BTreeSet<String>,
    pub pull_request: Option<PullRequest>,
    /// There were too many reports to read, and the oldest may hold a failure.
    #[serde(default)]
    pub incomplete: bool,
}

impl Evidence {
    /// `seen` is in the order in which it happened.
    pub fn gather(seen: &[Seen], pull_request: Option<PullRequest>) -> Self {
        let mut evidence = Self { pull_request, ..Self::default() };
        let mut runs = Vec::new();
        let mut passed = false;
        for one in seen {
            match one {
                Seen::Run(run) => {
                    if run.outcome() == Outcome::Passed {
                        passed = true;
                        evidence.changed_after_pass.clear();
                    }
                    runs.push(run);
                }
                Seen::Edited { paths } | Seen::Changed { paths } => {
                    evidence.files.extend(paths.iter().cloned());
                    if passed {
                        evidence.changed_after_pass.extend(paths.iter().cloned());
                    }
                }
            }
        }
        evidence.lines = fold(runs);
        evidence
    }

    pub fn verdict(&self) -> Verdict {
        let red = self.pull_request.as_ref().is_some_and(|pull| matches!(pull.ci, Ci::Red { .. }));
        if red || self.lines.iter().any(Line::failure_stands) {
            Verdict::CheckFailed
        } else if !self.incomplete && self.lines.iter().any(|line| line.outcome == Outcome::Passed)
        {
            Verdict::ChecksPassed
        } else {
            Verdict::NoTestRunSeen
        }
    }

    /// For [`Verdict::NoTestRunSeen`], which of its two cases this is.
    pub fn doubt(&self) -> Option<&'static str> {
        (self.verdict() == Verdict::NoTestRunSeen).then_some(if self.incomplete {
            "There were too many reports to read them all."
        } else if self.lines.is_empty() {
            "The program was watching and saw no check."
        } else {
            "Checks ran, but the program could not tell how they ended."
        })
    }
}
