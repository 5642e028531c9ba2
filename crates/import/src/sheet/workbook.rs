//! An Excel workbook's sheets.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

use calamine::{
    DataRef, Dimensions, Reader, SheetType, SheetVisible, Style, Xlsx, XlsxFormulaMetadata,
};
use lists::text::{excerpt, one_line};
use regex::Regex;
use zip::ZipArchive;

use super::{Cell, Column, Columns, PREAMBLE, Record, Sheet};
use crate::Unreadable;
use crate::limits::{MAX_COLUMNS, MAX_UNPACKED_BYTES, MAX_VALUES};
use crate::plural::counted;

/// A workbook's sheets of tasks, each with its name, and a warning for all else in it.
#[derive(Default)]
pub(crate) struct Workbook {
    pub sheets: Vec<(String, Sheet)>,
    pub warnings: Vec<String>,
}

/// What the workbooks of one import may still unpack to. A few bytes can stand for many, in the
/// archive and again in cells that share a text.
pub(crate) struct Room {
    bytes: usize,
    cells: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self { bytes: MAX_UNPACKED_BYTES, cells: MAX_VALUES }
    }
}

impl Room {
    fn take(&mut self, bytes: usize, cells: usize) -> Result<(), Unreadable> {
        let past = |limit| move || Unreadable::past_limit(limit);
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(past("100 MB when unpacked"))?;
        self.cells = self.cells.checked_sub(cells).ok_or_else(past("2,000,000 cells"))?;
        Ok(())
    }
}

/// The filled cells of a sheet, by row and column.
type Grid = BTreeMap<(u32, u32), Cell>;
type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(crate) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

fn broken(error: impl ToString) -> Unreadable {
    Unreadable::new(
        format!("it is a zip archive, but no Excel workbook ({})", excerpt(&error.to_string())),
        "Save the sheet as .xlsx or CSV, or unpack the archive.",
    )
}

pub(crate) fn read(bytes: &[u8], room: &mut Room) -> Result<Workbook, Unreadable> {
    let mut workbook = Workbook::default();
    let largest = measure(bytes, room, &mut workbook.warnings)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(broken)?;
    let tabs = book.sheets_metadata().to_vec();
    // Every sheet could name the same large part.
    room.take(largest.saturating_mul(tabs.len()) / 50, 0)?;
    let mut found = Vec::new();
    for tab in tabs.into_iter().filter(|tab| tab.typ == SheetType::WorkSheet) {
        let mut grid = grid(&mut book, &tab.name, room)?;
        let unsaved = read_formulas(&mut book, &tab.name, &mut grid, room)?;
        if unsaved > 0 {
            let (name, formulas) = (excerpt(&tab.name), counted(unsaved, "formula"));
            workbook.warnings.push(format!(
                "Left out {formulas} without a saved result, in the sheet {name:?}. To keep them, \
                 open the file in a spreadsheet program and save it."
            ));
        }
        let cells = grid.len();
        let sheet = match tab.visible {
            SheetVisible::Visible => sheet(grid).ok_or("no column is named like a title"),
            _ => Err("it is hidden"),
        };
        found.extend((cells > 0).then_some((tab.name, cells, sheet)));
    }
    let has_tasks = found.iter().any(|(.., sheet)| sheet.as_ref().is_ok_and(is_surely_tasks));
    for (name, cells, sheet) in found {
        let why = match sheet {
            Ok(sheet) if is_surely_tasks(&sheet) || !has_tasks => {
                workbook.sheets.push((name, sheet));
                continue;
            }
            Ok(_) => "it lists names, and nothing in it says that they are tasks",
            Err(why) => why,
        };
        let (name, cells) = (excerpt(&name), counted(cells, "cell"));
        workbook.warnings.push(format!("Left out the sheet {name:?} ({cells}): {why}."));
    }
    if workbook.sheets.is_empty() {
        return Err(Unreadable::new(
            "no visible sheet has a column that is named like a title",
            "Put a header above the rows that calls one column Title, Task, Name or Summary.",
        ));
    }
    Ok(workbook)
}

/// Unpacks every part, since the sizes that an archive states may be false. Gives the largest.
fn measure(bytes: &[u8], room: &mut Room, warnings: &mut Vec<String>) -> Result<usize, Unreadable> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let (mut largest, mut has_comments) = (0, false);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(broken)?;
        has_comments |= part.name_raw().starts_with(b"xl/comments");
        let stated = usize::try_from(part.size()).unwrap_or(usize::MAX);
        room.take(stated, 0)?;
        let size = io::copy(&mut part.take(stated as u64 + 1), &mut io::sink()).map_err(broken)?;
        if size > stated as u64 {
            return Err(broken("a part is larger than it says"));
        }
        largest = largest.max(stated);
    }
    if has_comments {
        warnings.push("Left out the comments on cells. To keep them, put them in a column.".into());
    }
    Ok(largest)
}

