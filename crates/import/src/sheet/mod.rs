//! CSV as spreadsheets and trackers save it: any delimiter, and anything above the header.

mod columns;
mod names;
mod quotes;

use csv::{ReaderBuilder, StringRecord};
use lists::text::excerpt;

pub(crate) use self::columns::{Column, Columns};
pub(crate) use self::names::JIRA_KEYS;
use crate::Unreadable;
use crate::limits::MAX_COLUMNS;
use crate::markdown::line::bullet_of;
use crate::row::{Row, Rows, Skip, State, counted};
use crate::words::squeezed;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many lines may stand above the header.
const PREAMBLE: usize = 30;

pub(crate) struct Sheet<'a> {
    /// The text below the header.
    body: &'a str,
    header_line: usize,
    delimiter: u8,
    pub columns: Columns,
}

/// One row of a sheet.
pub(crate) struct Cells<'a> {
    columns: &'a Columns,
    record: &'a StringRecord,
}

impl<'a> Sheet<'a> {
    /// Finds the line that reads best as a header with a title-like column.
    pub fn find(text: &'a str) -> Option<Self> {
        let mut best: Option<Self> = None;
        let mut offset = 0;
        for (index, line) in text.split_inclusive('\n').take(PREAMBLE).enumerate() {
            offset += line.len();
            let start = line.trim_start();
            if ["```", "|", "## "].iter().any(|mark| start.starts_with(mark))
                || bullet_of(start).is_some()
            {
                break;
            }
            for delimiter in DELIMITERS {
                let columns = Columns::new(split(line, delimiter).into_iter());
                let sheet =
                    Self { body: &text[offset..], header_line: index + 1, delimiter, columns };
                if sheet.is_plausible(line)
                    && best.as_ref().is_none_or(|best| sheet.columns.known() > best.columns.known())
                {
                    best = Some(sheet);
                }
            }
            // A label above the header, such as "Project,Apollo", has fewer known names than it.
            // And below a header without a title, a row of the type "Task" must not pass for one.
            if best.as_ref().is_some_and(|best| best.columns.known() > 2) || is_surely_header(line)
            {
                break;
            }
        }
        best
    }

    /// Whether `header` heads a sheet, and is not a sentence that names a title and a status.
    fn is_plausible(&self, header: &str) -> bool {
        let mut below = self.body.lines().filter(|line| !line.trim().is_empty()).take(20);
        let (width, known) = (self.columns.len(), self.columns.known());
        if self.columns.find(Column::Title).is_none() {
            return false;
        }
        if width == 1 {
            // "Tasks" over plain lines is a sheet of one column; over bullets it is Markdown.
            let is_markdown = |line: &str| {
                line.starts_with(['#', '=', '-', '|']) || bullet_of(line.trim()).is_some()
            };
            return self.header_line == 1
                && !header.starts_with(['#', '*', '_'])
                && !header.trim_end().ends_with(':')
                && !below.any(is_markdown);
        }
        let Some(first) = below.next() else { return known > 1 };
        let cells = split(first, self.delimiter).len();
        let is_spaced = header.contains(&format!("{} ", char::from(self.delimiter)));
        match self.delimiter {
            b'|' if first.contains("--") => false,
            _ if known == width || (known > 1 && !is_spaced) => true,
            _ if is_spaced => (cells == width || known > 4) && bullet_of(first.trim()).is_none(),
            _ => cells > 1 || first.starts_with('"'),
        }
    }

    /// Whether a row is a spreadsheet's sum: the word "Total", and otherwise only numbers.
    fn is_total(&self, record: &StringRecord) -> bool {
        let mut words = record.iter().filter(|cell| cell.contains(char::is_alphabetic));
        let is_total =
            |cell| matches!(squeezed(cell).as_str(), "total" | "totals" | "grandtotal" | "summe");
        self.columns.len() > 1 && words.next().is_some_and(is_total) && words.next().is_none()
    }

