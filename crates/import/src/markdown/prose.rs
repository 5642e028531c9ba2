//! Files with neither boxes nor tables: bullets, a heading for each item, or plain lines.

use super::marks;
use super::outline::{Block, Bullet, SUMMARY};
use super::place::{NOT_A_TASK, Place, section};
use crate::Unreadable;
use crate::row::{Link, Row, Rows, State};
use crate::words;

/// Headings that speak of the whole file.
const PREFACES: [&str; 6] = ["introduction", "overview", "about", "vision", "notes", "disclaimer"];

/// Each bullet is an item, and those under it are its subtasks.
pub(super) fn bullets(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut place = Place::at_top(blocks);
    let mut above: Vec<Option<usize>> = Vec::new();
    let mut label: Option<String> = None;
    for block in blocks {
        place.pass(block);
        let bullet = match block {
            Block::Bullet(bullet) => bullet,
            Block::Text(text) => {
                label = label_of(text);
                continue;
            }
            _ => {
                label = None;
                continue;
            }
        };
        above.truncate(bullet.depth);
        let is_legend = label.as_deref().is_some_and(|label| words::squeezed(label) == "legend");
        if !is_work(bullet, &place) || is_legend {
            if place.is_not_work() {
                rows.push(Row { state: NOT_A_TASK, ..Row::default() })?;
            }
            above.push(None);
            continue;
        }
        let parent = above.iter().rev().find_map(|row| *row);
        let inherited = parent
            .map(|parent| rows.rows[parent].state)
            .or(label.as_deref().and_then(words::state_of_place));
        let mut row = row_of(&bullet.text, inherited.or(place.state()));
        row.describe(&bullet.body);
        row.parent = parent.map(Link::Row);
        row.section = section_with(&place, label.as_deref());
        above.push(Some(rows.push(row)?));
    }
    Ok(rows)
}

/// Lines of text above any heading that are not a label. Beside bullets they may well be work.
pub(super) fn loose_lines(blocks: &[Block]) -> usize {
    let top = blocks.iter().take_while(|block| !matches!(block, Block::Heading { .. }));
    let count = |block: &Block| match block {
        Block::Text(text) => text.lines().filter(|line| label_of(line).is_none()).count(),
        _ => 0,
    };
    top.map(count).sum()
}

/// A link to a heading of the same file is a line of its table of contents.
pub(super) fn is_work(bullet: &Bullet, place: &Place) -> bool {
    let is_contents =
        bullet.text.starts_with('[') && bullet.text.contains("](#") && bullet.text.ends_with(')');
    !place.is_aside() && !is_contents && !bullet.text.is_empty()
}

/// Each line is an item, and one that ends in a colon heads those below it.
pub(super) fn lines(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut place = Place::at_top(blocks);
    let mut label: Option<String> = None;
    for block in blocks {
        place.pass(block);
        let Block::Text(text) = block else {
            label = None;
            continue;
        };
        let mut top: Option<(usize, usize)> = None;
        for line in text.lines().filter(|_| !place.is_aside()) {
            if let Some(name) = label_of(line) {
                (label, top) = (Some(name), None);
                continue;
            }
            let (indent, content) = super::line::indent_of(line);
            let mut row =
                row_of(content, label.as_deref().and_then(words::state_of_place).or(place.state()));
            row.section = section_with(&place, label.as_deref());
            top = top.filter(|&(above, _)| indent >= above + 2);
            row.parent = top.map(|(_, parent)| Link::Row(parent));
            let index = rows.push(row)?;
            top = top.or(Some((indent, index)));
        }
    }
    Ok(rows)
}

/// Each heading without others below it is an item, and what it holds is its note.
pub(super) fn headings(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut place = Place::at_top(blocks);
    for (index, block) in blocks.iter().enumerate() {
        place.pass(block);
        let Some((title, content)) = leaf_at(blocks, index, &place) else { continue };
        let mut row = row_of(title, place.state());
        if PREFACES.contains(&words::squeezed(&row.title).as_str()) {
            row.state = NOT_A_TASK;
        }
        let path = place.path();
        row.section = section(&path[..path.len().saturating_sub(1)]);
        for block in content {
            match block {
                Block::Text(text) | Block::Code(text) => row.describe(text),
                Block::Bullet(bullet) => super::boxes::add_to_note(&mut row, bullet, bullet.depth),
                Block::Table(table) => row.describe(&table.to_markdown()),
                Block::Heading { .. } => {}
            }
        }
        if let Some(status) = content.iter().find_map(stated_status) {
            row.status(&status, None);
        }
        rows.push(row)?;
    }
    Ok(rows)
}

/// The text and content of the heading at `index`, if it could be an item.
pub(super) fn leaf_at<'a>(
    blocks: &'a [Block],
    index: usize,
    place: &Place,
) -> Option<(&'a str, &'a [Block])> {
    let Block::Heading { level, text } = &blocks[index] else { return None };
    if *level == SUMMARY || place.is_aside() || place.is_in_title_only() {
        return None;
    }
    let level_of = |block: &Block| match block {
        Block::Heading { level, .. } if *level < SUMMARY => Some(*level),
        _ => None,
    };
    let rest = &blocks[index + 1..];
    let end = rest.iter().position(|block| level_of(block).is_some()).unwrap_or(rest.len());
    let is_leaf = rest.get(end).and_then(level_of).is_none_or(|next| next <= *level);
    is_leaf.then_some((text.as_str(), &rest[..end]))
}

/// The value of a `**Status:** Done` line.
pub(super) fn stated_status(block: &Block) -> Option<String> {
    let (Block::Text(text) | Block::Bullet(Bullet { text, .. })) = block else { return None };
    text.lines().find_map(|line| {
        let (_, status) =
            line.split_once(':').filter(|(name, _)| words::squeezed(name) == "status")?;
        Some(super::inline::plain(status.trim_start_matches(['*', '_'])))
    })
}

fn row_of(markdown: &str, inherited: Option<State>) -> Row {
    let marked = marks::read(markdown);
    Row { state: marked.state.or(inherited).unwrap_or_default(), ..marks::row(marked.title) }
}

/// A short line that stands in for a heading: `Later:` or `**Later**`.
fn label_of(text: &str) -> Option<String> {
    let text = text.trim();
    let is_bold = text.starts_with("**") && text.ends_with("**");
    let is_label = (is_bold || text.ends_with(':')) && text.split_whitespace().count() <= 4;
    is_label.then(|| lists::text::shorten(super::inline::plain(text).trim_end_matches(':'), 60))
}

fn section_with(place: &Place, label: Option<&str>) -> Option<String> {
    let mut path = place.path();
    path.extend(label);
    section(&path)
}
