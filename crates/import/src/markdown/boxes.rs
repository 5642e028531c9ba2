//! A file with checkboxes: only the boxes are items, and what follows one is its note.

use std::sync::LazyLock;

use lists::text::shorten;
use regex::Regex;

use super::headed::is_numbered_task;
use super::heading_path::{HeadingPath, section};
use super::inline::{inline, plain};
use super::outline::{Block, Bullet, append};
use super::{marks, prose};
use crate::row::{Link, Row, Rows};
use crate::state::State;
use crate::{Unreadable, pattern, words};

enum Above<'a> {
    Item(usize),
    /// A plain bullet that may have boxes below it.
    Label(&'a Bullet),
}

/// What has been passed since the last heading or rule.
#[derive(Default)]
struct Stretch<'a> {
    /// The last box at the margin.
    last: Option<usize>,
    /// Whether a paragraph has followed that box, so that a plain bullet is no longer beside it.
    is_in_note: bool,
    /// A line such as `**Backend:**` over the boxes that follow.
    label: Option<String>,
    /// Under a heading such as "Task 2", what stands before the first box.
    opening: Option<Vec<&'a Block>>,
}

/// Reads the boxes. `row_of` makes a row from a box's text, which is where dialects differ.
/// Blocks that are kept already are passed over.
pub(crate) fn read_with(
    blocks: &[Block],
    mut row_of: impl FnMut(&str, &HeadingPath) -> Row,
) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut heading_path = HeadingPath::at_top(blocks);
    let mut above: Vec<Above<'_>> = Vec::new();
    let mut stretch = Stretch::default();
    for (index, block) in blocks.iter().enumerate() {
        heading_path.pass(block);
        if block.span().is_after_rule {
            stretch = Stretch::default();
        }
        let bullet = match block {
            _ if block.span().is_kept() => continue,
            Block::Bullet(bullet) => bullet,
            _ => {
                stretch.pass(block, blocks.get(index + 1), &mut rows);
                continue;
            }
        };
        above.truncate(bullet.depth);
        let owner = above.iter().enumerate().rev().find_map(|(depth, above)| match above {
            Above::Item(row) => Some((depth, *row)),
            Above::Label(_) => None,
        });
        let mut row = if bullet.ticked.is_some() && !is_legend(bullet, &heading_path) {
            boxed(bullet, row_of(&bullet.text, &heading_path))
        } else if let Some(row) =
            owner.is_none().then(|| marked(blocks, index, &heading_path)).flatten()
        {
            row
        } else {
            match owner {
                Some((depth, row)) => {
                    add_to_note(&mut rows.rows[row], bullet, bullet.depth - depth - 1);
                }
                None if !has_boxes_below(blocks, index) => stretch.add_to_note(block, &mut rows),
                None => {}
            }
            above.push(Above::Label(bullet));
            continue;
        };
        bullet.span.keep();
        for block in stretch.opening.take().unwrap_or_default() {
            block.add_to(&mut row.description);
        }
        row.describe(&bullet.body);
        row.field("heading", stretch.label.as_deref().unwrap_or_default());
        row.parent = owner.map(|(_, parent)| Link::Row(parent));
        let labels = labels(&above, &mut row);
        match row.section {
            Some(_) => row.field("heading", labels.join(" / ")),
            None => row.section = section_under(&heading_path, &labels),
        }
        let row = rows.push(row)?;
        if owner.is_none() {
            (stretch.last, stretch.is_in_note) = (Some(row), false);
        }
        above.push(Above::Item(row));
    }
    Ok(rows)
}

impl<'a> Stretch<'a> {
    fn pass(&mut self, block: &'a Block, next: Option<&Block>, rows: &mut Rows) {
        let label = match block {
            Block::Heading { text, .. } => {
                *self = Self { opening: is_numbered_task(text).then(Vec::new), ..Self::default() };
                return;
            }
            Block::Text(text, _)
                if next.is_some_and(|it| it.is_box() && !it.span().is_after_rule) =>
            {
                prose::label_of(text)
            }
            _ => None,
        };
        if label.is_some() {
            block.span().keep();
            self.label = label;
        } else {
            self.is_in_note = true;
            self.add_to_note(block, rows);
        }
    }

