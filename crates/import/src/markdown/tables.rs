//! Work that is kept in tables.

use std::collections::HashMap;

use super::heading_path::HeadingPath;
use super::inline::{inline, plain};
use super::marks;
use super::outline::{Block, Table};
use crate::Unreadable;
use crate::row::{Row, Rows};
use crate::sheet::{Column, Columns, Filling, title_rank};
use crate::state::State;
use crate::words::{self, squeezed};

/// First columns of tables that sum up work, which other tables may list in detail.
const SUMMARIES: &[&str] = &["epic", "epics", "spec", "phase", "milestone", "release", "version"];

struct Candidate<'a> {
    table: &'a Table,
    columns: Columns,
    title: usize,
    section: Option<String>,
    is_summary: bool,
    state: Option<State>,
    has_status: bool,
}

/// Which tables list work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Take {
    /// Those whose header leaves no doubt, whatever else the file holds.
    Certain,
    /// Also any with a status, a priority, an owner or a due date.
    Likely,
    /// Also those with only a title column, such as a table of deferred work.
    WithTitles,
}

pub(super) struct Tables<'a> {
    candidates: Vec<Candidate<'a>>,
    legend: Legend,
}

impl<'a> Tables<'a> {
    pub fn of(blocks: &'a [Block]) -> Self {
        let mut heading_path = HeadingPath::at_top(blocks);
        let (mut candidates, mut legend) = (Vec::new(), Legend::default());
        for block in blocks {
            heading_path.pass(block);
            let Block::Table(table) = block else { continue };
            if !legend.learn(table) && !heading_path.is_aside() {
                candidates.extend(candidate(table, &heading_path));
            }
        }
        Self { candidates, legend }
    }

    /// A table that sums up work is left out where others list it in detail.
    fn taken(&self, take: Take) -> impl Iterator<Item = &Candidate<'a>> {
        let is_taken = move |table: &&Candidate<'_>| match take {
            Take::Certain => table.is_certain(),
            Take::Likely => table.is_planned(),
            Take::WithTitles => true,
        };
        let has_details = self.candidates.iter().filter(is_taken).any(|table| !table.is_summary);
        self.candidates.iter().filter(is_taken).filter(move |it| !(it.is_summary && has_details))
    }

    pub fn count(&self, take: Take) -> usize {
        self.taken(take).map(|candidate| candidate.table.rows.len()).sum()
    }

    pub fn read(&self, take: Take) -> Result<Rows, Unreadable> {
        let mut rows = Rows::default();
        for candidate in self.taken(take) {
            candidate.table.span.keep();
            let is_filled = |cells: &&Vec<String>| cells.iter().any(|cell| !cell.is_empty());
            for cells in candidate.table.rows.iter().filter(is_filled) {
                rows.push(candidate.row(cells, &self.legend))?;
            }
        }
        Ok(rows)
    }
}

impl Candidate<'_> {
    fn is_planned(&self) -> bool {
        let plans = [Column::Priority, Column::Assignee, Column::Due];
        self.has_status || plans.into_iter().any(|role| self.columns.find(role).is_some())
    }

    /// Whether its titles are under a name such as "Task", too.
    fn is_certain(&self) -> bool {
        let name = squeezed(self.columns.name(self.title));
        let names_work =
            ["task", "todo", "action", "item", "issue", "bug", "story", "title", "work"];
        title_rank(&name).is_some()
            && names_work.iter().any(|word| name.contains(word))
            && self.is_planned()
    }

    fn row(&self, cells: &[String], legend: &Legend) -> Row {
        let title = marks::read(cells.get(self.title).map_or("", String::as_str));
        let mut row = title.row(self.state.filter(|_| !self.has_status));
        let mut filling = Filling::of(&mut row);
        for (index, cell) in cells.iter().enumerate().filter(|&(index, _)| index != self.title) {
            let role = self.columns.role(index);
            filling.put(role, self.columns.name(index), &legend.spell(cell, role));
            if role != Column::Description {
                inline(cell).links.iter().for_each(|link| filling.row.field("link", link));
            }
        }
        filling.finish();
        row.place_under(self.section.as_deref());
        row
    }
}

