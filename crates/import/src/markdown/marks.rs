//! How a line without a box says that it is done: a tick, a strike, or a word set apart.

use super::inline::{self, Inline};
use super::line::box_of;
use crate::row::{Row, State};
use crate::words::{self, DONE_MARKS};

const OPEN_MARKS: &str = "⬜🔲🔳☐□◻⭕⏳🚧🔄🔜❌⚪🟡🟠🔵🔴🟢⚫📋💡";

pub(crate) struct Marked {
    /// Without its marks, so that marking a line done does not make it a new item.
    pub title: Inline,
    pub state: Option<State>,
}

pub(crate) fn read(markdown: &str) -> Marked {
    let (ticked, markdown) =
        box_of(markdown).map_or((None, markdown), |(ticked, rest)| (Some(ticked), rest));
    let bare = markdown.trim_start_matches(|c: char| is_mark(c) || c == '*');
    let is_struck =
        ["~~", "<s>", "<del>", "<strike>"].iter().any(|strike| bare.starts_with(strike));
    let mut title = inline::inline(markdown);
    let unmarked = title.text.trim_matches(is_mark);
    let (text, worded) =
        split_status(unmarked).map_or((unmarked, None), |(text, state)| (text, Some(state)));
    let is_ticked = title.text.starts_with(DONE_MARKS)
        || title.text.trim_end_matches('\u{fe0f}').ends_with(DONE_MARKS);
    let marked = if is_struck || is_ticked {
        Some(State::Done)
    } else {
        title.text.starts_with(|c| OPEN_MARKS.contains(c)).then_some(State::Open)
    };
    title.text = text.trim_matches(is_mark).to_owned();
    Marked { title, state: ticked.map(State::done_if).or(worded).or(marked) }
}

fn is_mark(c: char) -> bool {
    c.is_whitespace() || c == '\u{fe0f}' || DONE_MARKS.contains(&c) || OPEN_MARKS.contains(c)
}

/// Splits off a status such as `DONE: x`, `[done] x`, `x (done)`, `x [x]`, `x — shipped` or `x ✅ Done`.
fn split_status(text: &str) -> Option<(&str, State)> {
    let state_of = |part: &str| match words::squeezed(part).as_str() {
        "todo" => Some(State::Open),
        _ if part.len() > 40 => None,
        _ => words::state_of_place(part),
    };
    let leading = || {
        let (status, rest) = match text.strip_prefix('[') {
            Some(rest) => rest.split_once(']')?,
            None if text.starts_with("TODO ") || text.starts_with("DONE ") => text.split_at(4),
            None => text.split_once(": ").filter(|(status, _)| !status.contains(' '))?,
        };
        Some((rest, state_of(status)?))
    };
    let trailing = || {
        let (rest, status) = match text.strip_suffix([')', ']']) {
            Some(rest) => rest.rsplit_once(['(', '['])?,
            None if text.ends_with(": DONE") => text.rsplit_once(':')?,
            None => [" — ", " – ", " - ", " -> ", " → ", "✅"]
                .iter()
                .find_map(|dash| text.rsplit_once(dash))?,
        };
        Some((rest, state_of(status)?))
    };
    let boxed = || {
        let start = text.rfind(" [")?;
        let (ticked, _) = box_of(&text[start + 1..]).filter(|(_, rest)| rest.is_empty())?;
        (ticked || text.ends_with("[ ]")).then(|| (&text[..start], State::done_if(ticked)))
    };
    leading().or_else(trailing).or_else(boxed).filter(|(rest, _)| !rest.trim().is_empty())
}

/// A row with this title. The addresses of its links are kept: the first as a field.
pub(super) fn row(title: Inline) -> Row {
    let mut row = Row::titled(title.text);
    if let Some((first, others)) = title.links.split_first() {
        row.field("link", first);
        row.describe(&others.join("\n"));
    }
    row
}