    fn add_to_note(&mut self, block: &'a Block, rows: &mut Rows) {
        match (self.last, &mut self.opening) {
            (Some(last), _) if self.is_in_note => block.add_to(&mut rows.rows[last].description),
            (None, Some(opening)) => opening.push(block),
            _ => {}
        }
    }
}

fn boxed(bullet: &Bullet, mut row: Row) -> Row {
    row.status(&bullet.sign, Some(State::done_if(bullet.ticked == Some(true))));
    if row.state == State::Open && marks::is_struck(&bullet.text) {
        row.field("status", "struck through");
    }
    row
}

/// The row of a plain bullet that stands among boxes and has a mark of its own, such as `[WIP]`.
fn marked(blocks: &[Block], index: usize, heading_path: &HeadingPath) -> Option<Row> {
    let Block::Bullet(bullet) = &blocks[index] else { return None };
    let beside = [index.checked_sub(1), Some(index + 1)].map(|at| blocks.get(at?));
    let is_sibling = |block: &Block| matches!(block, Block::Bullet(Bullet { ticked: Some(_), depth, .. }) if *depth == bullet.depth);
    if heading_path.is_aside() || !beside.into_iter().flatten().any(is_sibling) {
        return None;
    }
    let worded = bullet.text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    if let Some((status, title)) = worded.filter(|(status, _)| words::status(status).is_some()) {
        let mut row = plain_row(title);
        row.status(status, None);
        return Some(row);
    }
    Some(marks::read(&bullet.text)).filter(|it| it.state.is_some()).map(|it| it.row(None))
}

fn has_boxes_below(blocks: &[Block], index: usize) -> bool {
    let Block::Bullet(own) = &blocks[index] else { return false };
    let is_below = |block: &&Block| matches!(block, Block::Bullet(it) if it.depth > own.depth);
    blocks[index + 1..].iter().take_while(is_below).any(Block::is_box)
}

/// The names of the plain bullets that a box lies under. What else they say goes in the note of
/// their first box.
fn labels(above: &[Above<'_>], row: &mut Row) -> Vec<String> {
    let bullets = above.iter().map_while(|above| match above {
        Above::Label(bullet) => Some(bullet),
        Above::Item(_) => None,
    });
    let name = |bullet: &&Bullet| {
        let name = label(&bullet.text);
        let says_more =
            !bullet.body.is_empty() || plain(&bullet.text).trim_end_matches(':') != name;
        if says_more && !bullet.span.is_kept() {
            row.describe(&bullet.to_markdown(0));
        }
        bullet.span.keep();
        name
    };
    bullets.map(name).collect()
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

/// `- [x] Done` under "Legend" explains the boxes and is not work.
pub(super) fn is_legend(bullet: &Bullet, heading_path: &HeadingPath) -> bool {
    let explains =
        || bullet.text.split_whitespace().count() <= 4 && words::status(&bullet.text).is_some();
    heading_path.is_aside()
        && !heading_path.is_not_work()
        && (bullet.text.contains("](#") || explains())
}

fn section_under(heading_path: &HeadingPath, labels: &[String]) -> Option<String> {
    let mut path = heading_path.path();
    path.extend(labels.iter().map(String::as_str));
    path.retain(|name| !name.is_empty());
    section(&path)
}

/// The name in a bullet such as `**Repository** - the hub of it all`.
fn label(text: &str) -> String {
    let bold = text.strip_prefix("**").and_then(|rest| rest.split_once("**"));
    let name = bold.map_or_else(|| text.split(" - ").next().unwrap_or(text), |(name, _)| name);
    shorten(plain(name).trim_end_matches(':'), 60)
}

fn add_to_note(row: &mut Row, bullet: &Bullet, depth: usize) {
    bullet.span.keep();
    append(&mut row.description, "\n", &bullet.to_markdown(depth));
}
