//! JSON as exports hold it: one value, or one to a line, with any field missing or of another type.

mod rest;
mod value;

use std::borrow::Cow;

use serde_json::Value;
use serde_json::error::Category;

pub(crate) use self::rest::{comment, fields_of, fill_as, fill_rest};
pub(crate) use self::value::Json;
use crate::Unreadable;
use crate::limits::{MAX_NESTING, MAX_VALUES};

/// The comments and empty lines at the top of the text.
pub(crate) fn comments(text: &str) -> impl Iterator<Item = &str> {
    let is_comment =
        |line: &&str| line.trim().is_empty() || line.starts_with("//") || line.starts_with("# ");
    text.split_inclusive('\n').take_while(is_comment)
}

/// The text without those, with its line numbers kept.
pub(crate) fn uncommented(text: &str) -> Cow<'_, str> {
    let (lines, bytes) =
        comments(text).fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
    if lines == 0 { text.into() } else { ("\n".repeat(lines) + &text[bytes..]).into() }
}

/// Whether the text sets out to be JSON. `[ ] Buy milk` and `[a link](…)` do not.
pub(crate) fn is_json(text: &str) -> bool {
    let mut start = text.chars().filter(|c| !c.is_whitespace());
    match (start.next(), start.next()) {
        (Some('{'), Some('"' | '}' | '\'' | '/' | '“') | None)
        | (Some('['), Some('{' | '"') | None) => true,
        (Some('['), Some('[')) => matches!(start.next(), Some('{' | '[' | ']')),
        (Some('['), Some(']')) => start.next().is_none(),
        _ => false,
    }
}

/// Every value at the top of the text, with arrays there opened: JSON lines, one array, and the
/// pages that `gh api --paginate` prints one after another all give their records.
pub(crate) fn records(text: &str) -> Result<Vec<Json>, Unreadable> {
    check_limits(text, MAX_VALUES)?;
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        open_arrays(value.map_err(|error| malformed(&error))?, &mut records);
    }
    Ok(records)
}

fn open_arrays(value: Value, records: &mut Vec<Json>) {
    match value {
        Value::Array(values) => values.into_iter().for_each(|value| open_arrays(value, records)),
        value => records.push(value.into()),
    }
}

pub(crate) fn malformed(error: &serde_json::Error) -> Unreadable {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let cause = lists::text::shorten(cause, 200);
    let unreadable = match error.classify() {
        Category::Eof => {
            Unreadable::new("the JSON ends too early", "Export or copy the whole file again.")
        }
        _ => Unreadable::new(
            format!("the JSON is not valid at column {} ({cause})", error.column()),
            "Fix that line, or export the file again.",
        ),
    };
    unreadable.at(error.line())
}

/// A parsed value takes many times its text's size, so depth and count are checked first.
pub(crate) fn check_limits(text: &str, most_values: usize) -> Result<(), Unreadable> {
    let (mut depth, mut values, mut line) = (0_usize, 0, 1);
    let (mut in_string, mut escaped) = (false, false);
    for byte in text.bytes() {
        match byte {
            b'\n' => (line, in_string, escaped) = (line + 1, false, false),
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth = depth.saturating_sub(1),
            b',' => values += 1,
            b' ' | b'\t' if depth == 0 => values += 1,
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(Unreadable::too_deep(line));
        }
        if values > most_values {
            let millions = most_values / 1_000_000;
            return Err(Unreadable::past_limit(format!("{millions},000,000 JSON values")));
        }
    }
    Ok(())
}
