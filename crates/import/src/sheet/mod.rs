//! Rows under a header, from CSV or from a workbook.

mod columns;
pub(crate) mod delimited;
mod filling;
mod names;
mod quotes;
mod status;
pub(crate) mod workbook;

use lists::text::excerpt;

pub(crate) use self::columns::{Column, Columns};
pub(crate) use self::filling::Filling;
pub(crate) use self::names::{JIRA_KEYS, title_rank};
pub(crate) use self::status::{Signs, status_among};
use crate::Unreadable;
use crate::left_out::{runs, span};
use crate::plural::counted;
use crate::row::{Row, Rows};
use crate::state::{Skip, State};
use crate::words::squeezed;

/// How many lines may stand above the header.
const PREAMBLE: usize = 30;

pub(crate) struct Sheet {
    pub columns: Columns,
    /// The lines above the header that have anything on them.
    preamble: Vec<usize>,
    records: Vec<Record>,
}

/// A row of a sheet, as it was saved.
#[derive(Default)]
struct Record {
    line: usize,
    /// Only the filled ones, in order.
    cells: Vec<Cell>,
    /// How many more cells than the header it had.
    surplus: usize,
    /// Whether those were put together again.
    is_mended: bool,
}

pub(crate) struct Cell {
    column: usize,
    text: String,
    /// In a workbook: the address that it leads to, and whether it is struck through.
    link: Option<String>,
    is_struck: bool,
    is_read: std::cell::Cell<bool>,
}

impl Cell {
    fn new(column: usize, text: &str) -> Option<Self> {
        let text = crate::row::filled(text)?;
        Some(Self { column, text, link: None, is_struck: false, is_read: false.into() })
    }

    /// Its text, for a row.
    pub fn read(&self) -> &str {
        self.is_read.set(true);
        &self.text
    }
}

impl Record {
    fn new(line: usize, cells: impl Iterator<Item = (usize, String)>) -> Self {
        let cells = cells.filter_map(|(column, text)| Cell::new(column, &text)).collect();
        Self { line, cells, ..Self::default() }
    }

    fn at(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }

    /// Whether it is a spreadsheet's sum: the word "Total", and otherwise only numbers.
    fn is_total(&self) -> bool {
        let mut words = self.cells.iter().filter(|cell| cell.text.contains(char::is_alphabetic));
        let is_total = |cell: &Cell| {
            matches!(squeezed(&cell.text).as_str(), "total" | "totals" | "grandtotal" | "summe")
        };
        words.next().is_some_and(is_total) && words.next().is_none()
    }
}

impl Sheet {
    fn new(mut columns: Columns, preamble: Vec<usize>, mut records: Vec<Record>) -> Self {
        records.retain(|record| !columns.is_repeated_in(record));
        let cells = records.iter().flat_map(|record| &record.cells);
        columns.find_status(cells.map(|cell| (cell.column, cell.text.as_str())));
        Self { columns, preamble, records }
    }

    /// Gives `read` each row, which adds what it makes of it to the rows. The cells that it leaves
    /// unread are counted.
    pub fn read(
        &self,
        mut read: impl FnMut(&Cells<'_>, &mut Rows) -> Result<(), Unreadable>,
    ) -> Result<Rows, Unreadable> {
        let mut rows = Rows::default();
        self.preamble.iter().for_each(|&line| rows.left_out.line("above the header", line));
        for record in &self.records {
            if self.columns.len() > 1 && record.is_total() {
                rows.push(Row { state: State::Skipped(Skip::NotATask), ..Row::default() })?;
                continue;
            }
            let before = rows.rows.len();
            let cells = Cells { columns: &self.columns, record };
            read(&cells, &mut rows)?;
            if let Some(row) = rows.rows.get_mut(before) {
                cells.add_what_has_no_column(row);
                if matches!(row.state, State::Skipped(_)) {
                    continue;
                }
            }
            for cell in record.cells.iter().filter(|cell| !cell.is_read.get()) {
                let name = Some(self.columns.name(cell.column)).filter(|name| !name.is_empty());
                rows.left_out.named("cell", name.unwrap_or("no header"));
            }
        }
        rows.warnings.extend(self.overlong());
        Ok(rows)
    }

    fn overlong(&self) -> Option<String> {
        let overlong: Vec<_> = self.records.iter().filter(|record| record.surplus > 0).collect();
        let first = Cells { columns: &self.columns, record: overlong.first()? };
        let lines = runs(overlong.iter().map(|record| record.line..record.line + 1).collect());
        Some(format!(
            "Found {} with more cells than the header, such as {:?}. Check what came in: a cell \
             with a comma in it needs quotes. See {} {}.",
            counted(overlong.len(), "row"),
            excerpt(first.get(Column::Title)),
            if overlong.len() == 1 { "line" } else { "lines" },
            lines.iter().map(span).collect::<Vec<_>>().join(", "),
        ))
    }
}

/// One row of a sheet. Each cell that it gives counts as being in an item.
pub(crate) struct Cells<'a> {
    columns: &'a Columns,
    record: &'a Record,
}

