//! Files with neither boxes nor tables: bullets, a heading for each item, or plain lines.

use super::heading_path::{HeadingPath, NOT_A_TASK, section};
use super::outline::{Block, Bullet, SUMMARY, Span};
use super::{headed, marks};
use crate::Unreadable;
use crate::row::{Link, Row, Rows};
use crate::state::State;
use crate::words;

/// Headings that speak of the whole file.
const PREFACES: [&str; 6] = ["introduction", "overview", "about", "vision", "notes", "disclaimer"];

/// Each bullet in a place that is `wanted` is an item, and those under it are its subtasks.
pub(super) fn bullets(
    blocks: &[Block],
    wanted: fn(&HeadingPath) -> bool,
) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut heading_path = HeadingPath::at_top(blocks);
    let mut above: Vec<Option<usize>> = Vec::new();
    let mut label: Option<String> = None;
    let mut introduction: Option<&Block> = None;
    for block in blocks {
        heading_path.pass(block);
        let bullet = match block {
            Block::Bullet(bullet) if wanted(&heading_path) => bullet,
            Block::Text(text, _) => {
                label = label_of(text);
                introduction = Some(block).filter(|_| label.is_some());
                continue;
            }
            _ => {
                (label, introduction) = (None, None);
                continue;
            }
        };
        above.truncate(bullet.depth);
        let is_legend = label.as_deref().is_some_and(|label| words::squeezed(label) == "legend");
        if !is_work(bullet, &heading_path) || is_legend {
            if heading_path.is_not_work() {
                bullet.span.keep();
                rows.push(Row { state: NOT_A_TASK, ..Row::default() })?;
            }
            above.push(None);
            continue;
        }
        bullet.span.keep();
        introduction.into_iter().for_each(|label| label.span().keep());
        let parent = above.iter().rev().find_map(|row| *row);
        let inherited = parent
            .map(|parent| rows.rows[parent].state)
            .or(label.as_deref().and_then(words::state_of_place));
        let mut row = row_of(&bullet.text, inherited.or(heading_path.state()));
        row.describe(&bullet.body);
        row.parent = parent.map(Link::Row);
        row.section = section_with(&heading_path, label.as_deref());
        above.push(Some(rows.push(row)?));
    }
    Ok(rows)
}

/// A link to a heading of the same file is a line of its table of contents.
pub(super) fn is_work(bullet: &Bullet, heading_path: &HeadingPath) -> bool {
    let is_contents =
        bullet.text.starts_with('[') && bullet.text.contains("](#") && bullet.text.ends_with(')');
    !heading_path.is_aside() && !is_contents && !bullet.text.is_empty()
}

/// Each line is an item, and one that ends in a colon heads those below it.
pub(super) fn lines(blocks: &[Block]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut heading_path = HeadingPath::at_top(blocks);
    let mut label: Option<String> = None;
    // The line of each label that has no item yet, how many rows came before it, and its span.
    let mut bare_labels: Vec<(usize, usize, &Span)> = Vec::new();
    for block in blocks {
        heading_path.pass(block);
        let Block::Text(text, span) = block else {
            label = None;
            continue;
        };
        if heading_path.is_aside() {
            continue;
        }
        let mut top: Option<(usize, usize)> = None;
        for (number, line) in span.lines().zip(text.lines()) {
            if let Some(name) = label_of(line) {
                (label, top) = (Some(name), None);
                bare_labels.push((number, rows.rows.len(), span));
                continue;
            }
            span.keep();
            let is_own =
                |(_, before, _): &mut (_, _, _)| label.is_some() && *before == rows.rows.len();
            if let Some((.., span)) = bare_labels.pop_if(is_own) {
                span.keep();
            }
            let (indent, content) = super::line::indent_of(line);
            let mut row = row_of(
                content,
                label.as_deref().and_then(words::state_of_place).or(heading_path.state()),
            );
            row.section = section_with(&heading_path, label.as_deref());
            top = top.filter(|&(above, _)| indent >= above + 2);
            row.parent = top.map(|(_, parent)| Link::Row(parent));
            let index = rows.push(row)?;
            top = top.or(Some((indent, index)));
        }
    }
    for (line, ..) in bare_labels.into_iter().filter(|(.., span)| span.is_kept()) {
        rows.left_out.line("of headings over no item", line);
    }
    Ok(rows)
}

/// Which headings are the items.
#[derive(Clone, Copy)]
pub(super) enum Items {
    /// Those without others below them.
    Leaves,
    /// Those such as "Task 2: …".
    Numbered,
}

/// Each such heading is an item, and what it holds is its note.
pub(super) fn headings(blocks: &[Block], items: Items) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut heading_path = HeadingPath::at_top(blocks);
    for (index, block) in blocks.iter().enumerate() {
        heading_path.pass(block);
        let found = match items {
            Items::Leaves => leaf_at(blocks, index, &heading_path),
            Items::Numbered => numbered_at(blocks, index, &heading_path),
        };
        let Some((title, content)) = found.filter(|_| !block.span().is_kept()) else { continue };
        block.span().keep();
        let mut row = row_of(title, heading_path.state());
        if PREFACES.contains(&words::squeezed(&row.title).as_str()) {
            row.state = NOT_A_TASK;
        }
        let path = heading_path.path();
        row.section = section(&path[..path.len().saturating_sub(1)]);
        content.iter().for_each(|block| block.add_to(&mut row.description));
        if let Some(status) = content.iter().find_map(stated_status) {
            row.status(&status, words::status(&status).or(Some(row.state)));
        }
        rows.push(row)?;
    }
    Ok(rows)
}

/// The text and content of the heading at `index`, if it is numbered as a task.
pub(super) fn numbered_at<'a>(
    blocks: &'a [Block],
    index: usize,
    heading_path: &HeadingPath,
) -> Option<(&'a str, &'a [Block])> {
    let Block::Heading { text, .. } = &blocks[index] else { return None };
    let is_task = !heading_path.is_aside()
        && !heading_path.is_in_title_only()
        && headed::is_numbered_task(text);
    is_task.then(|| (text.as_str(), headed::content(blocks, index)))
}

/// The text and content of the heading at `index`, if it could be an item.
pub(super) fn leaf_at<'a>(
    blocks: &'a [Block],
    index: usize,
    heading_path: &HeadingPath,
) -> Option<(&'a str, &'a [Block])> {
    let Block::Heading { level, text, .. } = &blocks[index] else { return None };
    if *level == SUMMARY || heading_path.is_aside() || heading_path.is_in_title_only() {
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
    let (Block::Text(text, _) | Block::Bullet(Bullet { text, .. })) = block else { return None };
    text.lines().find_map(|line| {
        let (_, status) =
            line.split_once(':').filter(|(name, _)| words::squeezed(name) == "status")?;
        Some(super::inline::plain(status.trim_start_matches(['*', '_'])))
    })
}

fn row_of(markdown: &str, inherited: Option<State>) -> Row {
    marks::read(markdown).row(inherited)
}

/// A short line that stands in for a heading: `Later:` or `**Later**`.
pub(super) fn label_of(text: &str) -> Option<String> {
    let text = text.trim();
    let is_bold = text.starts_with("**") && text.ends_with("**");
    let is_label = (is_bold || text.ends_with(':'))
        && !text.contains('\n')
        && text.split_whitespace().count() <= 4;
    is_label.then(|| lists::text::shorten(super::inline::plain(text).trim_end_matches(':'), 60))
}

fn section_with(heading_path: &HeadingPath, label: Option<&str>) -> Option<String> {
    let mut path = heading_path.path();
    path.extend(label);
    section(&path)
}
