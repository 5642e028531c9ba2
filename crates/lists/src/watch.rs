//! What the program adds: where a session works, and what is known of a task that it ticked.

use evidence::{Diff, Evidence, GitState, Unwatched, Verdict, wire};
use serde::{Deserialize, Serialize};

use crate::{Actor, Agent, Done, Item, SessionId, Subject, Time};

/// What the program has told of a session. Without the program it is the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// Set for a subagent.
    pub parent: Option<SessionId>,
    pub place: Option<wire::Workplace>,
    /// The agent's hooks run.
    pub watching: bool,
    /// The program is older than [`wire::OLDEST_PROGRAM`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outdated: bool,
}

impl Watch {
    pub fn has_program(&self) -> bool {
        self.watching || self.place.is_some()
    }

    /// Why the session's checks are not seen, if they are not.
    pub fn unwatched(&self) -> Option<Unwatched> {
        match self {
            Self { outdated: true, .. } => Some(Unwatched::OldProgram),
            Self { watching: true, .. } => None,
            Self { place: Some(_), .. } => Some(Unwatched::NoHooks),
            Self { place: None, .. } => Some(Unwatched::NoProgram),
        }
    }
}

/// The branch that a task was ticked on, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub state: GitState,
    /// Of lost work: it had been merged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reverted: bool,
}

impl Branch {
    pub fn lost(name: String, reverted: bool) -> Self {
        Self { name, state: GitState::Lost, reverted }
    }

    pub fn words(&self) -> String {
        self.state.words(&self.name, self.reverted)
    }
}

impl From<&wire::Followed> for Branch {
    fn from(followed: &wire::Followed) -> Self {
        let reverted = followed.reverted && followed.state == GitState::Lost;
        Self { name: followed.branch.clone(), state: followed.state, reverted }
    }
}

impl Item {
    pub fn branch(&self) -> Option<&Branch> {
        self.done.as_ref()?.branch.as_ref()
    }

    /// Its branch, while the work is not there for everyone.
    pub fn unmerged(&self) -> Option<&Branch> {
        self.branch().filter(|branch| branch.state != GitState::Merged)
    }

    /// Its branch, if the work was deleted unmerged or reverted.
    pub fn lost_branch(&self) -> Option<&Branch> {
        self.branch().filter(|branch| branch.state == GitState::Lost)
    }

    /// Ticked, but no longer counted as done.
    pub fn is_lost(&self) -> bool {
        self.deleted_with.is_none() && self.lost_branch().is_some()
    }

    /// Its tick or answer, unless the work was lost since. A No is neither.
    pub fn counted_done(&self) -> Option<&Done> {
        self.done.as_ref().filter(|done| !done.declined && self.lost_branch().is_none())
    }

    /// Whether it came in done, so that any evidence is only the file's word.
    pub fn came_in_done(&self) -> bool {
        self.done.as_ref().is_some_and(|done| matches!(done.by, Actor::Imported { .. }))
    }
}

/// What stands beside an agent's tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    /// None if no program was watching.
    pub evidence: Option<Evidence>,
    /// The branch on which an earlier try at this task was lost.
    pub redone: Option<Branch>,
    pub diff: Option<Diff>,
    /// What the checks of its pull requests come to.
    pub by_forge: Option<Verdict>,
    /// Unmet first.
    pub criteria: Vec<crate::criteria::Judged>,
    pub pulls: Vec<crate::Link>,
}

impl Proof {
    pub fn verdict(&self) -> Verdict {
        let reported = self.evidence.as_ref().map(Evidence::verdict);
        Verdict::worse(reported, self.by_forge).unwrap_or(Verdict::NothingReported)
    }
}

/// One of two sessions that edited the same file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Editor {
    pub agent: Agent,
    /// A task that it holds.
    pub task: Option<Subject>,
    pub at: Time,
}
