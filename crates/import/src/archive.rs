//! The `crewlist` JSON format, as it is both written and read.
//!
//! These types are a promise to every file ever exported. Add only fields that have a default;
//! anything else needs a new [`VERSION`], and a way to read the old one.

use lists::{ChoiceSource, Fields, Gate, Key, Letter, Seq, Time, View};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub(crate) const VERSION: u32 = 1;

/// A project's file. An org's file has these under `projects`.
#[derive(Deserialize)]
pub(crate) struct Archive {
    #[serde(default)]
    pub project: Project,
    #[serde(default)]
    pub lists: Vec<List>,
    #[serde(default)]
    pub views: Vec<View>,
    pub items: Vec<Item>,
    #[serde(default)]
    pub history: Vec<Event<Box<RawValue>>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Project {
    pub name: String,
    /// `org/project`.
    pub path: String,
    pub exported_at: Time,
    /// A string, since tools that read JSON numbers as floats would round it.
    pub key_seed: String,
    pub keys_used: i32,
    pub gate: Gate,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    /// Only an org's import archives a project.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct List {
    pub letter: Letter,
    pub name: String,
    #[serde(default)]
    pub sections: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parked_sections: Vec<String>,
}

/// Items are in the order of the lists, each before its subtasks. The key's letter gives the list.
#[derive(Serialize, Deserialize)]
pub(crate) struct Item {
    pub key: Key,
    pub serial: i32,
    pub version: i32,
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Key>,
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Key>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recommended: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done: Option<Done>,
    /// A person's No to a question or request, with the reason as its note. It has no `done` then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declined: Option<Done>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reopened: Option<Reopening>,
    /// The needs that were opened again under it, and that it still waits on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reopened_needs: Vec<Key>,
    /// The branch on which it was ticked, if its work was lost since. It has no `done` then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_on: Option<String>,
    /// That work had been merged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reverted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_with: Option<Key>,
    /// The forge's issue that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue: Option<lists::Issue>,
    /// Its pull requests in their stored form, for the record. No import reads them, since a file
    /// could say anything in the forge's name.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub pulls: Vec<lists::Link>,
    /// For the record too. A run belongs to a computer and a person here.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<api_types::Run>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    pub added_at: Time,
    pub changed_at: Time,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Choice {
    pub text: String,
    pub source: ChoiceSource,
    pub by: String,
    pub at: Time,
    /// The number of the event that first chose this text.
    pub event: Seq,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Done {
    pub by: String,
    pub at: Time,
    pub event: Seq,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The stored form of its evidence, left open like an event's `what`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Value>,
}

/// The latest time that an item was opened again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reopening {
    pub by: String,
    pub at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many of its notes are from earlier rounds.
    pub notes_before: usize,
    /// The times of the closing notes among those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undone_ticks: Vec<Time>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Note {
    pub summary: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub body: String,
    pub by: String,
    /// Left out by 0.1.0, whose files tell an agent only by its name: `claude for Dana`.
    #[serde(default)]
    pub by_person: Option<bool>,
    pub at: Time,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Event<What = Value> {
    pub number: Seq,
    pub at: Time,
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
    /// The item's title at the time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its [`lists::Particulars`], left open like `what`.
    #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
    pub about: Option<What>,
    /// A [`lists::What`], left open so that a later version's kinds of event don't spoil the file.
    pub what: What,
}
