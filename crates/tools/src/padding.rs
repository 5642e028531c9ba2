//! Blanks that mean nothing. Some clients fill in every argument that the model has no use for.
//!
//! A few blanks also ask to clear something. One is taken at its word if it is the call's only
//! blank, or if the call can be about nothing else.

use serde_json::{Map, Value};

use crate::argument::{Argument, Blank, Shape};

/// These say what a call is about, and ask for nothing.
const ADDRESSING: [&str; 4] = ["key", "name", "project", "session"];

/// The blank arguments that are to be taken as left out.
pub(crate) fn find<'a>(declared: &'a [Argument], sent: &Map<String, Value>) -> Vec<&'a Argument> {
    let value = |argument: &Argument| sent.get(argument.name).filter(|value| !value.is_null());
    let (mut blanks, filled): (Vec<_>, Vec<_>) = (declared.iter())
        .filter(|argument| !argument.required && value(argument).is_some())
        .partition(|argument| value(argument).is_some_and(|value| is_blank(argument, value)));

    let asks = |argument: &&&Argument| !ADDRESSING.contains(&argument.name);
    let is_idle = !filled.iter().any(|argument| asks(&argument));
    let count = blanks.iter().filter(asks).count();
    let clearing = blanks.iter().filter(|argument| argument.blank == Blank::Clears).count();
    let is_meant = count == 1 || (is_idle && (clearing == 1 || clearing == count));
    blanks.retain(|argument| match argument.blank {
        Blank::LeftOut => true,
        Blank::Clears => !is_meant,
        Blank::Restores => !is_false(value(argument)) || !(is_meant || is_idle),
        Blank::Counts => !is_false(value(argument)),
    });
    blanks
}

fn is_false(value: Option<&Value>) -> bool {
    value == Some(&Value::Bool(false))
}

pub(crate) fn is_blank(argument: &Argument, value: &Value) -> bool {
    // An option or a section may well be called 0.
    let is_label = matches!(argument.shape, Shape::Label | Shape::Labels);
    let is_empty =
        |value: &Value| value.as_str().map_or(value.is_null(), |it| it.trim().is_empty());
    match value {
        Value::Null | Value::String(_) => is_empty(value),
        Value::Bool(yes) => !yes && !is_label,
        Value::Number(number) => number.as_f64() == Some(0.0) && !is_label,
        Value::Array(values) => values.iter().all(is_empty),
        Value::Object(object) => object.is_empty(),
    }
}
