//! Work to bring in, in the one plain form that every format is read into.

use evidence::Evidence;

use crate::{Choice, Done, Event, Fields, Gate, Key, Letter, Reopening, Time, Version, View};

/// The format of a plan that an agent wrote itself.
pub const OWN_PLAN: &str = "items";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// The name of the format that it was read from; `items` for a plan that an agent wrote.
    pub format: String,
    /// In the order that they are to have. A parent may come after its subtasks.
    pub items: Vec<PlanItem>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    /// Present when the plan is a project that Crewlist exported.
    pub backup: Option<Backup>,
}

/// One item to bring in. Text past a limit is shortened when it is applied, and kept in a note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanItem {
    /// What `needs` and `parent` of other items in this plan call it.
    pub reference: Option<String>,
    /// Its id at the source, if that stays the same when the source changes.
    /// Without one, importing again matches it by place and title.
    pub source_id: Option<String>,
    /// Whether no other file uses that id for other work: true of a Jira key, and not of `T001`.
    pub id_is_global: bool,
    /// Present if such an id may still have been other work's before.
    pub recurrence: Option<Box<Recurrence>>,
    /// The folder of the `tasks.md` that it is in, which tells it from another feature's `T001`; or its
    /// project, in an organisation's CSV or Markdown.
    pub folder: Option<String>,
    pub title: String,
    /// A kind, or a list's name or letter.
    pub kind: Option<String>,
    pub section: Option<String>,
    pub notes: Vec<PlanNote>,
    /// `prio` is on our scale: `urgent`, `high` or `low`.
    pub fields: Fields,
    pub options: Vec<String>,
    pub recommended: Option<String>,
    /// References in this plan, or keys of items in the project.
    pub needs: Vec<String>,
    pub parent: Option<String>,
    pub done: bool,
    /// Present in a [`Backup`].
    pub past: Option<Box<Past>>,
    /// Present in our own CSV and Markdown.
    pub exported: Option<Box<Exported>>,
}

/// What tells a row from an earlier one with its id, beside its title.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recurrence {
    /// When it was made, in the source's own words.
    pub made: Option<String>,
    /// Whether the source shows an earlier row with the id.
    pub has_recurred: bool,
}

/// What our own CSV and Markdown say of an item, and no other file does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exported {
    /// None for a row that was added to the file.
    pub key: Option<Key>,
    pub answer: Option<ExportedAnswer>,
    /// A person said no, at `done_at`.
    pub is_declined: bool,
    pub added_at: Option<Time>,
    pub done_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExportedAnswer {
    pub text: String,
    pub is_assumed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PlanNote {
    /// The body's first line, if left out.
    pub summary: Option<String>,
    pub body: String,
    pub author: Option<String>,
    /// Whether a person may have written it, so that only a person removes it.
    pub is_persons: bool,
    pub at: Option<Time>,
}

/// Rows left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Such as `cancelled` or `archived`.
    pub reason: String,
    pub count: usize,
}

/// What an exported project has beside its items. Like them, it is not to be trusted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Backup {
    /// With these two, an empty project goes on making keys where the exported one stopped.
    pub key_seed: i64,
    pub keys_used: i32,
    pub lists: Vec<BackupList>,
    pub views: Vec<View>,
    pub gate: Gate,
    /// The standing instructions; empty for none.
    pub instructions: String,
    /// Oldest first, under the numbers that they had.
    pub history: Vec<Event>,
    /// Set for a large one, whose history, notes and evidence are there and not in the plan.
    pub spool: Option<crate::SharedSpool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BackupList {
    pub letter: Letter,
    pub name: String,
    /// In order, empty ones included.
    pub sections: Vec<String>,
    pub parked_sections: Vec<String>,
}

/// What an item was in the project that it was exported from.
/// What few items have is boxed, since a large import holds one of these for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Past {
    pub key: Key,
    pub serial: i32,
    pub version: Version,
    pub added_at: Time,
    pub changed_at: Time,
    pub done: Option<Done>,
    /// A No to a question or request.
    pub declined: Option<Box<Done>>,
    pub evidence: Option<Box<Evidence>>,
    pub issue: Option<Box<crate::Issue>>,
    pub choice: Option<Box<Choice>>,
    pub reopened: Option<Box<Reopening>>,
    pub reopened_needs: Vec<Key>,
    /// The item whose deletion hid it: itself, or an ancestor.
    pub deleted_with: Option<Key>,
}
