//! A file with checkboxes: only the boxes are items.

use std::sync::LazyLock;

use regex::Regex;

use super::inline::{inline, plain};
use super::outline::{Block, Bullet, append};
use super::place::{Place, section};
use super::{marks, prose};
use crate::row::{Link, Row, Rows, State};
use crate::{Unreadable, pattern};
use lists::text::shorten;

enum Above {
    Item(usize),
    /// A plain bullet with boxes below it.
    Label(String),
}

/// Reads the boxes. `row_of` makes a row from a box's text, which is where dialects differ.
pub(crate) fn read_with(
    blocks: &[Block],
    mut row_of: impl FnMut(&str, &Place) -> Row,
) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut place = Place::at_top(blocks);
    let mut above: Vec<Above> = Vec::new();
    for block in blocks {
        place.pass(block);
        let Block::Bullet(bullet) = block else { continue };
        above.truncate(bullet.depth);
        let owner = above.iter().enumerate().rev().find_map(|(depth, above)| match above {
            Above::Item(row) => Some((depth, *row)),
            Above::Label(_) => None,
        });
        match bullet.ticked {
            Some(ticked) if !is_legend(bullet, &place) => {
                let mut row = row_of(&bullet.text, &place);
                row.state = State::done_if(ticked);
                row.describe(&bullet.body);
                row.parent = owner.map(|(_, parent)| Link::Row(parent));
                row.section = row.section.or_else(|| section_under(&place, &above));
                above.push(Above::Item(rows.push(row)?));
            }
            _ => {
                if let Some((depth, row)) = owner {
                    add_to_note(&mut rows.rows[row], bullet, bullet.depth - depth - 1);
                }
                above.push(Above::Label(label(&bullet.text)));
            }
        }
    }
    Ok(rows)
}

pub(crate) fn plain_row(text: &str) -> Row {
    // Obsidian's Tasks adds the day to a line that is ticked, which must not make it a new item.
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r" *([✅📅]) ([0-9]{4}-[0-9]{2}-[0-9]{2})"));
    let mut row = marks::row(inline(&DATE.replace_all(text, "")));
    if let Some(due) = DATE.captures_iter(text).find(|date| &date[1] == "📅") {
        row.field("due", &due[2]);
    }
    row
}

/// How many plain bullets have no box above, below or beside them in their own tree.
pub(super) fn bullets_apart(blocks: &[Block]) -> usize {
    let mut place = Place::at_top(blocks);
    let mut apart = 0;
    for tree in blocks.chunk_by(|_, next| matches!(next, Block::Bullet(Bullet { depth: 1.., .. })))
    {
        tree.iter().for_each(|block| place.pass(block));
        let bullets = tree.iter().filter_map(|block| match block {
            Block::Bullet(bullet) => Some(bullet),
            _ => None,
        });
        if bullets.clone().all(|bullet| bullet.ticked.is_none()) {
            apart += bullets.filter(|bullet| prose::is_work(bullet, &place)).count();
        }
    }
    apart
}

/// `- [x] Done` under "Legend" explains the boxes and is not work.
pub(super) fn is_legend(bullet: &Bullet, place: &Place) -> bool {
    let explains = || {
        bullet.text.split_whitespace().count() <= 4 && crate::words::status(&bullet.text).is_some()
    };
    place.is_aside() && !place.is_not_work() && (bullet.text.contains("](#") || explains())
}

fn section_under(place: &Place, above: &[Above]) -> Option<String> {
    let mut path = place.path();
    path.extend(above.iter().map_while(|above| match above {
        Above::Label(label) => Some(label.as_str()),
        Above::Item(_) => None,
    }));
    path.retain(|name| !name.is_empty());
    section(&path)
}

/// The name in a bullet such as `**Repository** - the hub of it all`.
fn label(text: &str) -> String {
    let bold = text.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    let name = bold.map_or_else(|| text.split(" - ").next().unwrap_or(text), |(name, _)| name);
    shorten(plain(name).trim_end_matches(':'), 60)
}

pub(super) fn add_to_note(row: &mut Row, bullet: &Bullet, depth: usize) {
    append(&mut row.description, "\n", &bullet.to_markdown(depth));
}
