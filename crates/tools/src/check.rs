//! Checks a call's arguments against their declarations, kindly to how models really call.

use std::{any::Any, borrow::Cow, collections::HashMap, time::Duration};

use lists::{Cursor, Fields, Key, KeyAt, Layout, Refusal, Status, limits, text::excerpt};
use serde_json::{Map, Value};

use crate::{
    argument::{Argument, Blank, Shape},
    catalog::{PLAN_ITEM, SUBTASK},
    garbled, hint, padding, quote,
};

/// Arguments that passed, each held as the type of its shape.
#[derive(Default)]
pub(crate) struct Given {
    values: HashMap<&'static str, Box<dyn Any>>,
    /// The blanks that could have cleared something, and were taken as left out.
    pub padding: Vec<&'static str>,
}

impl Given {
    /// # Panics
    /// If `T` is not the type of the argument's shape. A test sends every argument of every tool.
    pub fn take<T: 'static>(&mut self, name: &str) -> Option<T> {
        let value = self.values.remove(name)?.downcast();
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

    /// Whether all that was given has been taken, but for what says where the call goes.
    pub fn is_used_up(&self) -> bool {
        self.values.keys().all(|name| ["project", "session"].contains(name))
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

    // A file may hold any text.
    if owner != "import"
        && let Some((lost, host)) = garbled::swallowed(declared, sent)
    {
        return Err(Refusal::Invalid(format!(
            "{lost} ended up inside {host} in {owner}, as part of its text. Call again with {lost} \
             as an argument of its own. If that text is meant, put it in backticks."
        )));
    }

    let padding = padding::find(declared, sent);
    let clearing = padding.iter().filter(|argument| argument.blank == Blank::Clears);
    let mut given = Given { padding: clearing.map(|it| it.name).collect(), ..Given::default() };
    for argument in declared.iter().filter(|it| padding.iter().all(|blank| blank.name != it.name)) {
        match sent.get(argument.name).filter(|value| !value.is_null()) {
            Some(value) => {
                given.values.insert(argument.name, read(owner, argument, value)?);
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
    let is_none = word.is_some_and(|word| word.eq_ignore_ascii_case("none"));
    let read = match argument.shape {
        Shape::Key if is_none && argument.blank == Blank::Clears => boxed(Some(None::<KeyAt>)),
        Shape::Labels | Shape::Subtasks | Shape::PlanItems if is_garbled_list(value) => None,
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
        Shape::SomeKeys => boxed(keys::<KeyAt>(value).filter(|keys| !keys.is_empty())),
        Shape::Keys => boxed(keys::<Key>(value)),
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
        let reason = format!("{name} in {owner} can't be {sent}. It takes {expected}.");
        let takes_keys = matches!(argument.shape, Shape::Key | Shape::SomeKeys | Shape::Keys);
        match stray_key(value).filter(|_| takes_keys) {
            Some(sent) => Refusal::NotAKey { sent, reason },
            None => Refusal::Invalid(reason),
        }
    })
}

/// The first word that stands for a key and is none. It may be an id from another tracker.
fn stray_key(value: &Value) -> Option<String> {
    let entries: Vec<_> = array(&unwrapped(value)).filter_map(label).collect();
    let mut words = entries.iter().flat_map(|entry| entry.split(',')).map(excerpt);
    words.find(|word| !word.is_empty() && word.parse::<Key>().is_err())
}

/// One string stands for a list of one, but not if it was meant as several.
fn is_garbled_list(value: &Value) -> bool {
    match &*unwrapped(value) {
        Value::String(text) => garbled::is_literal(text) || text.trim().contains('\n'),
        Value::Array(entries) if entries.len() == 1 => {
            let only = unwrapped(&entries[0]);
            let is_whole_literal = |it: &str| garbled::is_literal(it) && it.ends_with([']', '}']);
            only.is_array() || only.as_str().is_some_and(is_whole_literal)
        }
        _ => false,
    }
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

fn keys<K: std::str::FromStr>(value: &Value) -> Option<Vec<K>> {
    let mut keys = Vec::new();
    for entry in array(&unwrapped(value)) {
        for word in entry.as_str()?.split([',', ' ', '\n']).filter(|word| !word.is_empty()) {
            if !word.eq_ignore_ascii_case("none") {
                keys.push(word.parse().ok()?);
            }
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
