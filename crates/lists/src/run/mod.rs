//! A run: one conversation of an agent that a runner starts on one task, over several processes.
//!
//! These types are a stored form: add variants and defaulted fields, and rename nothing.

mod course;
mod trust;
mod usage;
mod why;
pub mod wire;

use serde::{Deserialize, Serialize};

pub use course::{MOST_RETRIES, Situation};
pub use trust::Trust;
pub use usage::Usage;
pub use why::{Cap, Pause, Why};

use crate::{CredentialId, Item, ItemId, Person, Seq, SessionId, Time, What};

/// Counts a project's runs from 1.
pub type RunId = i64;
pub type RunnerId = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub task: ItemId,
    /// Who released it. Only their runners take it.
    pub person: Person,
    pub state: State,
    pub why: Option<Why>,
    pub approval: Approval,
    /// The only runner that may take it, as the one that has its conversation is.
    pub host: Option<Host>,
    pub session: Option<SessionId>,
    pub credential: Option<CredentialId>,
    /// How many processes it has had.
    pub rounds: i32,
    /// How often it has been told to go on since a person last had a hand in it.
    pub retries: i32,
    /// The log's end when its latest round began or ended.
    pub heard: Seq,
    /// The questions and requests that it added or assumed.
    pub asked: Vec<ItemId>,
    /// The tick that it made, or was started to mend.
    pub tick: Option<Seq>,
    pub queued_at: Time,
    pub changed_at: Time,
    #[serde(skip)]
    pub progress: Progress,
    /// Until then its process may exist.
    #[serde(skip)]
    pub alive_until: Option<Time>,
    /// All that have called with its credential: its own, and its subagents'.
    #[serde(skip)]
    pub sessions: Vec<SessionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Working,
    /// For a person.
    Waiting,
    Done,
    Failed,
    Stopped,
}

/// The person vouches for all that was written up to here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Approval {
    pub seq: Seq,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    pub id: RunnerId,
    pub computer: String,
    pub agent: String,
    pub clone: String,
}

/// What its runner last told of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub said: Option<String>,
    pub branch: Option<String>,
    /// The branch's tip when a round last ended.
    pub commit: Option<String>,
    pub usage: Usage,
}

/// What a runner says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub computer: String,
    pub agent: String,
    /// Runners of one clone have each other's commits.
    pub clone: String,
    pub jobs: u16,
    /// E-mail addresses, or `everyone`.
    pub trusts: Vec<String>,
    /// When its own command line released tasks. It then takes no others.
    pub aimed_at: Option<Time>,
    pub pause: Option<Pause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runner {
    pub id: RunnerId,
    pub person: Person,
    pub profile: Profile,
    pub heard_at: Time,
    pub is_present: bool,
}

impl Runner {
    pub fn is_aimed(&self) -> bool {
        self.profile.aimed_at.is_some()
    }

    pub fn host(&self) -> Host {
        let Profile { computer, agent, clone, .. } = self.profile.clone();
        Host { id: self.id, computer, agent, clone }
    }
}

impl State {
    pub const LIVE: [Self; 3] = [Self::Queued, Self::Working, Self::Waiting];
    pub const ENDED: [Self; 3] = [Self::Done, Self::Failed, Self::Stopped];

    pub fn is_live(self) -> bool {
        Self::LIVE.contains(&self)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

impl Run {
    pub fn new(id: RunId, task: &Item, person: Person, approval: Approval, now: Time) -> Self {
        Self {
            id,
            task: task.id,
            person,
            state: State::Queued,
            why: task.done.as_ref().map(|done| match done.verdict {
                Some(evidence::Verdict::CheckFailed) => Why::CheckFailed,
                _ => Why::Unkept,
            }),
            approval,
            host: None,
            session: None,
            credential: None,
            rounds: 0,
            retries: 0,
            heard: approval.seq,
            asked: Vec::new(),
            tick: task.done.as_ref().map(|done| done.seq),
            queued_at: now,
            changed_at: now,
            progress: Progress::default(),
            alive_until: None,
            sessions: Vec::new(),
        }
    }

    pub fn set(&mut self, state: State, why: impl Into<Option<Why>>) {
        (self.state, self.why) = (state, why.into());
    }

    pub fn is_on(&self, runner: RunnerId) -> bool {
        self.host.as_ref().is_some_and(|host| host.id == runner)
    }

    pub fn owns(&self, session: Option<SessionId>) -> bool {
        session.is_some_and(|it| self.session == session || self.sessions.contains(&it))
    }

    pub fn awaits_approval(&self) -> bool {
        matches!(self.why, Some(Why::Unapproved { .. }))
    }

    /// Whether it stands still until its person has looked at it. A question has its own notice.
    pub fn needs_its_person(&self, task: &Item) -> bool {
        let is_unsettled = match &task.done {
            Some(done) => {
                Some(done.seq) == self.tick && task.review == Some(crate::Review::Pending)
            }
            None => task.claim.is_none() || self.owns(task.holder()),
        };
        self.awaits_approval()
            || (self.state == State::Failed && is_unsettled && task.deleted_with.is_none())
    }

    /// Its `Crewlist-Session`.
    pub fn session_name(id: RunId, queued_at: Time) -> String {
        format!("run-{id}-{}", queued_at.timestamp_micros())
    }

    pub fn event(&self) -> What {
        let (why, usage) = (self.why.clone(), self.progress.usage);
        What::Ran { run: self.id, state: self.state, why, usage }
    }
}
