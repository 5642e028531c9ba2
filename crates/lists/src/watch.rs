//! What the program adds: where a session works, and what is known of a task that it ticked.

use evidence::{Evidence, GitState, Verdict, wire};
use serde::{Deserialize, Serialize};

use crate::{Actor, Agent, Done, Event, Item, SessionId, Subject, Time, What};

/// What the program has told of a session. Without the program it is the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// Set for a subagent.
    pub parent: Option<SessionId>,
    pub place: Option<wire::Place>,
    /// The agent's hooks run.
    pub watching: bool,
}

impl Watch {
    /// The branch that work ticked now is done on, unless it has nowhere further to go.
    pub fn branch(&self) -> Option<&str> {
        self.place.as_ref().filter(|place| !place.settled)?.branch.as_deref()
    }
}

/// The branch that a task was ticked on, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub state: GitState,
}

impl Branch {
    pub fn words(&self) -> String {
        self.state.words(&self.name)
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

    /// Its branch, if that was deleted unmerged.
    pub fn lost_branch(&self) -> Option<&Branch> {
        self.branch().filter(|branch| branch.state == GitState::Lost)
    }

    /// Ticked, but no longer counted as done.
    pub fn is_lost(&self) -> bool {
        self.deleted_with.is_none() && self.lost_branch().is_some()
    }

    /// Its tick or answer, unless the work was lost since.
    pub fn counted_done(&self) -> Option<&Done> {
        self.done.as_ref().filter(|_| self.lost_branch().is_none())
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
    pub redone: Option<String>,
}

impl Proof {
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.evidence.as_ref())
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

/// Whose reports are a tick's evidence, and from when.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stint {
    pub sessions: Vec<SessionId>,
    pub since: Time,
}

impl Stint {
    /// `history` is the task's, oldest first. `last_tick` is the session's own.
    ///
    /// A lapse does not end a stint. A stranger's claim does, since their runs say nothing of ours.
    pub fn before_tick(
        history: &[Event],
        me: SessionId,
        parent: Option<SessionId>,
        last_tick: Option<Time>,
    ) -> Self {
        let ours = |stint: &Self| {
            stint.sessions.iter().any(|&session| session == me || Some(session) == parent)
        };
        let mut floor = last_tick.unwrap_or_default();
        let mut claimed: Option<Self> = None;
        for event in history {
            match (&event.what, event.actor.session(), &mut claimed) {
                (What::Claimed { .. }, Some(by), Some(stint)) if stint.sessions.contains(&by) => {}
                (What::Claimed { .. }, Some(by), Some(stint)) if by == me && ours(stint) => {
                    stint.sessions.push(by);
                }
                (What::Claimed { .. }, Some(by), _) => {
                    claimed = Some(Self { sessions: vec![by], since: event.at });
                }
                (What::HandedOver { to }, _, Some(stint)) => stint.sessions.push(to.session),
                (What::Released, ..) => claimed = None,
                (What::Reopened { .. } | What::Overturned { .. }, ..) => {
                    (floor, claimed) = (floor.max(event.at), None);
                }
                _ => {}
            }
        }
        let mut stint = claimed.filter(ours).unwrap_or(Self { sessions: Vec::new(), since: floor });
        stint.sessions.push(me);
        stint.sessions.sort_unstable();
        stint.sessions.dedup();
        stint
    }
}
