//! The bullet and the box that start a line of a list.

use crate::words::DONE_MARKS;

/// Whether a list item's box is ticked, if it has one, and its text.
pub(crate) fn bullet_of(content: &str) -> Option<(Option<bool>, &str)> {
    let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = match content.len() - after_number.len() {
        0 => content.strip_prefix(['-', '*', '+', '•', '◦', '▪', '–', '—']),
        1..=9 => after_number.strip_prefix(['.', ')']),
        _ => None,
    };
    if let Some((ticked, text)) = box_of(after_marker.unwrap_or(content).trim_start()) {
        return Some((Some(ticked), text));
    }
    // "-Fix it" is a bullet to its author; "-v" and "*so*" are not.
    let is_tight = |text: &str| {
        content.starts_with('-') && text.chars().take(2).filter(|c| c.is_alphabetic()).count() == 2
    };
    after_marker
        .filter(|text| text.is_empty() || text.starts_with(char::is_whitespace) || is_tight(text))
        .map(|text| (None, text.trim()))
}

/// `[-]`, `[~]` and any other sign are boxes that are not done; `[P]` and `[x](link)` are not boxes.
pub(crate) fn box_of(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(['☐', '☑', '☒']) {
        return Some((!text.starts_with('☐'), rest.trim_start_matches('\u{fe0f}').trim()));
    }
    let inside = text.strip_prefix('[').or_else(|| text.strip_prefix("\\["))?;
    let end = inside.char_indices().take(5).find(|&(_, c)| c == ']')?.0;
    let (mark, rest) =
        (inside[..end].trim_end_matches(['\\', '\u{fe0f}']).trim(), &inside[end + 1..]);
    if !mark.is_empty() && rest.starts_with(['(', ':']) {
        return None;
    }
    let ticked = match mark {
        "x" | "X" | "×" | "х" | "Х" | "v" => true,
        "" | "o" => false,
        mark if mark.chars().all(|c| DONE_MARKS.contains(&c)) => true,
        mark if mark.chars().count() == 1 && !mark.contains(char::is_alphanumeric) => false,
        _ => return None,
    };
    Some((ticked, rest.trim()))
}
