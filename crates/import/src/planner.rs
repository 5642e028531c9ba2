//! Builds one plan from the files of an import.

use lists::Plan;

use crate::formats::crewlist;
use crate::limits::{MAX_LINKS, MAX_ROWS};
use crate::row::Rows;
use crate::settle::settle;
use crate::sheet::workbook::{self, Room};
use crate::state::{Skip, State};
use crate::text::Text;
use crate::{Format, Unreadable, detect, words};

pub(crate) struct Planner {
    pub plan: Plan,
    given: Option<Format>,
    /// The formats that gave rows, and the last that was read.
    formats: Vec<Format>,
    last: Format,
    is_in_workbook: bool,
    needs: usize,
    room: Room,
}

impl Planner {
    pub fn new(given: Option<Format>) -> Self {
        Self {
            plan: Plan::default(),
            given,
            formats: Vec::new(),
            last: Format::Markdown,
            is_in_workbook: false,
            needs: 0,
            room: Room::default(),
        }
    }

    /// A file's rows, to [`add`](Self::add). Our own JSON has none: it becomes the whole plan.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Vec<(Format, Rows)>, Unreadable> {
        let mixed = || {
            Unreadable::new(
                "an exported project can't be mixed with other files",
                "Import it on its own.",
            )
        };
        if self.plan.backup.is_some() {
            return Err(mixed());
        }
        self.is_in_workbook = workbook::is_one(bytes);
        if self.is_in_workbook {
            return self.read_workbook(bytes);
        }
        let Text { content, warning } = Text::of(bytes)?;
        let is_backup = match self.given {
            None | Some(Format::Json) => crewlist::is_one(&content),
            Some(given) => given == Format::Crewlist,
        };
        if !is_backup {
            self.plan.warnings.extend(warning);
            return Ok(vec![detect::read(&content, self.given)?]);
        }
        if !self.plan.items.is_empty() {
            return Err(mixed());
        }
        (self.plan, self.formats) = (crewlist::read(&content)?, vec![Format::Crewlist]);
        Ok(Vec::new())
    }

    /// Sheets of one format are one list, so that they may link to each other.
    fn read_workbook(&mut self, bytes: &[u8]) -> Result<Vec<(Format, Rows)>, Unreadable> {
        let workbook = workbook::read(bytes, &mut self.room)?;
        self.plan.warnings.extend(workbook.warnings);
        let mut lists: Vec<(Format, Rows)> = Vec::new();
        for (name, sheet) in &workbook.sheets {
            let (format, mut rows) = detect::read_sheet(sheet, self.given)?;
            for row in rows.rows.iter_mut().filter(|_| workbook.sheets.len() > 1) {
                row.place_under(Some(name));
                if row.state == State::Open && !row.has_status {
                    row.state = words::state_of_place(name).unwrap_or_default();
                }
            }
            match lists.iter_mut().find(|(own, _)| *own == format) {
                Some((_, list)) => list.append(rows)?,
                None => lists.push((format, rows)),
            }
        }
        Ok(lists)
    }

    pub fn add(&mut self, format: Format, rows: Rows) -> Result<(), Unreadable> {
        // A row is settled as CSV either way, so that it is the same row in both kinds of file.
        self.last =
            if self.is_in_workbook && format == Format::Csv { Format::Xlsx } else { format };
        if !rows.rows.is_empty() && !self.formats.contains(&self.last) {
            self.formats.push(self.last);
        }
        let before = self.plan.items.len();
        settle(rows, format, &mut self.plan);
        self.needs += self.plan.items[before..].iter().map(|item| item.needs.len()).sum::<usize>();
        if self.plan.items.len() > MAX_ROWS {
            return Err(Unreadable::past_limit("100,000 items"));
        }
        if self.needs > MAX_LINKS {
            return Err(Unreadable::past_limit("1,000,000 dependencies"));
        }
        Ok(())
    }

    /// A file whose rows were all skipped has been understood; one without any has not.
    pub fn finish(self) -> Result<Plan, Unreadable> {
        let Self { plan, formats, last, .. } = self;
        let is_understood = |reason: &str| reason != Skip::Untitled.reason();
        if plan.items.is_empty()
            && plan.backup.is_none()
            && !plan.skipped.iter().any(|skipped| is_understood(&skipped.reason))
        {
            let cause = format!(
                "no items were found. It was read as {last}, looking for {}",
                last.looks_for()
            );
            return Err(Unreadable::new(
                cause,
                "Check that it is the right file, or name its format.",
            ));
        }
        let formats = if formats.is_empty() { vec![last] } else { formats };
        let formats: Vec<&str> = formats.iter().map(|format| format.name()).collect();
        Ok(Plan { format: formats.join(", "), ..plan })
    }
}
