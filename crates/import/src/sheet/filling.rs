//! Puts cells in a row, each where its column belongs.

use lists::text::shorten;

use super::Column;
use crate::row::{Link, Row, filled};
use crate::state::{Skip, State};
use crate::words;

/// No cell is dropped: one that has no other place becomes a field under its column's name.
pub(crate) struct Filling<'a> {
    pub row: &'a mut Row,
    has_status: bool,
    /// What a column such as Done or Archived says, which outweighs a status.
    decided: Option<State>,
    /// A status and a Done column that say only "open", by name. They are kept if the other says done.
    plain: [Option<(String, String)>; 2],
}

impl<'a> Filling<'a> {
    pub fn of(row: &'a mut Row) -> Self {
        Self { has_status: row.has_status, row, decided: None, plain: Default::default() }
    }

    pub fn put(&mut self, role: Column, name: &str, cell: &str) {
        let row = &mut *self.row;
        match role {
            _ if matches!(cell, "" | "null" | "NULL" | "[]") => {}
            Column::Id if row.id.is_none() => row.id = filled(cell),
            Column::Id => {
                row.alias = row.alias.take().or_else(|| filled(cell));
                self.keep(name, cell);
            }
            Column::Title | Column::Description => row.describe(cell),
            Column::Comment => row.comment(cell, "", ""),
            Column::Status if !self.has_status => {
                self.has_status = true;
                row.status(cell, words::status(cell).or(Some(row.state)));
                self.plain[0] = words::says_only_open(cell).then(|| ("status".into(), cell.into()));
            }
            Column::Done => self.decide(State::Done, name, cell),
            Column::Cancelled => self.decide(State::Skipped(Skip::Cancelled), name, cell),
            Column::Archived => self.decide(State::Skipped(Skip::Archived), name, cell),
            Column::Deleted => self.decide(State::Skipped(Skip::Deleted), name, cell),
            Column::Priority => row.priority(cell),
            Column::Section if row.section.is_none() => row.section = filled(cell),
            Column::Parent if row.parent.is_none() => row.parent = Some(Link::Name(cell.into())),
            Column::Needs => row.needs.push(Link::Names(cell.to_owned())),
            Column::Blocks => row.blocks.push(Link::Names(cell.to_owned())),
            Column::Labels => row.field("labels", cell),
            Column::Assignee => row.field("assignee", cell),
            Column::Due => row.field("due", cell),
            Column::Link => row.field("link", cell),
            Column::Type => row.field("type", cell),
            Column::Status | Column::Section | Column::Parent => self.keep(name, cell),
            Column::Bookkeeping | Column::Other => self.keep(name, cell),
        }
    }

    /// Takes a cell that says whether the row is in `state`, and keeps one that says more.
    fn decide(&mut self, state: State, name: &str, cell: &str) {
        let said = words::status(cell).filter(|said| matches!(said, State::Skipped(_)));
        if words::is_yes(cell) || said.is_some() {
            // A cancelled row often has a date of completion too.
            let is_skipped = matches!(self.decided, Some(State::Skipped(_)));
            self.decided = if is_skipped { self.decided } else { said.or(Some(state)) };
        }
        if !words::is_yes_or_no(cell) {
            self.keep(name, cell);
        } else if state == State::Done && !words::is_yes(cell) {
            self.plain[1] = Some((name.into(), cell.into()));
        }
    }

    fn keep(&mut self, name: &str, cell: &str) {
        if !name.contains(char::is_alphanumeric) {
            self.row.describe(cell);
        } else if cell.contains('\n') || cell.len() > lists::limits::FIELD_VALUE.most {
            self.row.describe_under(name, cell);
        } else {
            self.row.field(&shorten(name, lists::limits::FIELD_NAME.most), cell);
        }
    }

    pub fn finish(mut self) {
        if !matches!(self.row.state, State::Skipped(_)) {
            self.row.state = self.decided.unwrap_or(self.row.state);
        }
        if self.row.state == State::Done && self.has_status {
            for (name, cell) in std::mem::take(&mut self.plain).into_iter().flatten() {
                self.keep(&name, &cell);
            }
        }
    }
}
