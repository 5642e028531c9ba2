//! The entries of a project's log, as pages, streams and webhooks carry them.

use chrono::{DateTime, Utc};
use lists::{Editor, What};
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{Actor, Agent, all};

#[derive(Serialize, ToSchema)]
pub struct Event {
    /// Its number in the project's log: from 1, without gaps.
    seq: i64,
    /// What happened, such as `added`, `claimed`, `ticked`, `answered` or `messaged`. More may come.
    #[serde(rename = "type")]
    kind: &'static str,
    at: DateTime<Utc>,
    actor: Actor,
    item: Option<Subject>,
    /// What else there is to say about this type of event.
    #[schema(value_type = Object)]
    details: Map<String, Value>,
}

/// The item that an event is about, as it was then.
#[derive(Serialize, ToSchema)]
struct Subject {
    key: String,
    title: String,
}

impl From<&lists::Event> for Event {
    fn from(event: &lists::Event) -> Self {
        let subject = |item: &lists::Subject| Subject {
            key: item.key.to_string(),
            title: item.title.clone(),
        };
        Self {
            seq: event.seq,
            kind: event.what.verb(),
            at: event.at,
            actor: (&event.actor).into(),
            item: event.item.as_ref().map(subject),
            details: details(&event.what),
        }
    }
}

/// The stored form of an event never renames a field, so it can serve as the public one. Agents are
/// put in the shape that they have elsewhere in this API.
fn details(what: &What) -> Map<String, Value> {
    let agent = |agent: &lists::Agent| json!(Agent::from(agent));
    let editor = |it: &Editor| {
        let task = it.task.as_ref().map(|task| json!({ "key": task.key, "title": task.title }));
        json!({ "agent": agent(&it.agent), "task": task, "at": it.at })
    };
    let reshaped = match what {
        What::Claimed { taken_from: Some(from) } => Some(("taken_from", agent(from))),
        What::Lapsed { holder, .. } => Some(("holder", agent(holder))),
        What::HandedOver { to } | What::HandedBack { to } => Some(("to", agent(to))),
        What::Receipt { reader, .. } => Some(("reader", agent(reader))),
        What::SameFile { editors, .. } => Some(("editors", editors.iter().map(editor).collect())),
        What::Ran { usage, .. } => Some(("usage", json!(super::RunUsage::from(*usage)))),
        // These three are all told as `arranged`.
        What::ListChanged { .. } => Some(("what", "list".into())),
        What::SectionChanged { .. } => Some(("what", "section".into())),
        What::ViewChanged { .. } => Some(("what", "view".into())),
        // And these two as `configured`.
        What::InstructionsChanged { .. } => Some(("what", "instructions".into())),
        What::GateChanged { .. } => Some(("what", "gate".into())),
        _ => None,
    };
    let Ok(Value::Object(mut details)) = serde_json::to_value(what) else { return Map::new() };
    details.shift_remove("type");
    details.extend(reshaped.map(|(name, value)| (name.to_owned(), value)));
    details
}

#[derive(Serialize, ToSchema)]
pub struct History {
    events: Vec<Event>,
    /// Pass it as `from` for older events. Null when there are none.
    next: Option<String>,
}

impl From<&lists::History> for History {
    fn from(history: &lists::History) -> Self {
        Self { events: all(&history.events), next: history.next.as_ref().map(ToString::to_string) }
    }
}

/// The body of the webhook that tells of an event in the project at `org/project`.
pub fn webhook_body(project: &str, event: &lists::Event) -> String {
    let data = json!({ "project": project, "event": Event::from(event) });
    json!({ "type": event.what.verb(), "timestamp": event.at, "data": data }).to_string()
}
