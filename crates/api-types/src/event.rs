//! The entries of a project's log, as pages, streams and webhooks carry them.

use chrono::{DateTime, Utc};
use evidence::Verdict;
use lists::{Editor, Particulars, What};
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

/// The item that an event is about, as the change left it.
#[derive(Serialize, ToSchema)]
struct Subject {
    key: String,
    title: String,
    /// `task`, `request` or `question`.
    kind: &'static str,
    /// Whom it was given to. A request or question is always some person's.
    #[serde(rename = "for")]
    assignee: Option<String>,
    /// A question's.
    options: Vec<String>,
    recommended: Option<String>,
    /// It is a task that can be begun.
    ready: bool,
    /// What the checks of an agent's tick come to, such as `check_failed` or `checks_passed`.
    #[schema(value_type = Option<String>)]
    verdict: Option<Verdict>,
    /// Where it was ticked, or is being worked on.
    branch: Option<String>,
}

impl From<&lists::Subject> for Subject {
    fn from(item: &lists::Subject) -> Self {
        let Particulars { assignee, options, recommended, ready, verdict, branch, .. } =
            item.about.as_deref().cloned().unwrap_or_default();
        let (key, title, kind) =
            (item.key.to_string(), item.title.clone(), item.key.list.kind().word());
        Self { key, title, kind, assignee, options, recommended, ready, verdict, branch }
    }
}

impl From<&lists::Event> for Event {
    fn from(event: &lists::Event) -> Self {
        Self {
            seq: event.seq,
            kind: event.what.verb(),
            at: event.at,
            actor: (&event.actor).into(),
            item: event.item.as_ref().map(Subject::from),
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
pub fn webhook_body(project: &str, link: &str, event: &lists::Event) -> String {
    let data = json!({ "project": project, "link": link, "event": Event::from(event) });
    json!({ "type": event.what.verb(), "timestamp": event.at, "data": data }).to_string()
}
