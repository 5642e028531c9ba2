//! An item: a task, a request or a question.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use evidence::Verdict;
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Agent, Assignee, Branch, HeldNeed, Interruption, ItemId, Key, KeyAt, Kind, Letter,
    PersonId, Place, Question, Reopening, Revision, Schedule, Seq, SessionId, Start, Time,
};

/// Lower-case names to values as typed.
pub type Fields = BTreeMap<String, String>;

/// All that a line of a list shows, so that showing one needs no other row. What is large and
/// rare is boxed, since a node holds many.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: ItemId,
    /// Counts the project's items in the order they were added.
    pub serial: i32,
    pub list: Letter,
    pub section: Option<String>,
    pub in_parked_section: bool,
    pub place: Place,
    /// A subtask is always in its parent's list and section.
    pub parent: Option<ItemId>,
    pub title: String,
    pub fields: Fields,
    /// The `for` field resolved. Without one, a request or question is its asker's, and a subtask
    /// is for whom its parent is, until the parent is claimed. A request or question is always a
    /// person's, so it is also its asker's when the field names no member.
    pub assignee: Option<Assignee>,
    pub schedule: Schedule,
    pub needs: Vec<Key>,
    /// Present exactly when the item is a question.
    pub question: Option<Box<Question>>,
    pub revision: Revision,
    pub claim: Option<Claim>,
    /// The latest claims on it that ended without a tick: one for each session, oldest first. They
    /// stay through the next claim and tick, and go when it is opened again.
    pub interruptions: Vec<Interruption>,
    /// Set by a tick, or by an answer to a question.
    pub done: Option<Done>,
    pub review: Option<Review>,
    /// Set once it has been opened again. It stays through the next tick.
    pub reopened: Option<Box<Reopening>>,
    /// The needs, its own or its ancestors', that were opened again while it was done or claimed.
    pub reopened_needs: Vec<Key>,
    /// The item whose deletion hid this one: itself, or an ancestor.
    pub deleted_with: Option<ItemId>,
    /// Set if it is deleted here because it lives on in another project.
    pub moved_to: Option<Box<Forwarding>>,
    pub notes: i32,
    /// The highest number that a note of it has had.
    pub last_note: i32,
    /// Whether a person has ever written a note on it; if not, there are none to load.
    pub had_persons_note: bool,
    /// Whether a note of it may ever have had criteria; if not, there are none to load.
    pub had_criteria: bool,
    /// The same for pull requests.
    pub had_pulls: bool,
    pub issue: Option<Box<crate::Issue>>,
    /// The newest note's summary.
    pub summary: Option<String>,
    pub added_by: Option<PersonId>,
    pub added_at: Time,
    pub changed_at: Time,
    pub derived: Derived,
}

/// What follows from other items. It is stored, and kept by the writes that affect it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Derived {
    /// The unmet needs of the item's ancestors, then its own.
    pub waits_on: Vec<Key>,
    /// Those of them that are done, and wait for a person under the project's gate.
    pub held_needs: Vec<HeldNeed>,
    /// The holder of the nearest claimed ancestor, who alone is offered this task.
    pub reserved_for: Option<SessionId>,
    /// The latest start that is yet to come: its own, an ancestor's or its section's.
    pub starts: Option<Start>,
    /// The earliest day that is near or past on which it or an ancestor is due.
    pub due_soon: Option<NaiveDate>,
    pub open_subtasks: i32,
    pub done_subtasks: i32,
    /// Whether it has ever had a subtask; if not, there are none to load.
    pub had_subtasks: bool,
    /// Whether any item has ever needed it; if not, there are none to load.
    pub was_needed: bool,
    /// The priority that orders the work: its own, or that of its parent or of what waits on it.
    pub urgency: Prio,
    /// How many open items of urgency [`Prio::Urgent`] wait on it.
    pub urgent_waiters: i32,
    pub high_waiters: i32,
}

impl Derived {
    /// The highest urgency above normal among the open items that wait on it.
    pub fn waiters_urgency(&self) -> Option<Prio> {
        match (self.urgent_waiters, self.high_waiters) {
            (1.., _) => Some(Prio::Urgent),
            (_, 1..) => Some(Prio::High),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub holder: Agent,
    pub since: Time,
    /// The term of the holder's lease. A lease that lapses starts a new one, without its claims.
    pub term: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    pub by: Actor,
    pub at: Time,
    /// The event that logged it.
    pub seq: Seq,
    /// The summary of the note left with the tick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set when the program reported the branch that the work is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<Branch>,
    /// What the evidence says of the work, if the program or the forge reported any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Set if the forge has a say in `verdict`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
    /// A person said no to the question or request, so it meets no need.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub declined: bool,
}

impl Done {
    /// With no note, and nothing known from the program.
    pub fn new(by: Actor, at: Time, seq: Seq) -> Self {
        Self {
            by,
            at,
            seq,
            note: None,
            branch: None,
            verdict: None,
            sources: None,
            declined: false,
        }
    }

    /// The program's own verdict.
    pub fn reported(&self) -> Option<Verdict> {
        self.sources.map_or(self.verdict, |sources| sources.program)
    }

    pub fn by_forge(&self) -> Option<Verdict> {
        self.sources.map(|sources| sources.forge)
    }

    pub fn judge(&mut self, program: Option<Verdict>, forge: Option<Verdict>) {
        self.sources = forge.map(|forge| Sources { program, forge });
        self.verdict = Verdict::worse(program, forge);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    pub program: Option<Verdict>,
    pub forge: Verdict,
}

/// Where a task that an agent ticked stands with the people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Review {
    Pending,
    Accepted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    Done,
    Deleted,
}

/// The values of the `prio` field, highest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prio {
    Urgent,
    High,
    #[default]
    Normal,
    Low,
}

impl Prio {
    pub const ALL: [Self; 4] = [Self::Urgent, Self::High, Self::Normal, Self::Low];
}

impl Item {
    pub fn key(&self) -> Key {
        Key { list: self.list, id: self.id }
    }

