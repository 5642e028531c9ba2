//! Wakes as MCP Events: their one type, their cursors, and polling.
//!
//! Only what a person did is an event. A subscriber does not say when a turn starts or who began
//! it, so there would be no way to bound two agents that keep each other going.

use accounts::Access;
use chrono::TimeDelta;
use jobs::LogReader;
use lists::{Seq, wake::Wake};
use serde_json::{Value, json};
use store::{Fault, ProjectTx, WakeFilter};

use crate::{Wakes, reader::WakeReader};

pub const EVENT: &str = "news.for_you";
/// As long as `store` keeps wakes.
const KEPT: TimeDelta = TimeDelta::days(30);

/// The events that one caller asks for.
#[derive(Clone, Copy)]
pub struct Feed<'a> {
    pub access: &'a Access,
    pub filter: WakeFilter,
}

/// Where in a feed to begin.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// Without one, from now on.
    pub cursor: Option<Seq>,
    pub max_age: Option<TimeDelta>,
}

pub struct Polled {
    pub events: Vec<Value>,
    pub cursor: Seq,
    /// Events may have been passed over, for their age.
    pub is_truncated: bool,
    pub has_more: bool,
}

#[derive(Debug)]
pub enum EventError {
    Invalid(String),
    TooMany(String),
    Callback(String),
    Fault(Fault),
}

impl From<Fault> for EventError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The entry in `events/list`. At a project's own address there is no `project` to give.
pub fn definition(takes_project: bool) -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let mut arguments = json!({
        "key": text("Only about this item, such as a question that you asked"),
        "from": {
            "enum": ["me", "anyone"],
            "description": "Whose messages and notes count: your own person's (the default), or anyone's on the project. Answers always count.",
        },
    });
    if takes_project {
        arguments["project"] = text("org/project. Needed if you have several.");
    }
    json!({
        "name": EVENT,
        "description": "A person answered your question, did your request, wrote to you, or opened your work again. Call the news tool to hear it.",
        "delivery": ["webhook", "poll"],
        "inputSchema": { "type": "object", "properties": arguments, "additionalProperties": false },
        "payloadSchema": {
            "type": "object",
            "properties": {
                "project": text("org/project"),
                "session": text("The session that it is for"),
                "reason": text("answered, declined, request_done, withdrawn, message, note, reopened or overturned"),
                "key": { "type": ["string", "null"] },
                "text": text("What to do next"),
            },
            "required": ["project", "session", "reason", "key", "text"],
        },
    })
}

/// `project` is its path.
pub(crate) fn occurrence(project: &str, wake: &Wake) -> Value {
    json!({
        "eventId": format!("evt_{}_{}", wake.at.timestamp_micros(), wake.seq),
        "name": EVENT,
        "timestamp": wake.at,
        "data": {
            "project": project, "session": wake.session, "reason": wake.cause.reason,
            "key": wake.cause.key, "text": tools::nudge(&[wake.cause]),
        },
    })
}

impl Wakes {
    pub async fn poll(&self, feed: Feed<'_>, start: Start, limit: usize) -> Result<Polled, Fault> {
        let mut tx = self.open(feed.access).await?;
        let (after, is_truncated) = feed.position(&mut tx, start).await?;
        // Before the wakes, so that none is found later that lies behind it.
        let read = tx.cursor_of(WakeReader::READER).await?;
        let credential = feed.access.caller().credential;
        let mut wakes = tx.wakes_of_credential(credential, feed.filter, after, limit + 1).await?;
        tx.commit().await?;

        let has_more = wakes.len() > limit;
        wakes.truncate(limit);
        let last = wakes.last().map_or(after, |wake| wake.seq);
        let project = feed.access.project().path();
        let events = wakes.iter().map(|wake| occurrence(&project, wake)).collect();
        Ok(Polled {
            events,
            cursor: if has_more { last } else { last.max(read) },
            is_truncated,
            has_more,
        })
    }
}

impl Feed<'_> {
    /// The event after which to begin, and whether any may have been passed over.
    pub(crate) async fn position(
        &self,
        tx: &mut ProjectTx,
        start: Start,
    ) -> Result<(Seq, bool), Fault> {
        let last = tx.last_event().await?;
        let Some(cursor) = start.cursor.filter(|&cursor| cursor < last) else {
            return Ok((last, start.cursor > Some(last)));
        };
        let oldest = tx.now().await? - start.max_age.map_or(KEPT, |age| age.min(KEPT));
        if tx.events(cursor, 1).await?.iter().all(|next| next.at >= oldest) {
            return Ok((cursor, false));
        }
        let too_old = tx.last_wake_before(self.access.caller().credential, oldest).await?;
        Ok((cursor.max(too_old.unwrap_or(0)), true))
    }
}
