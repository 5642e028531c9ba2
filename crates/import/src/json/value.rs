//! A JSON value that remembers which of its parts were read.

use std::cell::Cell;

use serde_json::Value;

use crate::left_out::LeftOut;

/// Access is lenient: any field may be missing or of another type, and names match in any letter
/// case and with or without `_`, since one tool's `closedAt` is its own API's `closed_at`.
#[derive(Debug)]
pub(crate) enum Json {
    /// Also an empty text.
    Null,
    /// A string, number or boolean, and whether it was read.
    Scalar(String, Cell<bool>),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// What names an object such as a user or a label.
const NAMES: [&str; 5] = ["login", "name", "fullName", "displayName", "title"];

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        let text = match value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            Value::Bool(flag) => flag.to_string(),
            Value::Number(number) => number
                .as_f64()
                .filter(|_| number.is_f64())
                .map_or_else(|| number.to_string(), |float| float.to_string()),
            Value::Array(values) => {
                return Self::List(values.into_iter().map(Self::from).collect());
            }
            Value::Object(fields) => {
                let fields = fields.into_iter().map(|(name, value)| (name, value.into()));
                return Self::Object(fields.collect());
            }
        };
        if text.is_empty() { Self::Null } else { Self::Scalar(text, Cell::new(false)) }
    }
}

/// Looking, which marks nothing.
impl Json {
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = if let Self::Object(fields) = self { &fields[..] } else { &[] };
        fields.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.trim().bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        }
        let mut filled = self.fields().filter(|(_, value)| !matches!(value, Self::Null));
        filled.find(|(key, _)| letters(key).eq(letters(name))).map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn has_list(&self, name: &str) -> bool {
        matches!(self.get(name), Some(Self::List(_)))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// An array, GraphQL's `nodes`, or one value standing for a list of one.
    pub fn elements(&self) -> &[Self] {
        match self {
            Self::Null => &[],
            Self::List(values) => values,
            value => value.get("nodes").map_or(std::slice::from_ref(value), Self::elements),
        }
    }

    pub fn list(&self, name: &str) -> &[Self] {
        self.get(name).map_or(&[], Self::elements)
    }

    /// The text of a scalar, or the name of an object.
    pub fn seen(&self) -> &str {
        self.scalar().map_or("", |(text, _)| text)
    }

    pub fn peek(&self, name: &str) -> &str {
        self.get(name).map_or("", Self::seen)
    }

    fn scalar(&self) -> Option<(&str, &Cell<bool>)> {
        match self {
            Self::Scalar(text, read) => Some((text, read)),
            _ => NAMES.iter().find_map(|name| self.get(name)?.scalar()),
        }
    }

    /// Whether anything in it was read.
    pub fn is_touched(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Scalar(_, read) => read.get(),
            Self::List(values) => values.iter().any(Self::is_touched),
            Self::Object(fields) => fields.iter().any(|(_, value)| value.is_touched()),
        }
    }
}

/// Reading, for what goes into a row.
impl Json {
    /// What [`Self::seen`] gives.
    pub fn read(&self) -> &str {
        self.scalar().map_or("", |(text, read)| {
            read.set(true);
            text
        })
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).map_or("", Self::read)
    }

    /// The text of the first of these fields that has any.
    pub fn any_text(&self, names: &[&str]) -> &str {
        names.iter().map(|name| self.text(name)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.list(name).iter().map(Self::read).filter(|text| !text.is_empty())
    }

    /// Whether the field is `true`. One that is no boolean stays unread.
    pub fn flag(&self, name: &str) -> bool {
        let is = |word| self.peek(name).eq_ignore_ascii_case(word);
        (is("true") || is("false")) && self.text(name).eq_ignore_ascii_case("true")
    }

    /// All of it as Markdown, with a bullet for each element or field.
    pub fn to_markdown(&self) -> String {
        let bullet = |label: String, value: &Self| {
            let text = value.to_markdown();
            let is_nested = !label.is_empty() && !matches!(value, Self::Scalar(..));
            let gap = if is_nested { "\n" } else { " " };
            let entry = format!("{label}{gap}{text}");
            (!text.is_empty()).then(|| format!("- {}", entry.trim_start().replace('\n', "\n  ")))
        };
        let bullets: Vec<String> = match self {
            Self::Null | Self::Scalar(..) => return self.read().to_owned(),
            Self::List(values) => {
                values.iter().filter_map(|it| bullet(String::new(), it)).collect()
            }
            Self::Object(_) => {
                self.fields().filter_map(|(name, it)| bullet(format!("{name}:"), it)).collect()
            }
        };
        bullets.join("\n")
    }

    /// Marks all of it, as what is counted in another way or says nothing new.
    pub fn set_aside(&self) {
        match self {
            Self::Null => {}
            Self::Scalar(_, read) => read.set(true),
            Self::List(values) => values.iter().for_each(Self::set_aside),
            Self::Object(fields) => fields.iter().for_each(|(_, value)| value.set_aside()),
        }
    }

    /// Counts each value that was never read, under the outermost key of which nothing was.
    pub fn count_unread(&self, name: &str, left_out: &mut LeftOut) {
        self.count_under(name, false, left_out);
    }

    fn count_under(&self, name: &str, is_named: bool, left_out: &mut LeftOut) {
        match self {
            Self::Scalar(_, read) if !read.get() => left_out.named("value", name),
            Self::Null | Self::Scalar(..) => {}
            Self::List(values) => {
                values.iter().for_each(|value| value.count_under(name, is_named, left_out));
            }
            Self::Object(_) => {
                for (key, value) in self.fields() {
                    let name = if is_named { name } else { key };
                    value.count_under(name, is_named || !value.is_touched(), left_out);
                }
            }
        }
    }
}
