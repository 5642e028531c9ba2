//! Saved views of the lists.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Filter, Malformed};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub name: String,
    pub layout: Layout,
    pub filter: Filter,
    /// A field's name, or `section`, `list` or `status`.
    pub group_by: Option<String>,
    /// Any of those, or `title`, `key`, `added` or `changed`; a leading `-` reverses it.
    pub sort: Option<String>,
    /// For a table, the fields to show; for a board, the values to make columns of.
    pub columns: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    #[default]
    List,
    Board,
    Table,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::List, Self::Board, Self::Table];

    pub fn word(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Board => "board",
            Self::Table => "table",
        }
    }
}

impl FromStr for Layout {
    type Err = Malformed;

    fn from_str(text: &str) -> Result<Self, Malformed> {
        let named = |layout: &Self| layout.word().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or(Malformed)
    }
}
