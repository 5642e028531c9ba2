//! What a column is for, going by its name.

use std::collections::HashMap;

use super::names::{self, TITLES};
use super::{Record, Signs, status_among};
use crate::words::squeezed;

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
    Deleted,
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

impl Column {
    pub fn named(name: &str) -> Self {
        names::role(&plain(name))
    }
}

/// A name as [`names`] has it. Some are only a sign.
fn plain(name: &str) -> String {
    match squeezed(name) {
        _ if name == "#" => "id".to_owned(),
        bare if bare.is_empty() && crate::words::has_done_mark(name) => "done".to_owned(),
        bare => bare,
    }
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
            let plain = plain(name);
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
        self.names.get(index).map_or("", String::as_str)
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
    pub(super) fn is_repeated_in(&self, record: &Record) -> bool {
        let same = |(index, name): (usize, &String)| {
            let cell = record.at(index).map_or("", |cell| &cell.text);
            name.eq_ignore_ascii_case(cell.trim_start_matches('\u{feff}'))
        };
        self.len() > 1 && self.names.iter().enumerate().all(same)
    }

    pub fn has_state(&self) -> bool {
        self.find(Column::Status).or(self.find(Column::Done)).is_some()
    }

    /// If no column is named as the status, looks for it among these cells and their columns.
    pub fn find_status<'a>(&mut self, cells: impl Iterator<Item = (usize, &'a str)>) {
        if self.find(Column::Status).is_some() {
            return;
        }
        let mut signs = vec![Signs::default(); self.len()];
        for (index, cell) in
            cells.filter(|&(index, _)| self.roles.get(index) == Some(&Column::Other))
        {
            signs[index].add(cell);
        }
        let columns = signs.into_iter().enumerate().map(|(at, signs)| (at, self.name(at), signs));
        if let Some((index, role)) = status_among(columns) {
            self.assign(index, role);
        }
    }
}
