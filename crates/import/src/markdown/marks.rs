//! How a line without a box says that it is done: a tick, a strike, or a word set apart.

use super::inline::{self, Inline};
use super::line::sign_of;
use crate::bullets::box_of;
use crate::row::Row;
use crate::state::State;
use crate::words::{self, BLANK_MARKS, DONE_MARKS, OPEN_MARKS};

pub(crate) struct Marked {
    /// Without its marks, so that marking a line done does not make it a new item.
    pub title: Inline,
    pub state: Option<State>,
    /// The words or signs that were taken off the title.
    pub said: String,
}

impl Marked {
    /// A row in the state that its marks say, or else in `inherited`.
    pub fn row(self, inherited: Option<State>) -> Row {
        let mut row = row(self.title);
        row.status(&self.said, Some(self.state.or(inherited).unwrap_or_default()));
        // A status column beside it still has its say.
        Row { has_status: false, ..row }
    }
}

pub(crate) fn read(markdown: &str) -> Marked {
    let typed = markdown.trim_end();
    let (ticked, markdown) =
        box_of(typed).map_or((None, typed), |(ticked, rest)| (Some(ticked), rest));
    let sign = sign_of(&typed[..typed.len() - markdown.len()]);
    let bare = markdown.trim_start_matches(|c: char| is_mark(c) || c == '*');
    let is_struck = is_struck(bare);
    let mut title = inline::inline(markdown);
    let unmarked = title.text.trim_matches(is_mark);
    let (text, words, worded) = split_status(unmarked)
        .map_or((unmarked, "", None), |(text, words, state)| (text, words, Some(state)));
    let is_ticked = title.text.starts_with(DONE_MARKS)
        || title.text.trim_end_matches('\u{fe0f}').ends_with(DONE_MARKS);
    let marked = if is_struck || is_ticked {
        Some(State::Done)
    } else {
        title
            .text
            .starts_with(|c| OPEN_MARKS.contains(c) || BLANK_MARKS.contains(c))
            .then_some(State::Open)
    };
    let text = text.trim_matches(is_mark).to_owned();
    let signs = title.text.replacen(&text, "", 1).replace(|c| !OPEN_MARKS.contains(c), "");
    let said = [sign, words, &signs].into_iter().find(|said| !said.is_empty()).unwrap_or_default();
    let (said, state) = (said.trim().to_owned(), ticked.map(State::done_if).or(worded).or(marked));
    title.text = text;
    Marked { title, state, said }
}

pub(super) fn is_struck(markdown: &str) -> bool {
    ["~~", "<s>", "<del>", "<strike>"].iter().any(|strike| markdown.starts_with(strike))
}

fn is_mark(c: char) -> bool {
    c.is_whitespace()
        || c == '\u{fe0f}'
        || DONE_MARKS.contains(&c)
        || OPEN_MARKS.contains(c)
        || BLANK_MARKS.contains(c)
}

/// Splits off a status such as `DONE: x`, `[done] x`, `x (done)`, `x [x]`, `x — shipped` or `x ✅ Done`.
fn split_status(text: &str) -> Option<(&str, &str, State)> {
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
        Some((rest, status, state_of(status)?))
    };
    let trailing = || {
        let (rest, status) = match text.strip_suffix([')', ']']) {
            Some(rest) => rest.rsplit_once(['(', '['])?,
            None if text.ends_with(": DONE") => text.rsplit_once(':')?,
            None => [" — ", " – ", " - ", " -> ", " → ", "✅"]
                .iter()
                .find_map(|dash| text.rsplit_once(dash))?,
        };
        Some((rest, status, state_of(status)?))
    };
    let boxed = || {
        let start = text.rfind(" [")?;
        let (ticked, _) = box_of(&text[start + 1..]).filter(|(_, rest)| rest.is_empty())?;
        (ticked || text.ends_with("[ ]")).then(|| (&text[..start], "", State::done_if(ticked)))
    };
    leading().or_else(trailing).or_else(boxed).filter(|(rest, ..)| !rest.trim().is_empty())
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
