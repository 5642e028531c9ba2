//! The entries of a project's log. Each holds enough to be told without a look-up.
//!
//! These types are a stored form: add variants and defaulted fields, and rename nothing.

use evidence::{PullRequest, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Actor, Agent, Branch, ChoiceSource, Editor, Gate, How, Key, Kind, SessionId, Time};

/// An event's number in its project's log: from 1, without gaps, in commit order.
pub type Seq = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub seq: Seq,
    pub at: Time,
    pub actor: Actor,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<Subject>,
    /// The only sessions that hear it as news. Without it, all do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audience: Option<Vec<SessionId>>,
    pub what: What,
    /// The note that was written with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<NoteRef>,
}

/// A note's body stays out of the log, since it may be long and may be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoteRef {
    pub number: i32,
    /// The characters in its body; 0 when the summary says it all.
    pub length: usize,
}

/// The item that an event is about, as it was then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub key: Key,
    pub title: String,
    /// The session that held it when this happened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<SessionId>,
    /// None if there is nothing to say, and in an event from before 0.2.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<Box<Particulars>>,
}

impl Subject {
    pub fn new(key: Key, title: String) -> Self {
        Self { key, title, holder: None, about: None }
    }
}

/// The item as the change left it, as far as a reader of the log needs that in order to act.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Particulars {
    /// The name of whom it was given to.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommended: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Where it was ticked, or is being worked on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The change was an undo.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_undo: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum What {
    Added,
    Claimed {
        taken_from: Option<Agent>,
    },
    Released,
    /// A claim ended with its holder's lease or connection. Only the holder hears it.
    Lapsed {
        holder: Agent,
        cause: LapseCause,
    },
    Ticked {
        note: Option<String>,
    },
    Reopened {
        note: Option<String>,
    },
    /// Done work opened again, because the choice that it rested on changed.
    Overturned {
        question: Key,
        was: String,
        now: String,
    },
    /// The item is done or claimed, and something that it needs was opened again.
    NeedReopened {
        need: Key,
        /// It was assumed, and a person has now said no.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        declined: bool,
    },
    Noted {
        summary: String,
    },
    NoteEdited {
        summary: String,
    },
    /// A person removed a note.
    NoteRemoved {
        summary: String,
    },
    /// An undo has put back somebody else's tick.
    TickRestored {
        /// Their name.
        by: String,
    },
    /// A person said no to a question or request.
    Declined {
        reason: Option<String>,
    },
    /// A person undid a change, which [`Undoable::doing`](crate::Undoable::doing) names. The
    /// events after it tell what that put back.
    Undone {
        doing: String,
    },
    /// An undo gave a claim back to its holder.
    HandedBack {
        to: Agent,
    },
    Edited {
        parts: Vec<String>,
        /// What each part now is, in words; empty for one that was removed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        values: Vec<String>,
        /// The same before. [`Changes`](crate::rules::Changes) fills it in.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        was: Vec<String>,
    },
    /// `to` says where, in words: `ideas / Later`, `under B-7m2d`.
    Moved {
        to: String,
    },
    /// A person said that it looks good, or took that back.
    Reviewed {
        accepted: bool,
    },
    /// A subagent stopped, and its claim went to its parent.
    HandedOver {
        to: Agent,
    },
    /// The branch of a ticked task has a new state or name.
    Git {
        branch: Branch,
    },
    /// A person accepted work that was lost.
    CountedDone,
    PullRequest {
        pull: PullRequest,
    },
    /// The forge tells of a change to one of the task's pull requests.
    ForgePull {
        pull: PullRequest,
        /// None if it is the task's no more.
        tie: Option<crate::Tie>,
        review: Option<crate::PullReview>,
        /// A check has just failed on work that an agent ticked.
        fails_tick: bool,
    },
    /// One of the task's runs has a new state.
    Ran {
        run: crate::run::RunId,
        state: crate::run::State,
        why: Option<crate::run::Why>,
        usage: crate::run::Usage,
    },
    /// A person accepted an outsider's text, or took that back.
    Admitted {
        accepted: bool,
    },
    /// A check after the tick, or a late report, changed its verdict.
    LateEvidence {
        verdict: Verdict,
    },
    /// Two live sessions edited one file. Only they hear it.
    SameFile {
        path: String,
        editors: Box<[Editor; 2]>,
    },
    /// A task that was held up can be begun. No agent hears it, as the cause is news already.
    Ready,
    /// Its start has come.
    Started,
    /// It is the morning of its due day.
    FellDue,
    Deleted,
    Restored,
    /// A question was answered or assumed.
    Chosen {
        text: String,
        source: ChoiceSource,
        was: Option<String>,
    },
    /// `to` is a person's name, or else as the sender gave it.
    Message {
        to: String,
        text: String,
        /// The name of the agent that `to` stood for, if that is a session's id or a key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<String>,
        /// The readers whose own message the sender had yet to hear.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        crossed: Vec<SessionId>,
    },
    /// What became of an agent's message to another. Only its sender hears it.
    Receipt {
        message: Seq,
        /// How the message began.
        excerpt: String,
        reader: Agent,
        reception: Reception,
    },
    Imported {
        added: usize,
        source: String,
    },
    ListChanged {
        name: String,
        how: How,
    },
    SectionChanged {
        list: String,
        name: String,
        how: How,
    },
    ViewChanged {
        name: String,
        how: How,
    },
    /// `text` is empty when they were removed.
    InstructionsChanged {
        text: String,
    },
    GateChanged {
        gate: Gate,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LapseCause {
    /// The session was not heard from for a whole lease.
    Quiet,
    /// Its connection was closed, or it lost access to the project.
    Closed,
    /// An admin freed this one claim.
    Freed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reception {
    Heard,
    /// The reader ended first.
    Unheard,
    /// The reader ended after its program had fetched the message, which may have shown it.
    Unknown,
}

impl What {
    /// Every word that [`Self::verb`] gives.
    pub const VERBS: [&str; 33] = [
        "accepted",
        "added",
        "admitted",
        "answered",
        "arranged",
        "assumed",
        "claimed",
        "configured",
        "declined",
        "deleted",
        "due",
        "edited",
        "flagged",
        "handed",
        "imported",
        "lapsed",
        "messaged",
        "moved",
        "noted",
        "overlapped",
        "ran",
        "ready",
        "receipted",
        "released",
        "reopened",
        "reported",
        "restored",
        "retracted",
        "reviewed",
        "started",
        "ticked",
        "tracked",
        "undone",
    ];

    pub fn edited(parts: Vec<String>, values: Vec<String>) -> Self {
        Self::Edited { parts, values, was: Vec::new() }
    }

    /// One word for the kind of event, in the past tense.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Claimed { .. } => "claimed",
            Self::Released => "released",
            Self::Lapsed { .. } => "lapsed",
            Self::Ticked { .. } => "ticked",
            Self::Reopened { .. } | Self::Overturned { .. } => "reopened",
            Self::NeedReopened { .. } => "flagged",
            Self::InstructionsChanged { .. } | Self::GateChanged { .. } => "configured",
            Self::Noted { .. } | Self::NoteEdited { .. } => "noted",
            Self::NoteRemoved { .. } => "retracted",
            Self::TickRestored { .. } => "ticked",
            Self::Declined { .. } => "declined",
            Self::Undone { .. } => "undone",
            Self::Edited { .. } => "edited",
            Self::Moved { .. } => "moved",
            Self::Reviewed { .. } => "reviewed",
            Self::HandedOver { .. } | Self::HandedBack { .. } => "handed",
            Self::Git { .. } | Self::PullRequest { .. } | Self::ForgePull { .. } => "tracked",
            Self::Admitted { .. } => "admitted",
            Self::Ran { .. } => "ran",
            Self::CountedDone => "accepted",
            Self::LateEvidence { .. } => "reported",
            Self::SameFile { .. } => "overlapped",
            Self::Ready => "ready",
            Self::Started => "started",
            Self::FellDue => "due",
            Self::Deleted => "deleted",
            Self::Restored => "restored",
            Self::Chosen { source: ChoiceSource::Assumed, .. } => "assumed",
            Self::Chosen { .. } => "answered",
            Self::Message { .. } => "messaged",
            Self::Receipt { .. } => "receipted",
            Self::Imported { .. } => "imported",
            Self::ListChanged { .. } | Self::SectionChanged { .. } | Self::ViewChanged { .. } => {
                "arranged"
            }
        }
    }
}

