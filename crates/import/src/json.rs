//! JSON as exports hold it: one value, or one to a line, with any field missing or of another type.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::error::Category;

use crate::Unreadable;
use crate::limits::{MAX_NESTING, MAX_VALUES};

/// The text without comment lines at its top, with its line numbers kept.
pub(crate) fn uncommented(text: &str) -> Cow<'_, str> {
    let is_comment =
        |line: &&str| line.trim().is_empty() || line.starts_with("//") || line.starts_with("# ");
    let (lines, bytes) = text
        .split_inclusive('\n')
        .take_while(is_comment)
        .fold((0, 0), |(lines, bytes), line| (lines + 1, bytes + line.len()));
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
pub(crate) fn records(text: &str) -> Result<Vec<Value>, Unreadable> {
    check_limits(text, MAX_VALUES)?;
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        open_arrays(value.map_err(|error| malformed(&error))?, &mut records);
    }
    Ok(records)
}

fn open_arrays(value: Value, records: &mut Vec<Value>) {
    match value {
        Value::Array(values) => values.into_iter().for_each(|value| open_arrays(value, records)),
        value => records.push(value),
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

/// Lenient access to a record. Names match in any letter case and with or without `_`, since one
/// tool's `closedAt` is its own API's `closed_at`.
pub(crate) trait Record {
    /// The field, or null.
    fn at(&self, name: &str) -> &Value;

    fn has(&self, name: &str) -> bool {
        !self.at(name).is_null()
    }

    /// A string or number as text, or the name of an object such as a user or a label.
    fn text(&self, name: &str) -> String {
        text_of(self.at(name))
    }

    /// The text of the first of these fields that has any.
    fn any_text(&self, names: &[&str]) -> String {
        names.iter().map(|name| self.text(name)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.text(name).eq_ignore_ascii_case("true")
    }

    /// An array, GraphQL's `nodes`, or one value standing for a list of one.
    fn list(&self, name: &str) -> &[Value] {
        match self.at(name) {
            Value::Null => &[],
            Value::Array(values) => values,
            value if value.has("nodes") => value.list("nodes"),
            value => std::slice::from_ref(value),
        }
    }

    fn texts(&self, name: &str) -> Vec<String> {
        self.list(name).iter().map(text_of).filter(|text| !text.is_empty()).collect()
    }
}

impl Record for Value {
    fn at(&self, name: &str) -> &Value {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.trim().bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        }
        let found = self.as_object().and_then(|fields| {
            let alike = || {
                fields
                    .iter()
                    .find(|(key, _)| letters(key).eq(letters(name)))
                    .map(|(_, value)| value)
            };
            fields.get(name).or_else(alike)
        });
        found.unwrap_or(&Value::Null)
    }
}

pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number
            .as_f64()
            .filter(|_| number.is_f64())
            .map_or_else(|| number.to_string(), |float| float.to_string()),
        Value::Bool(flag) => flag.to_string(),
        Value::Object(_) => value.any_text(&["login", "name", "fullName", "title"]),
        Value::Null | Value::Array(_) => String::new(),
    }
}