impl Cells<'_> {
    fn with_role(&self, role: Column) -> impl Iterator<Item = &Cell> {
        let cells = self.record.cells.iter().take_while(|cell| cell.column < self.columns.len());
        cells.filter(move |cell| self.columns.role(cell.column) == role)
    }

    fn with_name(&self, name: &str) -> impl DoubleEndedIterator<Item = &Cell> + use<'_> {
        self.columns.named(name).iter().filter_map(|&column| self.record.at(column))
    }

    /// The filled cells of the columns with this role.
    pub fn all(&self, role: Column) -> impl Iterator<Item = &str> {
        self.with_role(role).map(Cell::read)
    }

    pub fn get(&self, role: Column) -> &str {
        self.all(role).next().unwrap_or_default()
    }

    /// The filled cells of the columns with this name, which must be [`squeezed`].
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.with_name(name).map(Cell::read)
    }

    pub fn named(&self, name: &str) -> &str {
        self.all_named(name).next().unwrap_or_default()
    }

    /// A cell that helps to read others, and is not kept itself.
    pub fn peek(&self, name: &str) -> Option<&str> {
        self.with_name(name).next().map(|cell| cell.text.as_str())
    }

    /// What `parse` makes of a cell, which stays unread if that is nothing.
    pub fn named_if<T>(&self, name: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let cell = self.with_name(name).next()?;
        parse(&cell.text).inspect(|_| cell.is_read.set(true))
    }

    pub fn last_named(&self, name: &str) -> &str {
        self.with_name(name).next_back().map_or("", Cell::read)
    }

    /// Which of the title columns holds the title, counted from 0.
    pub fn level(&self) -> usize {
        self.columns.all(Column::Title).position(|at| self.record.at(at).is_some()).unwrap_or(0)
    }

    /// The filled cells of the columns that we don't know, each with its column's name.
    pub fn others(&self) -> impl Iterator<Item = (&str, &Cell)> {
        self.with_role(Column::Other).map(|cell| (self.columns.name(cell.column), cell))
    }

    /// A row from the title, and from the unread cells of the columns that `wanted` accepts.
    pub fn row(&self, wanted: impl Fn(Column) -> bool) -> Row {
        let mut row = Row::titled(self.get(Column::Title));
        let mut filling = Filling::of(&mut row);
        for cell in self.record.cells.iter().take_while(|cell| cell.column < self.columns.len()) {
            let role = self.columns.role(cell.column);
            if wanted(role) && !cell.is_read.get() {
                filling.put(role, self.columns.name(cell.column), cell.read());
            }
        }
        filling.finish();
        row
    }

    /// Adds cells past the last column, links, and a line through the title.
    fn add_what_has_no_column(&self, row: &mut Row) {
        let extra = self.record.cells.iter().filter(|cell| cell.column >= self.columns.len());
        let extra: Vec<&str> = extra.map(Cell::read).collect();
        if !extra.is_empty() {
            row.describe(&format!("Cells past the last column: {}", extra.join(", ")));
        }
        let links = self.record.cells.iter().filter_map(|cell| cell.link.as_ref());
        links.for_each(|link| row.field("link", link));
        if row.state == State::Open && self.with_role(Column::Title).any(|cell| cell.is_struck) {
            match row.has_status {
                true => row.field("status", "struck through"),
                false => row.state = State::Done,
            }
        }
    }
}
