//! What a caller can ask of a project. Text is as the caller sent it; the rules check it.

use crate::{Fields, Gate, Key, KeyAt, Layout, Plan, Query, Status};

#[derive(Clone, Debug)]
pub enum Command {
    Read(Query),
    Write(Box<Change>),
}

impl From<Query> for Command {
    fn from(query: Query) -> Self {
        Self::Read(query)
    }
}

impl From<Change> for Command {
    fn from(change: Change) -> Self {
        Self::Write(Box::new(change))
    }
}

#[derive(Clone, Debug)]
pub enum Change {
    Add(NewItem),
    /// A person accepts an outsider's text.
    Admit {
        key: KeyAt,
    },
    /// An option's label or text, or free words. An agent may also give an option's number.
    Answer {
        key: KeyAt,
        answer: String,
        resting: Resting,
    },
    Assume {
        key: KeyAt,
        option: Option<String>,
        why: Option<String>,
    },
    Bulk(crate::Bulk),
    /// Without a key, takes Next up.
    Claim {
        key: Option<KeyAt>,
        force: bool,
    },
    /// Takes the next task among some.
    ClaimAmong(Aim),
    /// Without a key, lets go of all that the session holds.
    Release {
        key: Option<KeyAt>,
        note: Option<String>,
        force: bool,
    },
    /// A person's No to a question or request.
    Decline {
        key: KeyAt,
        reason: Option<String>,
        resting: Resting,
    },
    Edit(Edit),
    Gate(Gate),
    Import(Import),
    /// Replaces the standing instructions; a blank text removes them.
    Instructions {
        text: String,
    },
    List(ListChange),
    /// `to` is a key, a session id, an agent's name or `all`.
    Message {
        to: String,
        text: String,
    },
    /// A person changes the item's note with this number.
    Note {
        key: Key,
        number: i32,
        change: NoteChange,
    },
    Section(SectionChange),
    Tick {
        key: KeyAt,
        note: Option<String>,
        force: bool,
    },
    Reopen {
        key: KeyAt,
        note: Option<String>,
    },
    /// A person looked a ticked task over, or takes that back.
    Review {
        key: KeyAt,
        accepted: bool,
    },
    View(ViewChange),
}

impl Change {
    /// The item that the change is about, if it names one.
    pub fn subject(&self) -> Option<Key> {
        match self {
            Self::Admit { key }
            | Self::Answer { key, .. }
            | Self::Assume { key, .. }
            | Self::Decline { key, .. }
            | Self::Tick { key, .. }
            | Self::Reopen { key, .. }
            | Self::Review { key, .. }
            | Self::Edit(Edit { key, .. }) => Some(key.key),
            Self::Claim { key, .. } | Self::Release { key, .. } => key.map(|at| at.key),
            Self::Add(item) => item.parent,
            Self::Note { key, .. } => Some(*key),
            Self::Bulk(bulk) => bulk.keys().first().map(|at| at.key),
            _ => None,
        }
    }
}

/// The tasks that meet all that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aim {
    pub section: Option<String>,
    /// Its subtasks at any depth, and then itself.
    pub parent: Option<Key>,
    pub fields: Fields,
}

/// What becomes of finished work when the answer that it rests on changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resting {
    Reopen,
    /// The new answer says the same in other words, or the work fits it too.
    Keep,
}

#[derive(Clone, Debug)]
pub enum NoteChange {
    Edit {
        body: String,
    },
    Remove,
    /// Removes it for good, also from the history.
    Erase,
}

#[derive(Clone, Debug, Default)]
pub struct NewItem {
    pub title: String,
    /// A kind, or a list's name or letter.
    pub kind: Option<String>,
    pub section: Option<String>,
    pub summary: Option<String>,
    pub body: Option<String>,
    pub options: Vec<String>,
    pub recommended: Option<String>,
    pub needs: Vec<Key>,
    pub fields: Fields,
    pub parent: Option<Key>,
    pub subtasks: Vec<NewItem>,
}

/// All of these changes, or none.
#[derive(Clone, Debug)]
pub struct Edit {
    pub key: KeyAt,
    pub title: Option<String>,
    pub kind: Option<String>,
    /// An empty name takes the item out of its section.
    pub section: Option<String>,
    /// Merged in; an empty value removes the field.
    pub fields: Fields,
    pub needs: Option<Vec<Key>>,
    pub add_note: Option<String>,
    pub summary: Option<String>,
    /// A note's number.
    pub remove_note: Option<i32>,
    pub options: Option<Vec<String>>,
    pub recommended: Option<String>,
    /// `Some(None)` makes a subtask a top-level item.
    pub parent: Option<Option<Key>>,
    pub beside: Option<(Side, Key)>,
    pub delete: Option<bool>,
    /// Deletes even what another session holds. From a person, it confirms a side effect.
    pub force: bool,
    /// The parts that came as blanks, and were taken as left out rather than as to be cleared.
    pub padding: Vec<&'static str>,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub fn of(key: KeyAt) -> Self {
        Self {
            key,
            title: None,
            kind: None,
            section: None,
            fields: Fields::new(),
            needs: None,
            add_note: None,
            summary: None,
            remove_note: None,
            options: None,
            recommended: None,
            parent: None,
            beside: None,
            delete: None,
            force: false,
            padding: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Debug, Default)]
pub struct Import {
    pub plan: Plan,
    pub options: ImportOptions,
}

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Names where the work comes from, so that importing it again matches the same items.
    pub source: Option<String>,
    /// The list for items that name none.
    pub kind: Option<String>,
    /// The section for items that name none.
    pub section: Option<String>,
    pub dry_run: bool,
}

/// Adds the list if there is nothing else to do to it.
#[derive(Clone, Debug, Default)]
pub struct ListChange {
    pub name: String,
    pub rename: Option<String>,
    pub remove: bool,
}

/// Adds the section if there is nothing else to do to it.
#[derive(Clone, Debug, Default)]
pub struct SectionChange {
    pub kind: Option<String>,
    pub name: String,
    pub rename: Option<String>,
    pub beside: Option<(Side, String)>,
    pub park: Option<bool>,
    pub remove: bool,
}

/// Makes the view, or changes the parts given. An empty text clears its part.
#[derive(Clone, Debug, Default)]
pub struct ViewChange {
    pub name: String,
    pub layout: Option<Layout>,
    pub kind: Option<String>,
    pub status: Option<Status>,
    pub fields: Option<Fields>,
    pub find: Option<String>,
    pub group_by: Option<String>,
    pub sort: Option<String>,
    pub columns: Option<Vec<String>>,
    pub rename: Option<String>,
    pub remove: bool,
}
