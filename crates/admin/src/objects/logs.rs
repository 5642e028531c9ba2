//! What has happened: events, audit entries and usage.

use accounts::manage;
use async_graphql::{ID, Json, SimpleObject};
use chrono::NaiveDate;
use lists::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An entry in a project's log.
#[derive(SimpleObject)]
pub(crate) struct Event {
    /// Its number in the log: from 1, without gaps.
    seq: i64,
    /// Such as `added`, `claimed`, `ticked` or `answered`.
    #[graphql(name = "type")]
    kind: &'static str,
    at: Time,
    /// Who did what, in one line.
    text: String,
    /// The key of the item that it is about.
    key: Option<String>,
    /// That item's title at the time.
    title: Option<String>,
    /// The name of the agent that did it; null if a person or Crewlist did.
    agent: Option<String>,
    /// The name of the person who did it, or whom the agent acts for.
    person: Option<String>,
    /// All of it, as the REST API and webhooks have it.
    json: Json<Value>,
}

impl From<&lists::Event> for Event {
    fn from(event: &lists::Event) -> Self {
        Self {
            seq: event.seq,
            kind: event.what.verb(),
            at: event.at,
            text: tools::tell(event),
            json: Json(serde_json::json!(api_types::Event::from(event))),
            key: event.item.as_ref().map(|item| item.key.to_string()),
            title: event.item.as_ref().map(|item| item.title.clone()),
            agent: event.actor.agent().map(|agent| agent.name.clone()),
            person: event.actor.person().map(|person| person.name.clone()),
        }
    }
}

/// A sign-in, or a change to credentials, members, projects or settings.
#[derive(SimpleObject)]
pub(crate) struct AuditEntry {
    /// Its number in the log: from 1, without gaps.
    seq: i64,
    at: Time,
    /// A noun and a verb, such as `token.create`.
    action: String,
    /// The name of what it was done to.
    target: String,
    details: Json<Value>,
    /// Null for the operator's commands and for what Crewlist does itself.
    actor_id: Option<ID>,
    actor_name: String,
    credential_id: Option<ID>,
    /// `login`, `token` or `connection`.
    credential_kind: Option<&'static str>,
    credential_name: Option<String>,
    /// The IP address that the request came from.
    address: Option<String>,
}

impl From<manage::AuditEntry> for AuditEntry {
    fn from(entry: manage::AuditEntry) -> Self {
        Self {
            seq: entry.seq,
            at: entry.at,
            action: entry.action,
            target: entry.target,
            details: Json(entry.details),
            actor_id: entry.person_id.map(ID::from),
            actor_name: entry.person_name,
            credential_id: entry.credential_id.map(ID::from),
            credential_kind: entry.credential_kind.map(|kind| kind.word()),
            credential_name: entry.credential_name,
            address: entry.address,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Date(pub NaiveDate);

async_graphql::scalar!(Date, "Date", "A day, such as `2026-01-31`.");

/// The calls that agents of one name made to one project on one day.
#[derive(SimpleObject)]
pub(crate) struct Usage {
    /// In UTC.
    day: Date,
    /// The project's slug.
    project: String,
    /// Another project may have its slug by now.
    project_deleted: bool,
    agent: String,
    calls: i64,
}

impl From<manage::Usage> for Usage {
    fn from(manage::Usage { day, project, project_deleted, agent, calls }: manage::Usage) -> Self {
        Self { day: Date(day), project, project_deleted, agent, calls }
    }
}
