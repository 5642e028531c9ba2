//! Work to bring in, in the one plain form that every format is read into.

use crate::{Fields, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// The name of the format that it was read from; `items` for a plan that an agent wrote.
    pub format: String,
    /// In the order that they are to have. A parent may come after its subtasks.
    pub items: Vec<PlanItem>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

/// One item to bring in. Text past a limit is shortened when it is applied, and kept in a note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanItem {
    /// What `needs` and `parent` of other items in this plan call it.
    pub reference: Option<String>,
    /// Its id at the source, if that stays the same when the source changes.
    /// Without one, importing again matches it by place and title.
    pub source_id: Option<String>,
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
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanNote {
    /// The body's first line, if left out.
    pub summary: Option<String>,
    pub body: String,
    pub author: Option<String>,
    pub at: Option<Time>,
}

/// Rows left out for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Such as `cancelled` or `archived`.
    pub reason: String,
    pub count: usize,
}
