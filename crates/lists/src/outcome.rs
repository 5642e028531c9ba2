//! What came of a command, as data for a door to word.

use evidence::Evidence;

use crate::{
    Agent, Detail, Fields, History, Hold, Item, Key, List, Listing, Mention, Note, Skipped, View,
};

#[derive(Clone, Debug)]
pub enum Outcome {
    Items(Listing),
    Item(Box<Detail>),
    History(History),
    Lists(Vec<List>),
    Views(Vec<View>),
    /// The answer is the news itself.
    News,
    Changed(Box<Changed>),
    BulkChanged(Box<crate::BulkChanged>),
    /// `claim` found no ready task for this agent. The counts are of open items.
    NothingToClaim {
        tasks: i32,
        requests: i32,
        questions: i32,
    },
    /// The same, for a `claim` that was aimed.
    NothingThere,
    /// `release` without a key; empty if the session held nothing.
    ReleasedAll(Vec<Mention>),
    Imported(Imported),
    /// The gate or the standing instructions are now as asked.
    PolicySet,
    Sent {
        to: Vec<Agent>,
        /// The session has ended, and hears the message only if it calls again.
        ended: bool,
        /// One of them had written to the sender, who had yet to hear that.
        crossed: bool,
    },
    SentToPerson(crate::Person),
    ListChanged {
        list: List,
        how: How,
    },
    SectionChanged {
        list: List,
        name: String,
        is_parked: bool,
        how: How,
    },
    ViewChanged {
        view: View,
        how: How,
    },
}

/// A write to one item.
#[derive(Clone, Debug)]
pub struct Changed {
    /// As it now is.
    pub item: Item,
    pub did: Did,
    /// It was already so: nothing was written or logged.
    pub already: bool,
    /// The note that came with the call was not kept, since the item was already so.
    pub note_left_out: bool,
    /// It is a question or request, and the `for` that it was just given names no member.
    pub stays_with_asker: bool,
    /// Parents that were done, and are open again because they now have an open subtask.
    pub reopened_parents: Vec<Mention>,
    /// Other tasks that this made ready.
    pub ready: Vec<Mention>,
    /// Set if it is done and was needed, and the project's gate keeps it from freeing anything.
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug)]
pub enum Did {
    Add {
        subtasks: Vec<Mention>,
        /// An open item with the same title.
        namesake: Option<Mention>,
        /// Subtasks' dates and repeats that were not understood, by the field's name.
        unread: Vec<(Key, &'static str)>,
    },
    /// Answered or assumed; the item's question has the choice.
    Choose {
        /// The different choice that this replaced.
        overturned: Option<String>,
        reopened: Vec<Mention>,
    },
    Claim {
        taken_from: Option<Agent>,
        briefing: Box<Briefing>,
    },
    Release,
    Decline,
    Edit {
        /// The parts that changed, such as `title`, `prio`, `note` or `place`.
        parts: Vec<String>,
        removed: Box<Removed>,
        /// Those of the edit's [`padding`](crate::Edit::padding) that the item has.
        kept: Vec<&'static str>,
    },
    Delete {
        subtasks: usize,
    },
    Restore {
        subtasks: usize,
    },
    Tick {
        /// Open subtasks that `force` ticked with it.
        subtasks: usize,
        /// Its parent, if the caller holds that and this was its last open subtask.
        own_parent: Option<Mention>,
        next_up: Option<Mention>,
        /// The copy that its `repeat` made.
        next_turn: Option<Box<Item>>,
        evidence: Option<Box<Evidence>>,
        criteria: Vec<crate::criteria::Judged>,
        /// Its pull requests on which a check has failed.
        red: Vec<crate::Pull>,
    },
    Reopen,
    Review,
}

/// What an item had before an edit, and has no more.
#[derive(Clone, Debug, Default)]
pub struct Removed {
    pub parent: Option<Key>,
    /// Set only if it is now in no section.
    pub section: Option<String>,
    pub needs: Vec<Key>,
    pub options: Vec<String>,
    pub fields: Fields,
}

/// What the work on a claimed item needs to know.
#[derive(Clone, Debug, Default)]
pub struct Briefing {
    /// The newest notes, oldest first; the item has the whole count.
    pub notes: Vec<Note>,
    pub parent: Option<(Item, Vec<Note>)>,
    /// The questions that it or its ancestors need, with their choices.
    pub questions: Vec<Item>,
    /// The requests that it or its ancestors need, each with its last note.
    pub requests: Vec<(Item, Option<Note>)>,
    /// The tasks that it or its ancestors need, each with its newest notes, oldest first.
    pub tasks: Vec<(Item, Vec<Note>)>,
    pub open_subtasks: Vec<Mention>,
    /// The tasks that it or its ancestors need, whose work is still on a branch.
    pub unmerged: Vec<Item>,
    /// What was seen of those who had it before.
    pub evidence: Option<Evidence>,
    pub criteria: Vec<crate::criteria::Criterion>,
    /// The pull requests that hold its work so far.
    pub pulls: Vec<crate::Pull>,
    /// A name by which the project's forge will know its branch.
    pub branch: Option<String>,
}

/// What happened to a list, a section or a view.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Added,
    Renamed { from: String },
    Moved,
    Parked,
    Unparked,
    Changed,
    Removed,
    Unchanged,
}

impl How {
    pub fn parking(is_parked: bool) -> Self {
        if is_parked { Self::Parked } else { Self::Unparked }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub format: String,
    pub dry_run: bool,
    pub added: usize,
    /// How many of those came in done.
    pub done: usize,
    /// Matched to an earlier import, and left as they are.
    pub existing: usize,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    /// The first of the added items. In a dry run their keys are not kept.
    pub sample: Vec<Item>,
    pub next_up: Option<Mention>,
}