fn grid(book: &mut Book<'_>, name: &str, room: &mut Room) -> Result<Grid, Unreadable> {
    let mut grid = Grid::new();
    let mut reader = book.worksheet_cells_reader(name).map_err(broken)?;
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(broken)? {
        let (at, style) = (cell.get_position(), reader.styles().get(style));
        let Some(mut filled) = Cell::new(at.1 as usize, &shown(cell.get_value(), style)) else {
            continue;
        };
        if filled.column >= MAX_COLUMNS {
            return Err(Unreadable::past_limit("5,000 columns").at(at.0 as usize + 1));
        }
        room.take(filled.text.len(), 1)?;
        filled.is_struck = style.and_then(|it| it.font.as_ref()).is_some_and(|it| it.strikethrough);
        grid.insert(at, filled);
    }
    drop(reader);
    for link in book.hyperlinks_by_sheet_name(name).map_err(broken)? {
        if let Some(cell) = grid.get_mut(&link.range.start) {
            room.take(link.target.as_ref().map_or(0, String::len), 0)?;
            cell.link = link.target.filter(|to| *to != cell.text && !to.starts_with("mailto:"));
        }
    }
    for merged in book.merge_cells_by_sheet_name(name).map_err(broken)? {
        fill_down(&mut grid, merged, room)?;
    }
    Ok(grid)
}

/// Takes in the links that formulas spell out, and counts the other formulas that have no result.
fn read_formulas(
    book: &mut Book<'_>,
    name: &str,
    grid: &mut Grid,
    room: &mut Room,
) -> Result<usize, Unreadable> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?i:HYPERLINK)\("([^"]+)"(?:,\s*"([^"]+)"\)$|[,)])"#).expect("a pattern")
    });
    let (mut reader, mut unsaved) = (book.worksheet_cells_reader(name).map_err(broken)?, 0);
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(broken)? {
        let link = match &cell.formula {
            Some(XlsxFormulaMetadata::Normal { formula }) => LINK.captures(formula),
            Some(_) => None,
            None => continue,
        };
        let column = cell.pos.1 as usize;
        if let Some(link) = link.filter(|_| column < MAX_COLUMNS) {
            room.take(link[0].len(), 1)?;
            let text = link.get(2).map_or(&link[1], |text| text.as_str());
            if let Some(mut filled) = grid.remove(&cell.pos).or_else(|| Cell::new(column, text)) {
                filled.link = Some(link[1].to_owned()).filter(|to| *to != filled.text);
                grid.insert(cell.pos, filled);
            }
        } else if cell.value == DataRef::Empty {
            unsaved += 1;
        }
    }
    Ok(unsaved)
}

/// A cell that spans rows, such as a phase or a status, is each of those rows'.
fn fill_down(grid: &mut Grid, merged: Dimensions, room: &mut Room) -> Result<(), Unreadable> {
    let (top, column) = merged.start;
    let Some(text) = grid.get(&merged.start).map(|cell| cell.text.clone()) else { return Ok(()) };
    for row in (top..=merged.end.0).skip(1) {
        room.take(text.len(), 1)?;
        if grid.range((row, 0)..=(row, u32::MAX)).next().is_some() {
            grid.extend(Cell::new(column as usize, &text).map(|cell| ((row, column), cell)));
        }
    }
    Ok(())
}

/// A cell's value as text. A formula gives its last result, and is never computed.
fn shown(value: &DataRef<'_>, style: Option<&Style>) -> String {
    let format = style.and_then(|style| style.number_format.as_ref());
    let is_percent = format.is_some_and(|format| format.format_code.contains('%'));
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(whole) => shown(&DataRef::Float(*whole as f64), style),
        DataRef::Float(share) if is_percent => format!("{}%", (share * 1e4).round() / 100.0),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => text.replace("\r\n", "\n"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.replace("\r\n", "\n")
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let minutes = (time.as_f64() * 24.0 * 60.0).round() as i64;
            format!("{}:{:02}", minutes / 60, minutes % 60)
        }
        // Past the year 9999 it is no date, whatever its format.
        DataRef::DateTime(time) if time.as_f64() >= 2_958_466.0 => time.as_f64().to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
    }
}

/// The rows under the one that reads best as a header.
fn sheet(grid: Grid) -> Option<Sheet> {
    let mut records: Vec<Record> = Vec::new();
    for ((row, _), cell) in grid {
        let line = row as usize + 1;
        match records.last_mut().filter(|record| record.line == line) {
            Some(record) => record.cells.push(cell),
            None => records.push(Record { line, cells: vec![cell], ..Record::default() }),
        }
    }
    let width = records.iter().filter_map(|record| Some(record.cells.last()?.column + 1)).max()?;
    let mut best: Option<(usize, Columns)> = None;
    for (index, record) in records.iter().enumerate().take(PREAMBLE) {
        let name = |at| record.at(at).map_or_else(String::new, |cell| one_line(&cell.text));
        let columns = Columns::new((0..width).map(name));
        // "Tasks" alone above a wider table is that table's title.
        let worth = |columns: &Columns, at: usize| (columns.known(), records[at].cells.len() > 1);
        let is_better =
            best.as_ref().is_none_or(|(at, it)| worth(&columns, index) > worth(it, *at));
        let is_last = columns.known() > 4;
        if columns.find(Column::Title).is_some() && is_better {
            best = Some((index, columns));
        }
        if is_last || best.as_ref().is_some_and(|(_, best)| best.known() > 2) {
            break;
        }
    }
    let (header, columns) = best?;
    let rows = records.split_off(header + 1);
    Some(Sheet::new(columns, records[..header].iter().map(|record| record.line).collect(), rows))
}

/// A sheet of people or of choices for a menu has a "Name" column too.
fn is_surely_tasks(sheet: &Sheet) -> bool {
    let columns = &sheet.columns;
    let is_named = columns.all(Column::Title).all(|title| columns.named("name").contains(&title));
    !is_named || columns.has_state() || columns.known() > 2
}
