//! The Events extension: `events/list`, `poll`, `subscribe` and `unsubscribe`. rmcp has no types for it.

use accounts::{Access, Caller};
use axum::{
    Json,
    body::to_bytes,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use chrono::TimeDelta;
use lists::{Key, text::excerpt};
use rmcp::model::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};
use wakes::{Callback, EVENT, EventError, Feed, Polled, Start, Subscribed, WakeFilter};
use work::Fault;

use crate::{Door, endpoint::Answer, message::Message, rejection::Rejection};

const NOT_FOUND: ErrorCode = ErrorCode(-32023);
const QUOTA: ErrorCode = ErrorCode(-32025);
const UNSUPPORTED: ErrorCode = ErrorCode(-32026);
const CALLBACK_FAILED: ErrorCode = ErrorCode(-32027);
const PAGE: usize = 100;
const NEXT_POLL_MS: u32 = 5_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    name: String,
    arguments: Option<Arguments>,
    cursor: Option<String>,
    max_age_ms: Option<u64>,
    max_events: Option<usize>,
    ttl_ms: Option<u64>,
    delivery: Option<Delivery>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    project: Option<String>,
    key: Option<Key>,
    from: Option<Whose>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Whose {
    Me,
    Anyone,
}

#[derive(Deserialize)]
struct Delivery {
    mode: Option<String>,
    url: String,
    #[serde(default)]
    secret: String,
}

/// Adds the extension to the answer to `server/discover`. ChatGPT looks for it at the top.
pub async fn advertise(discovered: Response) -> Answer {
    let body = to_bytes(discovered.into_body(), usize::MAX).await.map_err(Fault::internal)?;
    let mut answer: Value = serde_json::from_slice(&body).map_err(Fault::internal)?;
    if let Some(capabilities) = answer.pointer_mut("/result/capabilities") {
        capabilities["extensions"]["io.modelcontextprotocol/events"] = json!({});
        capabilities["events"] = json!({});
    }
    Ok(Json(answer).into_response())
}

impl Door {
    /// `access` is to the address's project, if it has one.
    pub(crate) async fn events(
        &self,
        caller: &Caller,
        access: Option<Access>,
        message: &Message,
    ) -> Answer {
        let mut result = match message.method() {
            "events/list" => json!({ "events": [wakes::definition(access.is_none())] }),
            "events/poll" | "events/subscribe" | "events/unsubscribe" => {
                self.on_feed(caller, access, message).await?
            }
            _ => {
                let text = "Events come by events/subscribe or events/poll.";
                return Err(refusal(ErrorCode::METHOD_NOT_FOUND, text));
            }
        };
        result["resultType"] = "complete".into();
        Ok(Json(json!({ "jsonrpc": "2.0", "id": message.id(), "result": result })).into_response())
    }

    async fn on_feed(
        &self,
        caller: &Caller,
        access: Option<Access>,
        message: &Message,
    ) -> Result<Value, Rejection> {
        let params: Params = serde_path_to_error::deserialize(message.params())
            .map_err(|error| invalid(format!("{error}. events/list has the arguments.")))?;
        if params.name != EVENT {
            return Err(refusal(NOT_FOUND, format!("The only event here is {EVENT}.")));
        }
        let Arguments { project, key, from } = params.arguments.unwrap_or_default();
        let access = self.project_of_feed(caller, access, project).await?;
        self.work.accounts().pace_org(&access)?;
        let filter = WakeFilter { key, from_anyone: from == Some(Whose::Anyone) };
        let feed = Feed { access: &access, filter };
        let cursor = params.cursor.map(|cursor| cursor.parse::<u32>()).transpose();
        let cursor =
            cursor.map_err(|_| invalid("That is no cursor of ours. Send null to start anew."))?;
        let start = Start { cursor: cursor.map(Into::into), max_age: params.max_age_ms.map(span) };

        match (message.method(), params.delivery) {
            ("events/poll", _) => {
                let limit = params.max_events.unwrap_or(PAGE).clamp(1, PAGE);
                let Polled { events, cursor, is_truncated, has_more } =
                    self.wakes.poll(feed, start, limit).await?;
                Ok(json!({
                    "events": events, "cursor": cursor.to_string(), "truncated": is_truncated,
                    "hasMore": has_more, "nextPollMs": NEXT_POLL_MS,
                }))
            }
            (_, None) => Err(invalid("Give delivery, with the url of your receiver.")),
            (_, Some(Delivery { mode: Some(mode), .. })) if mode != "webhook" => {
                Err(refusal(UNSUPPORTED, "delivery.mode must be webhook. Or use events/poll."))
            }
            ("events/subscribe", Some(Delivery { url, secret, .. })) => {
                let callback =
                    Callback { url: &url, secret: &secret, life: params.ttl_ms.map(span) };
                let Subscribed { id, expires_at, cursor, is_truncated } =
                    self.wakes.subscribe(feed, callback, start).await?;
                Ok(json!({
                    "id": id, "refreshBefore": expires_at, "cursor": cursor.to_string(),
                    "truncated": is_truncated,
                }))
            }
            (_, Some(Delivery { url, .. })) => match self.wakes.unsubscribe(feed, &url).await? {
                true => Ok(json!({})),
                false => {
                    Err(refusal(NOT_FOUND, "You have no such subscription. It may have expired."))
                }
            },
        }
    }

    async fn project_of_feed(
        &self,
        caller: &Caller,
        of_address: Option<Access>,
        named: Option<String>,
    ) -> Result<Access, Rejection> {
        let accounts = self.work.accounts();
        let mut found = match (of_address, &named) {
            (Some(access), None) => return Ok(access),
            (Some(_), Some(_)) => {
                return Err(invalid("This address has one project. Leave out project."));
            }
            (None, Some(name)) => accounts.find_projects(caller, name).await?,
            (None, None) => accounts.projects(caller).await?,
        };
        match (found.pop(), named) {
            (Some(only), _) if found.is_empty() => Ok(only),
            (None, Some(name)) => {
                let text = format!("You have no project \"{}\". Call projects.", excerpt(&name));
                Err(refusal(NOT_FOUND, text))
            }
            _ => Err(invalid("Give project, as org/project. The projects tool lists yours.")),
        }
    }
}

/// No limit of ours comes near the longest.
fn span(milliseconds: u64) -> TimeDelta {
    TimeDelta::milliseconds(u32::try_from(milliseconds).unwrap_or(u32::MAX).into())
}

fn refusal(code: ErrorCode, text: impl Into<String>) -> Rejection {
    Rejection::new(StatusCode::OK, text).with_code(code)
}

fn invalid(text: impl Into<String>) -> Rejection {
    refusal(ErrorCode::INVALID_PARAMS, text)
}

impl From<EventError> for Rejection {
    fn from(error: EventError) -> Self {
        match error {
            EventError::Invalid(text) => invalid(text),
            EventError::TooMany(text) => refusal(QUOTA, text),
            EventError::Callback(text) => refusal(CALLBACK_FAILED, text),
            EventError::Fault(fault) => fault.into(),
        }
    }
}
