//! Checks a call's arguments against their declarations, kindly to how models really call.

use std::{any::Any, borrow::Cow, collections::HashMap, time::Duration};

use lists::{Cursor, Fields, Key, KeyAt, Layout, Refusal, Status, limits, text::excerpt};
use serde_json::{Map, Value};

use crate::{
    argument::{Argument, Shape},
    catalog::{PLAN_ITEM, SUBTASK},
    hint, quote,
};

/// Arguments that passed, each held as the type of its shape.
#[derive(Default)]
pub(crate) struct Given(HashMap<&'static str, Box<dyn Any>>);

impl Given {
    /// # Panics
    /// If `T` is not the type of the argument's shape. A test sends every argument of every tool.
    pub fn take<T: 'static>(&mut self, name: &str) -> Option<T> {
        let value = self.0.remove(name)?.downcast();
        Some(*value.unwrap_or_else(|_| panic!("{name} is read as another type than its shape's")))
    }

    /// The argument, or the empty value of its type.
    pub fn get<T: Default + 'static>(&mut self, name: &str) -> T {
        self.take(name).unwrap_or_default()
    }

    /// Text where a blank means the same as leaving it out.
    pub fn filled(&mut self, name: &str) -> Option<String> {
        self.take(name).filter(|text: &String| !text.trim().is_empty())
    }

    pub fn key(&mut self, name: &str) -> Option<KeyAt> {
        self.take::<Option<KeyAt>>(name).flatten()
    }
}

/// `owner` names what takes the arguments: a tool, or an entry such as `subtasks[2]`.
pub(crate) fn check(
    owner: &str,
    declared: &[Argument],
    sent: &Map<String, Value>,
) -> Result<Given, Refusal> {
    let is_declared = |name: &str| declared.iter().any(|argument| argument.name == name);
    let unknown: Vec<_> = (sent.iter())
        .filter(|(name, value)| !value.is_null() && !is_declared(name))
        .map(|(name, _)| name.as_str())
        .collect();
    if !unknown.is_empty() {
        return Err(Refusal::Invalid(hint::unknown_arguments(owner, declared, &unknown)));
    }

    let mut given = Given::default();
    for argument in declared {
        match sent.get(argument.name).filter(|value| !value.is_null()) {
            Some(value) => {
                given.0.insert(argument.name, read(owner, argument, value)?);
            }
            None if argument.required => {
                let (name, expected) = (argument.name, argument.expectation());
                return Err(Refusal::Invalid(format!("{owner} needs {name}: {expected}.")));
            }
            None => {}
        }
    }
    Ok(given)
}

fn read(owner: &str, argument: &Argument, value: &Value) -> Result<Box<dyn Any>, Refusal> {
    fn boxed<T: 'static>(value: Option<T>) -> Option<Box<dyn Any>> {
        value.map(|value| Box::new(value) as _)
    }
    let word = value.as_str().map(str::trim);
    let read = match argument.shape {
        Shape::Text => boxed(value.as_str().map(quote::restore)),
        Shape::Label => boxed(label(value)),
        Shape::Labels => boxed(array(&unwrapped(value)).map(label).collect::<Option<Vec<_>>>()),
        Shape::Flag => boxed(value.as_bool().or_else(|| word?.to_lowercase().parse().ok())),
        Shape::Whole => {
            boxed(number(value).filter(|n| *n >= 1.0 && n.fract() == 0.0).map(|n| n as usize))
        }
        Shape::Seconds => {
            let most = limits::LONGEST_WAIT.as_secs_f64();
            boxed(number(value).map(|seconds| Duration::from_secs_f64(seconds.min(most))))
        }
        Shape::Key => {
            let only = value.as_array().filter(|keys| keys.len() == 1).and_then(|k| k[0].as_str());
            boxed(blank_or::<KeyAt>(word.or(only)).filter(|k| k.is_some() || !argument.required))
        }
        Shape::Keys => boxed(keys(value)),
        Shape::Fields => boxed(fields(value)),
        Shape::Status => boxed(blank_or::<Status>(word)),
        Shape::Layout => boxed(blank_or::<Layout>(word)),
        Shape::Cursor => boxed(blank_or::<Cursor>(word)),
        Shape::Subtasks => boxed(entries(owner, argument, SUBTASK, value)?),
        Shape::PlanItems => boxed(entries(owner, argument, PLAN_ITEM, value)?),
    };
    read.ok_or_else(|| {
        let (name, sent) = (argument.name, excerpt(&value.to_string()));
        let expected = argument.expectation();
        Refusal::Invalid(format!("{name} in {owner} can't be {sent}. It takes {expected}."))
    })
}

/// `Some(None)` for a blank, which models send for an argument that they have no use for.
fn blank_or<T: std::str::FromStr>(word: Option<&str>) -> Option<Option<T>> {
    match word? {
        "" => Some(None),
        word => word.parse().ok().map(Some),
    }
}

pub(crate) fn label(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(quote::restore(text)),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

/// The array or object that a string holds as JSON, or else the value itself.
fn unwrapped(value: &Value) -> Cow<'_, Value> {
    let json = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    json.and_then(|json| serde_json::from_str(json).ok()).map_or(Cow::Borrowed(value), Cow::Owned)
}

/// One value stands for a list of one, and a blank for none.
fn array(value: &Value) -> impl Iterator<Item = &Value> {
    let values = match value {
        Value::Array(values) => values.as_slice(),
        Value::String(text) if text.trim().is_empty() => &[],
        one => std::slice::from_ref(one),
    };
    values.iter().filter(|value| !value.is_null())
}

fn keys(value: &Value) -> Option<Vec<Key>> {
    let mut keys = Vec::new();
    for entry in array(&unwrapped(value)) {
        for word in entry.as_str()?.split([',', ' ']).filter(|word| !word.is_empty()) {
            keys.push(word.parse().ok()?);
        }
    }
    Some(keys)
}

fn fields(value: &Value) -> Option<Fields> {
    let field = |(name, value): (&String, &Value)| {
        let value = match value {
            Value::Null => String::new(),
            Value::Array(parts) => parts.iter().map(label).collect::<Option<Vec<_>>>()?.join(", "),
            one => label(one)?,
        };
        Some((quote::restore(name), value))
    };
    match &*unwrapped(value) {
        Value::Object(object) => object.iter().map(field).collect(),
        Value::String(text) if text.trim().is_empty() => Some(Fields::new()),
        _ => None,
    }
}

/// Nested items, each a title or an object. `None` if an entry is neither.
fn entries(
    owner: &str,
    argument: &Argument,
    declared: &[Argument],
    value: &Value,
) -> Result<Option<Vec<Given>>, Refusal> {
    let within = if owner.ends_with(']') { format!("{owner}.") } else { String::new() };
    limits::DEPTH.check(owner.matches("subtasks[").count())?;
    let mut entries = Vec::new();
    for (index, entry) in array(&unwrapped(value)).enumerate() {
        let inner = unwrapped(entry);
        let object = match (&*inner, entry) {
            (Value::Object(object), _) => object,
            (_, Value::String(_)) => &Map::from_iter([("title".into(), entry.clone())]),
            _ => return Ok(None),
        };
        entries.push(check(&format!("{within}{}[{index}]", argument.name), declared, object)?);
    }
    Ok(Some(entries))
}
