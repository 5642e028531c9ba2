//! Pull requests as the forge tells of them, and what they show of a task.
//!
//! These types are a stored form.

mod naming;
mod standing;

use evidence::{Ci, PullRequest, PullState};
pub use naming::{linked_numbers, named_in, suggested_branch};
use serde::{Deserialize, Serialize};
pub use standing::Round;

use crate::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    /// `GitHub`, or `Gitea`.
    pub forge: String,
    /// The forge's host and its id for the repository, which outlive a new name.
    pub repository: String,
    pub number: u32,
    pub url: String,
    pub title: String,
    pub branch: String,
    /// Its newest commit.
    pub head: String,
    pub state: PullState,
    /// When it was merged or closed, by the forge's clock.
    pub ended_at: Option<Time>,
    /// It was merged into the default branch, or into a branch that was merged there later.
    pub has_landed: bool,
    /// Lines added and removed, if the forge says.
    pub size: Option<(u32, u32)>,
    /// Known once it is merged.
    pub commits: Vec<String>,
    pub review: Option<PullReview>,
    /// Those of `head`, by name.
    pub checks: Vec<PullCheck>,
    /// The connection that tells of it is failing or switched off.
    #[serde(skip)]
    pub may_be_stale: bool,
}

/// What those who can write to the repository have said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullReview {
    /// Of its newest commit.
    Approved,
    ChangesRequested,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PullCheck {
    pub name: String,
    pub state: CheckState,
    /// Always `https` or `http`.
    pub url: Option<String>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Failed,
    Pending,
    /// It was to run, and came to no result.
    Cancelled,
    Passed,
    Skipped,
}

/// What a pull request is to a task. Each says more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tie {
    Mention,
    Work,
    Closes,
}

/// A pull request of one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub pull: Pull,
    /// By its own branch, title and body.
    pub named: Option<Tie>,
    /// By the branch or the note of a tick. No edit of the pull request undoes it.
    pub given: Option<Tie>,
    /// When it was first seen to have ended, by our clock.
    pub seen_ended: Option<Time>,
}

impl Pull {
    pub fn ci(&self) -> Ci {
        let failed = self.checks.iter().filter(|check| check.state == CheckState::Failed);
        match self.checks.iter().map(|check| check.state).min() {
            Some(CheckState::Failed) => {
                Ci::Red { failing: failed.map(|it| it.name.clone()).collect() }
            }
            Some(CheckState::Pending | CheckState::Cancelled) => Ci::Pending,
            Some(CheckState::Passed) => Ci::Green,
            Some(CheckState::Skipped) | None => Ci::None,
        }
    }

    pub fn is_red(&self) -> bool {
        self.checks.iter().any(|check| check.state == CheckState::Failed)
    }

    pub fn in_brief(&self) -> PullRequest {
        PullRequest {
            number: self.number,
            state: self.state,
            url: Some(self.url.clone()),
            ci: self.ci(),
        }
    }

    /// The pull request that it sets out to revert. GitHub's button calls the branch `revert-12-…`.
    pub fn reverts(&self) -> Option<u32> {
        let (number, _) = self.branch.strip_prefix("revert-")?.split_once('-')?;
        number.parse().ok().filter(|&number| number < self.number)
    }

    /// For sure: a forge gives its times in whole seconds, by a clock of its own.
    pub fn ended_before(&self, moment: Time) -> bool {
        self.ended_at.is_some_and(|at| at + chrono::TimeDelta::seconds(2) <= moment)
    }

    pub fn is(&self, other: &Self) -> bool {
        (&self.repository, self.number) == (&other.repository, other.number)
    }

    /// Whether this is what the program saw.
    pub fn is_told_of_by(&self, seen: &PullRequest) -> bool {
        seen.number == self.number
            && seen.url.as_ref().is_none_or(|url| url.eq_ignore_ascii_case(&self.url))
    }

    /// As git shortens it.
    pub fn short_head(&self) -> &str {
        self.head.get(..7).unwrap_or(&self.head)
    }
}

impl PullReview {
    pub fn words(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::ChangesRequested => "changes requested",
        }
    }
}

impl CheckState {
    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Pending => "has not ended",
            Self::Cancelled => "was cancelled",
            Self::Passed => "passed",
            Self::Skipped => "was skipped",
        }
    }
}

impl Link {
    /// A revert bears the branch and title of what it undoes, and is none of the task's work.
    pub fn tie(&self) -> Tie {
        let said = self.named.max(self.given);
        said.filter(|_| self.pull.reverts().is_none()).unwrap_or(Tie::Mention)
    }
}
