//! The entries of a project's log, as pages, streams and webhooks carry them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::{Actor, all};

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
        // The stored form of an event never renames a field, so it can serve as the public one.
        let mut details = match serde_json::to_value(&event.what) {
            Ok(Value::Object(details)) => details,
            _ => Map::new(),
        };
        details.shift_remove("type");
        Self {
            seq: event.seq,
            kind: event.what.verb(),
            at: event.at,
            actor: (&event.actor).into(),
            item: event.item.as_ref().map(subject),
            details,
        }
    }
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