    /// The key with the current version.
    pub fn key_at(&self) -> KeyAt {
        KeyAt { key: self.key(), version: Some(self.revision.current) }
    }

    pub fn parent_key(&self) -> Option<Key> {
        self.parent.map(|id| Key { list: self.list, id })
    }

    pub fn kind(&self) -> Kind {
        self.list.kind()
    }

    pub fn state(&self) -> State {
        match (self.deleted_with, &self.done) {
            (Some(_), _) => State::Deleted,
            (None, Some(_)) => State::Done,
            (None, None) => State::Open,
        }
    }

    pub fn is_open(&self) -> bool {
        self.state() == State::Open
    }

    pub fn is_ready(&self) -> bool {
        self.is_open()
            && self.kind() == Kind::Task
            && self.derived.waits_on.is_empty()
            && self.derived.starts.is_none()
            && self.derived.open_subtasks == 0
            && !self.awaits_acceptance()
    }

    /// No change makes such a parent, but an import or an upgrade may bring one.
    pub fn is_done_over_open_subtasks(&self) -> bool {
        self.state() == State::Done && self.derived.open_subtasks > 0
    }

    pub fn is_declined(&self) -> bool {
        self.deleted_with.is_none() && self.done.as_ref().is_some_and(|done| done.declined)
    }

    /// Whether work that needs this item may go on, as far as the project's gate lets it.
    pub fn meets_need(&self) -> bool {
        !(self.is_open() || self.is_lost() || self.is_declined())
            || self.question.as_ref().is_some_and(|question| question.choice.is_some())
    }

    /// For work that needs a question: whether it was ticked while this choice stood.
    pub fn rests_on(&self, choice: &crate::Choice) -> bool {
        self.kind() == Kind::Task
            && self.deleted_with.is_none()
            && self.done.as_ref().is_some_and(|done| done.seq > choice.since)
    }

    /// Whether it is a task without a `for` of its own, whose assignee follows from its parent.
    pub fn inherits_assignee(&self) -> bool {
        self.kind() == Kind::Task && !self.fields.contains_key("for")
    }

    /// Whom the item itself was given to.
    pub fn own_assignee(&self) -> Option<&Assignee> {
        self.assignee.as_ref().filter(|_| !self.inherits_assignee())
    }

    /// What the checks of an agent's tick came to.
    pub fn verdict(&self) -> Option<Verdict> {
        self.done.as_ref()?.verdict.or(self.review.map(|_| Verdict::NothingReported))
    }

    pub fn holder(&self) -> Option<SessionId> {
        self.claim.as_ref().map(|claim| claim.holder.session)
    }

    pub fn prio(&self) -> Prio {
        match self.fields.get("prio").map(|value| value.to_lowercase()).as_deref() {
            Some("urgent") => Prio::Urgent,
            Some("high") => Prio::High,
            Some("low") => Prio::Low,
            _ => Prio::Normal,
        }
    }

    pub fn mention(&self) -> Mention {
        Mention { key: self.key_at(), title: self.title.clone() }
    }
}

/// Where an item went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Forwarding {
    /// `org/project`
    pub project: String,
    pub key: Key,
}

/// An item named in passing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub key: KeyAt,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Counts the item's notes from 1. Removing a note renumbers no other.
    pub number: i32,
    pub summary: String,
    /// Markdown. Empty when the summary says it all.
    pub body: String,
    pub author: Actor,
    pub at: Time,
}

impl Note {
    /// Whether a person wrote it, and `actor` is that person.
    pub fn is_by(&self, actor: &Actor) -> bool {
        matches!((&self.author, actor), (Actor::Person(a), Actor::Person(b)) if a.id == b.id)
    }
}

/// What a note said until its author edited it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoteVersion {
    pub summary: String,
    pub body: String,
    pub replaced_at: Time,
}

/// The field that keeps the name which `for` had.
pub const WAS_FOR: &str = "was-for";