impl Event {
    pub fn is_news_to(&self, session: SessionId) -> bool {
        self.actor.session() != Some(session)
            && self.audience.as_ref().is_none_or(|audience| audience.contains(&session))
    }

    /// Whether it is a part of the history that an import brought, which did not happen here.
    pub fn is_imported(&self) -> bool {
        matches!(self.actor, Actor::Imported { .. })
    }

    /// Whether a person answered a question, did a request, or said no to either.
    pub fn is_decision(&self) -> bool {
        let kind = self.item.as_ref().map(|item| item.key.list.kind());
        self.actor.is_by_hand()
            && matches!(
                (&self.what, kind),
                (What::Chosen { .. } | What::Declined { .. }, _)
                    | (What::Ticked { .. }, Some(Kind::Request))
            )
    }

    pub fn particulars(&self) -> Option<&Particulars> {
        self.item.as_ref()?.about.as_deref()
    }

    /// Whether a task can be taken up since: one that was held up or claimed, or is ready at once.
    pub fn makes_ready(&self) -> bool {
        let opens = matches!(
            self.what,
            What::Ready
                | What::Added
                | What::Reopened { .. }
                | What::Overturned { .. }
                | What::Restored
                | What::Released
                | What::Lapsed { .. }
        );
        opens && !self.is_imported() && self.particulars().is_some_and(|about| about.ready)
    }

    /// Whether it happened to an item that `session` held.
    pub fn concerns(&self, session: SessionId) -> bool {
        self.item.as_ref().is_some_and(|item| item.holder == Some(session))
    }
}
