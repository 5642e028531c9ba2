//! A note: a heading of ours with its summary, then as much of its body as there is room for.

use lists::{Cursor, Key, Note, limits};

use super::names;
use crate::quote::{indented, inline};

/// Deeper than an item's line under a heading, so that a body can't pass for one.
const INDENT: &str = "    ";

/// The heading with the summary.
pub fn heading(note: &Note) -> String {
    format!("{} {}", byline(note), inline(&note.summary, limits::SUMMARY.most))
}

/// The heading over `body`, which leaves out a summary that is only the body's first words.
pub fn heading_over(note: &Note, body: Option<&str>) -> String {
    if summary_over(note, body).is_some() { heading(note) } else { byline(note) }
}

/// The summary, unless it is only the first words of `body`.
pub fn summary_over(note: &Note, body: Option<&str>) -> Option<String> {
    let first_line =
        inline(body.and_then(|body| body.lines().next()).unwrap_or_default(), usize::MAX);
    let summary = inline(note.summary.trim_end_matches('…'), usize::MAX);
    (!first_line.starts_with(&summary)).then(|| inline(&note.summary, limits::SUMMARY.most))
}

/// The lines of a note whose body has `room`. If it is cut, the last says where it goes on.
pub fn within(key: Key, note: &Note, room: usize) -> Vec<String> {
    let (body, next) = body(note, 0, if body_size(note) <= room { usize::MAX } else { room });
    let heading = heading_over(note, body.as_deref());
    let pointer = next.map(|next| format!("The note goes on: list with key: {key}, from: {next}"));
    [heading].into_iter().chain(body).chain(pointer).collect()
}

fn byline(note: &Note) -> String {
    format!("Note {} by {}, {}:", note.number, names::actor(&note.author), names::time(note.at))
}

/// The room that the whole body takes.
pub fn body_size(note: &Note) -> usize {
    let lines = note.body.lines();
    lines
        .map(|line| line.chars().count() + 1 + if line.is_empty() { 0 } else { INDENT.len() })
        .sum()
}

/// The body from its `offset`th character, and where it goes on if it had to be cut.
pub fn body(note: &Note, offset: usize, room: usize) -> (Option<String>, Option<Cursor>) {
    let start = note.body.char_indices().nth(offset).map_or(note.body.len(), |(at, _)| at);
    let rest = &note.body[start..];
    let part = &rest[..cut(rest, room)];
    let next = Cursor::Note { number: note.number, offset: offset + part.chars().count() };
    let shown = Some(indented(part, INDENT)).filter(|shown| !shown.is_empty());
    (shown, (part.len() < rest.len()).then_some(next))
}

/// How many bytes fit, ending after a line or a word if one ends in the latter half.
fn cut(text: &str, room: usize) -> usize {
    let (mut used, mut at_line_start) = (1, true);
    let overflows = |&(_, c): &(usize, char)| {
        used += 1 + if at_line_start && c != '\n' { INDENT.len() } else { 0 };
        at_line_start = c == '\n';
        used > room
    };
    let Some((end, _)) = text.char_indices().find(overflows) else { return text.len() };
    let after = |gap| text[..end].rfind(gap).filter(|&at| at > end / 2).map(|at| at + 1);
    after('\n').or_else(|| after(' ')).unwrap_or(end)
}
