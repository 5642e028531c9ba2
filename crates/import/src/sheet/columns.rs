//! What a column is for, going by its name.

use std::collections::HashMap;

use csv::StringRecord;

use super::names::{self, TITLES};
use crate::row::{Link, Row, Skip, State, filled};
use crate::words::{self, squeezed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    Title,
    Id,
    Description,
    Comment,
    Status,
    /// A tick, a yes or a date.
    Done,
    Cancelled,
    Archived,
    Priority,
    Section,
    Parent,
    Needs,
    Blocks,
    Labels,
    Assignee,
    Due,
    Link,
    Type,
    /// When it was made or touched, and the like: not worth a field.
    Bookkeeping,
    Other,
}

pub(crate) struct Columns {
    names: Vec<String>,
    roles: Vec<Column>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Columns {
    pub fn new(names: impl Iterator<Item = String>) -> Self {
        let names: Vec<String> = names.collect();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        let mut roles = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let plain = if name == "#" { "id".to_owned() } else { squeezed(name) };
            roles.push(names::role(&plain));
            by_name.entry(plain).or_default().push(index);
        }
        let mut columns = Self { names, roles, by_name };
        // Beside a section, a list is something wider, as in our own export.
        if columns.has_any(&["section"]) {
            for index in columns.named("list").to_vec() {
                columns.assign(index, Column::Other);
            }
        }
        let title = TITLES.iter().find_map(|name| columns.named(name).first().copied());
        // Beside a status, a description is the title if nothing else is.
        let described = || {
            columns
                .named("description")
                .first()
                .copied()
                .filter(|_| columns.known() > 1 && columns.len() < 12)
        };
        if let Some(index) = title.or_else(described) {
            columns.assign(index, Column::Title);
        }
        // Azure DevOps shows a tree by putting each level's titles in a column of their own.
        if title.is_some_and(|title| columns.named("title1").contains(&title)) {
            let levels = (2..10).flat_map(|level| columns.named(&format!("title{level}")).to_vec());
            for index in levels.collect::<Vec<_>>() {
                columns.assign(index, Column::Title);
            }
        }
        columns
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// How many columns have a name that we know.
    pub fn known(&self) -> usize {
        self.roles.iter().filter(|&&role| role != Column::Other).count()
    }

    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    pub fn role(&self, index: usize) -> Column {
        self.roles.get(index).copied().unwrap_or(Column::Other)
    }

    pub fn assign(&mut self, index: usize, role: Column) {
        self.roles[index] = role;
    }

    pub fn all(&self, role: Column) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&index| self.roles[index] == role)
    }

    pub fn find(&self, role: Column) -> Option<usize> {
        self.all(role).next()
    }

    pub fn named(&self, squeezed: &str) -> &[usize] {
        self.by_name.get(squeezed).map_or(&[], Vec::as_slice)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| !self.named(name).is_empty())
    }

    /// Whether a row is the header again, as where two exports were joined.
    pub fn is_repeated_in(&self, record: &StringRecord) -> bool {
        let same = |(name, cell): (&String, &str)| {
            name.eq_ignore_ascii_case(cell.trim().trim_start_matches('\u{feff}'))
        };
        self.len() > 1 && record.len() >= self.len() && self.names.iter().zip(record).all(same)
    }

    /// Puts each cell where its column belongs. A column that we don't know becomes a field.
    pub fn fill<'a>(&self, row: &mut Row, cells: impl Iterator<Item = (usize, &'a str)>) {
        let mut decided = None;
        for (index, cell) in cells.filter(|(_, cell)| !matches!(*cell, "" | "null" | "NULL" | "[]"))
        {
            match self.role(index) {
                Column::Title | Column::Bookkeeping => {}
                Column::Id => row.id = row.id.take().or_else(|| filled(cell)),
                Column::Description => row.describe(cell),
                Column::Comment => row.comment(cell, "", ""),
                Column::Status => row.status(cell, words::status(cell).or(Some(row.state))),
                Column::Done if words::is_yes(cell) => decided = decided.or(Some(State::Done)),
                Column::Cancelled if words::is_yes(cell) => {
                    decided = Some(State::Skipped(Skip::Cancelled));
                }
                Column::Archived if words::is_yes(cell) => {
                    decided = Some(State::Skipped(Skip::Archived));
                }
                Column::Done | Column::Cancelled | Column::Archived => {}
                Column::Priority => row.priority(cell),
                Column::Section => row.section = row.section.take().or_else(|| filled(cell)),
                Column::Parent => {
                    row.parent = row.parent.take().or_else(|| Some(Link::Name(cell.to_owned())));
                }
                Column::Needs => row.needs.push(Link::Names(cell.to_owned())),
                Column::Blocks => row.blocks.push(Link::Names(cell.to_owned())),
                Column::Labels => row.field("labels", cell),
                Column::Assignee => row.field("assignee", cell),
                Column::Due => row.field("due", cell),
                Column::Link => row.field("link", cell),
                Column::Type => row.field("type", cell),
                Column::Other => match self.names.get(index).filter(|name| !name.is_empty()) {
                    Some(name) => {
                        row.field(
                            &lists::text::shorten(name, lists::limits::FIELD_NAME.most),
                            cell,
                        );
                    }
                    None => row.describe(cell),
                },
            }
        }
        // A cancelled row often has a date of completion too.
        if !matches!(row.state, State::Skipped(_)) {
            row.state = decided.unwrap_or(row.state);
        }
    }
}