    /// Reads every row that has anything in it. `read` adds what it makes of the row to the rows.
    pub fn read(
        &self,
        mut read: impl FnMut(&Cells<'_>, &mut Rows) -> Result<(), Unreadable>,
    ) -> Result<Rows, Unreadable> {
        if self.columns.len() > MAX_COLUMNS {
            return Err(Unreadable::past_limit("5,000 columns").at(self.header_line));
        }
        let body = quotes::checked(self.body, self.delimiter, self.header_line + 1)?;
        let mut reader = reader(&body, self.delimiter);
        let (mut rows, mut record) = (Rows::default(), StringRecord::new());
        let mut overlong = Vec::new();
        let broken =
            |error: csv::Error| Unreadable::new(error.to_string(), "Export the sheet again.");
        while reader.read_record(&mut record).map_err(broken)? {
            if record.iter().all(|cell| cell.trim().is_empty())
                || self.columns.is_repeated_in(&record)
            {
                continue;
            }
            if self.is_total(&record) {
                rows.push(Row { state: State::Skipped(Skip::NotATask), ..Row::default() })?;
                continue;
            }
            let before = rows.rows.len();
            read(&Cells { columns: &self.columns, record: &record }, &mut rows)?;
            let extra: Vec<&str> = record
                .iter()
                .skip(self.columns.len())
                .filter(|cell| !cell.trim().is_empty())
                .collect();
            if let Some(row) = rows.rows.get_mut(before).filter(|_| !extra.is_empty()) {
                row.describe(&format!("Cells past the last column: {}", extra.join(", ")));
                overlong.push(
                    self.header_line
                        + record.position().map_or(1, |position| position.line() as usize),
                );
            }
        }
        if let Some(line) = overlong.first() {
            let count = counted(overlong.len(), "row");
            rows.warn(format!("Found {count} with more cells than the header, the first at line {line}. The extra cells were kept in a note."));
        }
        Ok(rows)
    }
}

/// Whether the text is laid out as a sheet, whatever its columns are called.
pub(crate) fn is_tabular(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).take(5).collect();
    let is_prose = |line: &&str| {
        line.starts_with('#') || bullet_of(line.trim()).is_some() || line.starts_with('\t')
    };
    let splits_evenly = |delimiter: u8| {
        let width = split(lines[0], delimiter).len();
        let is_punctuation =
            delimiter != b'\t' && lines[0].contains(&format!("{} ", char::from(delimiter)));
        width > 1
            && !is_punctuation
            && lines.iter().all(|line| split(line, delimiter).len() == width)
    };
    let is_even =
        || !lines.iter().any(is_prose) && [b',', b';', b'\t'].into_iter().any(splits_evenly);
    lines.len() > 1 && (is_surely_header(lines[0]) || is_even())
}

fn is_surely_header(line: &str) -> bool {
    let known = |delimiter| Columns::new(split(line, delimiter).into_iter()).known();
    [b',', b';', b'\t'].into_iter().any(|delimiter| known(delimiter) > 4)
}

pub(crate) fn no_header(text: &str) -> Unreadable {
    let (index, first) =
        text.lines().enumerate().find(|(_, line)| !line.trim().is_empty()).unwrap_or_default();
    let cause =
        format!("no column is named like a title, and the first row is {:?}", excerpt(first));
    Unreadable::new(
        cause,
        "Put a header above the rows that calls one column Title, Task, Name or Summary.",
    )
    .at(index + 1)
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// The cells of one line, and no more than tells that it is too wide.
fn split(line: &str, delimiter: u8) -> Vec<String> {
    let line = &line[..line.floor_char_boundary(MAX_COLUMNS * 64)];
    let record = reader(line, delimiter).records().next().and_then(Result::ok).unwrap_or_default();
    record
        .iter()
        .take(MAX_COLUMNS + 1)
        .map(|cell| cell.trim().trim_matches('"').to_owned())
        .collect()
}

impl Cells<'_> {
    fn at(&self, index: usize) -> &str {
        let cell = self.record.get(index).unwrap_or_default().trim();
        // Exports, ours too, put an apostrophe before what a spreadsheet would take for a formula.
        cell.strip_prefix('\'').filter(|rest| crate::export::is_formula(rest)).unwrap_or(cell)
    }

    /// The filled cells of the columns with this role.
    pub fn all(&self, role: Column) -> impl Iterator<Item = &str> {
        let present = self.columns.all(role).take_while(|&index| index < self.record.len());
        present.map(|index| self.at(index)).filter(|cell| !cell.is_empty())
    }

    pub fn get(&self, role: Column) -> &str {
        self.all(role).next().unwrap_or_default()
    }

    /// The filled cells of the columns with this name, which must be [`squeezed`].
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.columns.named(name).iter().map(|&index| self.at(index)).filter(|cell| !cell.is_empty())
    }

    pub fn named(&self, name: &str) -> &str {
        self.all_named(name).next().unwrap_or_default()
    }

    /// Which of the title columns holds the title, counted from 0.
    pub fn level(&self) -> usize {
        self.columns.all(Column::Title).position(|index| !self.at(index).is_empty()).unwrap_or(0)
    }

    /// The filled cells of the columns that we don't know, each with its column's name.
    pub fn others(&self) -> impl Iterator<Item = (&str, &str)> {
        let present =
            self.columns.all(Column::Other).take_while(|&index| index < self.record.len());
        let cells = present.map(|index| (self.columns.name(index), self.at(index)));
        cells.filter(|(_, cell)| !cell.is_empty())
    }

    /// A row from the columns that `wanted` accepts.
    pub fn row(&self, wanted: impl Fn(Column) -> bool) -> Row {
        let mut row = Row::titled(self.get(Column::Title));
        let present = 0..self.record.len().min(self.columns.len());
        self.columns.fill(
            &mut row,
            present
                .filter(|&index| wanted(self.columns.role(index)))
                .map(|index| (index, self.at(index))),
        );
        row
    }
}
