//! What a task keeps of earlier tries at it: claims that ended without a tick, and ticks undone.

use serde::{Deserialize, Serialize};

use crate::{Actor, Agent, Item, LapseCause, Note, SessionId, Time};

/// A claim that ended without a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interruption {
    /// With the checkout and branch that it was last seen in, not those that it claimed in.
    pub holder: Agent,
    pub since: Time,
    pub at: Time,
    pub cause: InterruptionCause,
    /// The number of the note that was left on letting go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InterruptionCause {
    /// The session was not heard from for a whole lease.
    Quiet,
    /// The session was closed, or lost access to the project.
    Closed,
    /// Someone else ended the claim, and did not take it.
    Freed,
    Released,
    /// Another session claimed it by force.
    Taken,
    Deleted,
}

impl InterruptionCause {
    /// Why the claim ended, as a clause.
    pub fn words(self) -> &'static str {
        match self {
            Self::Quiet => "the session went quiet",
            Self::Closed => "the session was closed",
            Self::Freed => "the claim was freed",
            Self::Released => "it was let go",
            Self::Taken => "it was taken by force",
            Self::Deleted => "it was deleted",
        }
    }
}

impl From<LapseCause> for InterruptionCause {
    fn from(cause: LapseCause) -> Self {
        match cause {
            LapseCause::Quiet => Self::Quiet,
            LapseCause::Closed => Self::Closed,
            LapseCause::Freed => Self::Freed,
        }
    }
}

/// The latest time that a done item was opened again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reopening {
    pub by: Actor,
    pub at: Time,
    /// The summary of the note that says why, which is the first after `notes_before`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The notes up to this number belong to earlier rounds.
    pub notes_before: i32,
    /// When the ticks were made that have been undone. A closing note has its tick's time.
    pub undone_ticks: Vec<Time>,
}

impl Reopening {
    /// The number of the note that says why.
    pub fn note(&self) -> Option<i32> {
        self.reason.as_ref().map(|_| self.notes_before + 1)
    }
}

impl Item {
    /// The last claim on it, if it is open work that was begun and that nobody is on now.
    pub fn dropped(&self) -> Option<&Interruption> {
        self.interruptions.last().filter(|_| self.is_open() && self.claim.is_none())
    }

    /// Whether someone else ended this session's last claim on it, to get it off the task.
    pub fn was_freed_from(&self, session: Option<SessionId>) -> bool {
        let mut freed = self.interruptions.iter().filter(|it| it.cause == InterruptionCause::Freed);
        freed.any(|ended| Some(ended.holder.session) == session)
    }

    /// Whether the note was left with the tick that stands.
    pub fn closed_with(&self, note: &Note) -> bool {
        self.done.as_ref().is_some_and(|done| done.note.is_some() && done.at == note.at)
    }

    /// Whether the note is an agent's report of work that was then opened again.
    pub fn has_outlived(&self, note: &Note) -> bool {
        let undone = |again: &Reopening| again.undone_ticks.contains(&note.at);
        !note.author.is_human() && self.reopened.as_deref().is_some_and(undone)
    }

    /// The newest note's summary, unless that is an earlier round's, or the reason for this one.
    pub fn summary_of_this_round(&self) -> Option<&str> {
        let is_newer =
            |again: &Reopening| self.last_note > again.note().unwrap_or(again.notes_before);
        self.summary.as_deref().filter(|_| self.reopened.as_deref().is_none_or(is_newer))
    }
}
