//! Front matter and settings. Every scalar stays text, so `100.10` is not read as `100.1`, and
//! aliases are not followed, so a small file can't expand into a huge one.

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};

use crate::Unreadable;
use crate::json::Json;
use crate::limits::MAX_NESTING;

const LONGEST: usize = 256 * 1024;

/// The keys at the top, each with the scalars in or under it. `first_line` is where the text starts in its file.
pub(crate) fn mapping(text: &str, first_line: usize) -> Result<Json, Unreadable> {
    if text.len() > LONGEST {
        return Err(Unreadable::past_limit("256 KB of YAML").at(first_line));
    }
    let again = |error| parse(&quoted(text), first_line).map_err(|_| error);
    parse(text, first_line).or_else(again).map(Json::from)
}

fn parse(text: &str, first_line: usize) -> Result<Value, Unreadable> {
    let mut parser = Parser::new_from_str(text);
    let mut fields = Map::new();
    let (mut key, mut scalars, mut depth) = (None::<String>, Vec::new(), 0_usize);
    loop {
        let (event, at) = parser.next_token().map_err(|error| {
            let cause = format!("the YAML is not valid ({})", error.info());
            Unreadable::new(
                cause,
                "Fix that line; a value with a colon or bracket in it needs quotes.",
            )
            .at(first_line + error.marker().line().saturating_sub(1))
        })?;
        let value = match event {
            Event::StreamEnd => return Ok(Value::Object(fields)),
            Event::MappingStart(..) | Event::SequenceStart(..) if depth == MAX_NESTING => {
                return Err(Unreadable::too_deep(first_line + at.line().saturating_sub(1)));
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                depth = depth.saturating_sub(1);
                if depth != 1 {
                    continue;
                }
                Value::Array(std::mem::take(&mut scalars))
            }
            Event::Scalar(text, ..) if depth > 1 => {
                scalars.push(text.into());
                continue;
            }
            Event::Scalar(text, ..) if key.is_none() => {
                key = Some(text);
                continue;
            }
            Event::Scalar(text, ..) if text != "null" && text != "~" => text.into(),
            Event::Scalar(..) | Event::Alias(_) if depth == 1 => Value::Null,
            _ => continue,
        };
        fields.extend(key.take().map(|key| (key, value)));
    }
}

/// Quotes what people and older versions leave bare: `title: GUI: a fix`, `assignee: @dana`.
fn quoted(text: &str) -> String {
    let quote = |value: &str| format!("'{}'", value.trim().replace('\'', "''"));
    let line = |line: &str| match line.split_once(": ").or_else(|| line.split_once("- ")) {
        Some((key, value)) if value.trim().starts_with("[@") => format!(
            "{key}: [{}]",
            value
                .trim()
                .trim_matches(['[', ']'])
                .split(',')
                .map(quote)
                .collect::<Vec<_>>()
                .join(",")
        ),
        Some((key, value))
            if value.trim().starts_with('@')
                || (key == "title" && !value.trim().starts_with(['"', '\'', '>', '|'])) =>
        {
            format!("{}{}", &line[..key.len() + 2], quote(value))
        }
        _ => line.to_owned(),
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}
