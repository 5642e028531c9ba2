//! Markdown in the shapes that real to-do lists and roadmaps have.

pub(crate) mod boxes;
mod census;
pub(crate) mod headed;
pub(crate) mod heading_path;
pub(crate) mod inline;
pub(crate) mod line;
pub(crate) mod marks;
pub(crate) mod outline;
mod prose;
mod tables;
pub(crate) mod unread;

use std::collections::HashSet;

use self::census::Census;
use self::heading_path::HeadingPath;
use self::outline::{Block, Bullet};
use self::prose::Items;
use self::tables::{Tables, Take};
use crate::row::Rows;
use crate::state::{Skip, State};
use crate::{Unreadable, words};

pub(crate) fn read(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let (census, tables) = (Census::of(blocks), Tables::of(blocks));
    let uses_tables = match tables.count(Take::Likely) {
        _ if census.boxes > 0 || census.has_numbered_tasks() => false,
        0 => census.bullets == 0 && tables.count(Take::WithTitles) > census.leaves_with_sentences,
        // A few rows of status beside a long list are that list's summary.
        rows => rows * 3 >= census.bullets,
    };
    if uses_tables {
        let mut rows = tables.read(Take::WithTitles)?;
        rows.append(prose::bullets(blocks, HeadingPath::names_work)?)?;
        return Ok(rows);
    }
    let beside = tables.read(Take::Certain)?;
    let mut rows = if census.boxes > 0 {
        boxes::read_with(blocks, |text, _| boxes::plain_row(text))?
    } else if census.has_numbered_tasks() {
        prose::headings(blocks, Items::Numbered)?
    } else if census.has_a_heading_for_each_item() {
        prose::headings(blocks, Items::Leaves)?
    } else if census.bullets > 0 {
        prose::bullets(blocks, |_| true)?
    } else if census.plain_lines > 0 || census.headings == 0 {
        prose::lines(blocks)?
    } else {
        Rows::default()
    };
    add_table_rows(&mut rows, beside)?;
    Ok(rows)
}

/// Adds the rows of tables that stand beside the list, but for those that only repeat its items.
fn add_table_rows(rows: &mut Rows, mut tables: Rows) -> Result<(), Unreadable> {
    let named = rows.rows.iter().flat_map(|row| {
        let unnumbered = row.title.split_once(": ").map(|(_, title)| title);
        [Some(row.title.as_str()), unnumbered].into_iter().flatten()
    });
    let titles: HashSet<String> = named.map(words::squeezed).collect();
    for row in tables.rows.iter_mut().filter(|row| titles.contains(&words::squeezed(&row.title))) {
        row.state = State::Skipped(Skip::Repeated);
    }
    rows.append(tables)
}

/// Whether at least half of a file's boxes pass a test, which is how its dialect is known.
pub(crate) fn most_boxes(blocks: &[Block], test: impl Fn(&str) -> bool) -> bool {
    let (mut passed, mut failed) = (0, 0);
    for block in blocks {
        match block {
            Block::Bullet(Bullet { ticked: Some(_), text, .. }) if test(text) => passed += 1,
            Block::Bullet(Bullet { ticked: Some(_), depth: 0, .. }) => failed += 1,
            _ => {}
        }
    }
    passed > 0 && passed >= failed
}
