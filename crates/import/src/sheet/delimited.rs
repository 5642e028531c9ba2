//! CSV as spreadsheets and trackers save it: any delimiter, and anything above the header.

use csv::{ReaderBuilder, StringRecord};
use lists::text::excerpt;

use super::{Column, Columns, PREAMBLE, Record, Sheet, quotes};
use crate::Unreadable;
use crate::bullets::bullet_of;
use crate::limits::{MAX_COLUMNS, MAX_ROWS, MAX_VALUES};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// The sheet in the text, if it has a header with a title-like column.
pub(crate) fn sheet(text: &str) -> Result<Option<Sheet>, Unreadable> {
    Header::find(text).map(Header::sheet).transpose()
}

struct Header<'a> {
    above: &'a str,
    body: &'a str,
    header_line: usize,
    delimiter: u8,
    columns: Columns,
}

impl<'a> Header<'a> {
    /// Finds the line that reads best as a header with a title-like column.
    fn find(text: &'a str) -> Option<Self> {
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
                let found = Self {
                    above: &text[..offset - line.len()],
                    body: &text[offset..],
                    header_line: index + 1,
                    delimiter,
                    columns,
                };
                if found.is_plausible(line)
                    && best.as_ref().is_none_or(|best| found.columns.known() > best.columns.known())
                {
                    best = Some(found);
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

    fn sheet(self) -> Result<Sheet, Unreadable> {
        let width = self.columns.len();
        if width > MAX_COLUMNS {
            return Err(Unreadable::past_limit("5,000 columns").at(self.header_line));
        }
        let body = quotes::checked(self.body, self.delimiter, self.header_line + 1)?;
        let mut reader = reader(&body, self.delimiter);
        let (mut records, mut cells, mut filled) = (Vec::new(), StringRecord::new(), 0);
        let broken =
            |error: csv::Error| Unreadable::new(error.to_string(), "Export the sheet again.");
        while reader.read_record(&mut cells).map_err(broken)? {
            // The reader gives the place where the last row ended, which is above any empty lines.
            let (line, byte) = cells.position().map_or((1, 0), |at| (at.line(), at.byte()));
            let empty = body[byte as usize..].bytes().take_while(|&byte| byte == b'\n').count();
            let line = self.header_line + line as usize + empty;
            let mended = self.mended(&cells);
            let is_mended = mended.len() < cells.len();
            let mut record =
                Record { is_mended, ..Record::new(line, mended.into_iter().enumerate()) };
            record.surplus = cells.len().saturating_sub(width);
            filled += record.cells.len();
            records.extend((!record.cells.is_empty()).then_some(record));
            if filled > MAX_VALUES || records.len() > 2 * MAX_ROWS {
                let limit = if filled > MAX_VALUES { "2,000,000 cells" } else { "100,000 items" };
                return Err(Unreadable::past_limit(limit).at(line));
            }
        }
        // Some programs end every row with a delimiter.
        if records.len() > 1 && records.iter().all(|it| it.surplus == 1 && it.at(width).is_none()) {
            records.iter_mut().for_each(|record| record.surplus = usize::from(record.is_mended));
        }
        let is_said =
            |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("sep=");
        let above = (1..).zip(self.above.lines()).filter(|(_, line)| is_said(line));
        Ok(Sheet::new(self.columns, above.map(|(line, _)| line).collect(), records))
    }

    /// A row's cells. If it has as many too many as start with a space, those delimiters were the
    /// punctuation of a sentence that lacks its quotes.
    fn mended(&self, record: &StringRecord) -> Vec<String> {
        let goes_on = |cell: &str| cell.starts_with(' ') && !cell.trim().is_empty();
        let surplus = record.len().saturating_sub(self.columns.len());
        let mends =
            surplus > 0 && record.iter().skip(1).filter(|it| goes_on(it)).count() == surplus;
        let mut cells: Vec<String> = Vec::with_capacity(record.len());
        for cell in record {
            match cells.last_mut().filter(|_| mends && goes_on(cell)) {
                Some(last) => {
                    last.extend([char::from(self.delimiter)].into_iter().chain(cell.chars()));
                }
                None => cells.push(cell.to_owned()),
            }
        }
        // Exports, ours too, put an apostrophe before what a spreadsheet would take for a formula.
        for cell in &mut cells {
            if cell.trim_start().starts_with('\'') && crate::export::is_formula(cell.trim_start()) {
                *cell = cell.trim_start()[1..].to_owned();
            }
        }
        cells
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