fn candidate<'a>(table: &'a Table, heading_path: &HeadingPath) -> Option<Candidate<'a>> {
    let mut columns = Columns::new(table.header.iter().map(|name| plain(name)));
    let is_tick = |cell: &String| {
        crate::bullets::box_of(cell).is_some_and(|(_, rest)| rest.is_empty())
            || (words::has_done_mark(cell) && cell.len() < 8)
    };
    let has_ticks = |index: usize| {
        table.rows.iter().take(50).any(|cells| cells.get(index).is_some_and(is_tick))
    };
    let cells = table.rows.iter().flat_map(|cells| cells.iter().enumerate());
    columns.find_status(cells.map(|(index, cell)| (index, cell.trim_matches(['*', '_', '`']))));
    let mut has_status = columns.has_state();
    // Marks count only when no header names a status, and not in a grid of many such columns.
    if !has_status
        && let [index] =
            columns.all(Column::Other).filter(|&index| has_ticks(index)).collect::<Vec<_>>()[..]
    {
        columns.assign(index, Column::Status);
        has_status = true;
    }
    let has_words = |&index: &usize| {
        let mut cells = table.rows.iter().take(50).filter_map(|cells| cells.get(index));
        cells.any(|cell| cell.chars().filter(|c| c.is_alphabetic()).count() > 3)
    };
    let roles = [Column::Other, Column::Section, Column::Description, Column::Id];
    let fallback = || roles.into_iter().flat_map(|role| columns.all(role)).find(has_words);
    let title = columns.find(Column::Title).or_else(|| fallback().filter(|_| has_status))?;
    let name = &table.header[title];
    let is_summary = name == "#" || SUMMARIES.contains(&squeezed(name).as_str());
    let title = settle_title(table, &mut columns, title);
    Some(Candidate {
        table,
        title,
        section: heading_path.section(),
        is_summary,
        state: heading_path.state(),
        has_status,
        columns,
    })
}

/// Under "Task" some tables have the task, with a "Summary" beside it, and some only its number.
fn settle_title(table: &Table, columns: &mut Columns, title: usize) -> usize {
    let cells = |index: usize| table.rows.iter().take(50).filter_map(move |cells| cells.get(index));
    let is_ids = |index| {
        cells(index).all(|cell| !cell.contains(' ') && cell.contains(|c: char| c.is_ascii_digit()))
    };
    let named = ["task", "feature", "item"].iter().find_map(|name| columns.named(name).first());
    let (better, role) = match named.copied() {
        Some(named) if columns.named("summary").contains(&title) && !is_ids(named) => {
            (named, Column::Description)
        }
        _ => match columns.find(Column::Description) {
            Some(description) if is_ids(title) => (description, Column::Id),
            _ => return title,
        },
    };
    columns.assign(title, role);
    columns.assign(better, Column::Title);
    better
}

/// What a file's own tables say that its emoji mean.
#[derive(Default)]
struct Legend(HashMap<String, Vec<String>>);

impl Legend {
    /// Takes in a table if it is a legend: symbols over their meanings, or beside them.
    fn learn(&mut self, table: &Table) -> bool {
        let is_symbol = |cell: &String| !cell.is_ascii() && !cell.contains(char::is_alphanumeric);
        let is_key = |cells: &Vec<String>| cells.first().is_some_and(is_symbol) && cells.len() > 1;
        let explains = |name: &String| {
            matches!(squeezed(name).as_str(), "meaning" | "symbol" | "icon" | "emoji" | "legend")
        };
        let pairs: Vec<(&String, &String)> = match &table.rows[..] {
            [meanings] if table.header.iter().all(is_symbol) => {
                table.header.iter().zip(meanings).collect()
            }
            rows if table.header.iter().any(explains) && table.header.len() <= 3 => rows
                .iter()
                .filter(|cells| is_key(cells))
                .map(|cells| (&cells[0], &cells[1]))
                .collect(),
            _ => return false,
        };
        for (symbol, meaning) in pairs {
            let meanings = self.0.entry(symbol.replace('\u{fe0f}', "")).or_default();
            if meanings.len() < 4 {
                meanings.push(lists::text::shorten(&plain(meaning), 60));
            }
        }
        true
    }

    /// A cell in words. One emoji may mean "test" as a category and "done" as a status.
    fn spell(&self, cell: &str, column: Column) -> String {
        let suits = |meaning: &&String| match column {
            // A tick is done whatever its gloss, which may say "production-ready".
            Column::Status | Column::Done => {
                words::status(meaning).is_some() && !words::has_done_mark(cell)
            }
            Column::Priority => words::priority(meaning).is_some(),
            _ => true,
        };
        match self
            .0
            .get(&cell.replace('\u{fe0f}', ""))
            .and_then(|meanings| meanings.iter().find(suits))
        {
            Some(meaning) => meaning.clone(),
            None if column == Column::Description => cell.replace("<br>", "\n"),
            None if matches!(cell, "-" | "–" | "—") => String::new(),
            None => plain(cell),
        }
    }
}
