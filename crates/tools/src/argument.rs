//! An argument's declaration, from which both its schema and its check follow.

use lists::{Layout, Status};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub blank: Blank,
    /// Empty where the name says it all: an agent pays for every byte.
    pub about: &'static str,
}

/// What `""`, `[]`, `{}`, `0` or `false` means for an argument that is not required.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blank {
    LeftOut,
    /// It takes something away, unless it is [padding](crate::padding).
    Clears,
    /// `false` brings something back, unless it pads a call that is about something else.
    Restores,
    /// `false` is a value like any other.
    Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    /// Text that a model may well send as a number, such as an option or a section called 2026.
    Label,
    Labels,
    Flag,
    Whole,
    Seconds,
    Key,
    /// One key or several, each perhaps with its version. A string, as for one key alone.
    SomeKeys,
    Keys,
    Fields,
    Status,
    Layout,
    Cursor,
    /// Titles, or objects with the arguments of [`SUBTASK`](crate::catalog::SUBTASK).
    Subtasks,
    /// Titles, or objects with the arguments of [`PLAN_ITEM`](crate::catalog::PLAN_ITEM).
    PlanItems,
}

impl Shape {
    pub const fn named(self, name: &'static str) -> Argument {
        Argument { name, shape: self, required: false, blank: Blank::LeftOut, about: "" }
    }

    fn schema(self) -> Value {
        match self {
            Self::Text | Self::Label | Self::Key | Self::SomeKeys | Self::Cursor => {
                json!({"type": "string"})
            }
            Self::Labels | Self::Keys => json!({"type": "array", "items": {"type": "string"}}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Whole => json!({"type": "integer"}),
            Self::Seconds => json!({"type": "number"}),
            Self::Fields => json!({"type": "object", "additionalProperties": {"type": "string"}}),
            Self::Status => json!({"type": "string", "enum": Status::ALL.map(Status::word)}),
            Self::Layout => json!({"type": "string", "enum": Layout::ALL.map(Layout::word)}),
            Self::Subtasks => {
                json!({"type": "array", "items": {"anyOf": [{"type": "string"}, open_item()]}})
            }
            Self::PlanItems => json!({"type": "array", "items": open_item()}),
        }
    }
}

/// Spelling out a nested item's arguments would double the size of `add` and `import`.
fn open_item() -> Value {
    json!({
        "type": "object",
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
        "additionalProperties": true,
    })
}

impl Argument {
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn blank(self, blank: Blank) -> Self {
        Self { blank, ..self }
    }

    pub const fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub fn schema(&self) -> Value {
        let mut schema = self.shape.schema();
        if !self.about.is_empty() {
            schema["description"] = self.about.into();
        }
        schema
    }

    /// What a value must be, with a right one to copy.
    pub fn expectation(&self) -> String {
        let (what, example) = match self.shape {
            Shape::Text | Shape::Label => ("a string", self.sample_text()),
            Shape::Labels if self.name == "options" => {
                ("an array of strings", r#"["SQLite: no server", "Postgres: scales"]"#)
            }
            Shape::Labels => ("an array of strings", r#"["one", "two"]"#),
            Shape::Flag => ("a boolean, true or false", "true"),
            Shape::Whole => ("a whole number from 1", "5"),
            Shape::Seconds => ("a number of seconds", "30"),
            Shape::Key => ("one item's key, as list shows it", r#""B-7m2d""#),
            Shape::SomeKeys => ("a key as list shows it, or several", r#""B-7m2d, B-g3ke""#),
            Shape::Keys => ("an array of keys, as list shows them", r#"["B-7m2d"]"#),
            Shape::Fields => ("an object of words and values", r#"{"prio": "high"}"#),
            Shape::Subtasks | Shape::PlanItems => {
                ("an array of titles or objects", r#"["Plan", {"title": "Build", "body": "…"}]"#)
            }
            Shape::Status => return one_of(&Status::ALL.map(Status::word)),
            Shape::Layout => return one_of(&Layout::ALL.map(Layout::word)),
            Shape::Cursor => {
                return "the string that a cut reply gave; leave it out to start over".into();
            }
        };
        format!("{what}, such as {}: {example}", self.name)
    }

    fn sample_text(&self) -> &'static str {
        match self.name {
            "title" => r#""Export invoices as CSV""#,
            "kind" => r#""question""#,
            "to" => r#""all""#,
            "project" => r#""acme/ledger""#,
            "format" => r#""markdown""#,
            "answer" | "option" | "recommended" => r#""1""#,
            _ => r#""some words""#,
        }
    }
}

fn one_of(words: &[&str]) -> String {
    format!("one of {}", words.join(", "))
}
