//! JSON-RPC batches, which only revision 2025-03-26 has.

use accounts::{Access, Caller};
use axum::{
    Json,
    body::to_bytes,
    http::{HeaderValue, StatusCode, request::Parts},
    response::IntoResponse,
};
use rmcp::model::ProtocolVersion;
use serde_json::Value;
use work::Fault;

use crate::{
    Door,
    endpoint::Answer,
    identity::IDEMPOTENCY_KEY,
    message::{Message, bad},
    rejection::Rejection,
};

const MOST_MESSAGES: usize = 50;

impl Door {
    /// Takes the messages in order. One that is turned away gets its error, and the rest go on.
    pub(crate) async fn batch(
        &self,
        caller: Caller,
        access: Option<Access>,
        parts: Parts,
        messages: Vec<Value>,
    ) -> Answer {
        check(&parts, &messages)?;
        // A client starts over on this 404, so it must be the status of the whole.
        self.transport(&caller, &parts.headers).await?;
        let mut answers = Vec::new();
        for (place, message) in messages.into_iter().enumerate() {
            let is_answered = !message["method"].is_string() || message.get("id").is_some();
            let id = message["id"].clone();
            let answer = async {
                let (parts, message) = (with_own_key(&parts, place), Message::new(message)?);
                self.answer(self.post(caller.clone(), access.clone(), parts, message, false).await?)
                    .await
            };
            let response =
                answer.await.map_err(|rejection| rejection.answering(&id)).into_response();
            let body = to_bytes(response.into_body(), usize::MAX).await.map_err(Fault::internal)?;
            if is_answered && !body.is_empty() {
                answers.push(serde_json::from_slice(&body).unwrap_or_else(|_| {
                    bad("This is no JSON-RPC message.").answering(&id).error()
                }));
            }
        }
        Ok(match answers.is_empty() {
            true => StatusCode::ACCEPTED.into_response(),
            false => Json::<Vec<Value>>(answers).into_response(),
        })
    }
}

fn check(parts: &Parts, messages: &[Value]) -> Result<(), Rejection> {
    let revision = parts.headers.get("mcp-protocol-version");
    let waits = |message: &&Value| message["params"]["name"] == "news";
    let fault = if revision.is_some_and(|it| it != ProtocolVersion::V_2025_03_26.as_str()) {
        "This revision has no batches. Send one JSON-RPC message to a request.".to_owned()
    } else if !(1..=MOST_MESSAGES).contains(&messages.len()) {
        format!("A batch holds from 1 to {MOST_MESSAGES} messages.")
    } else if messages.iter().any(|message| message["method"] == "initialize") {
        "Send initialize by itself, not in a batch.".to_owned()
    } else if messages.iter().filter(waits).count() > 1 {
        "A batch can call news once.".to_owned()
    } else {
        return Ok(());
    };
    Err(bad(fault))
}

/// The request's key stands for the whole batch, so each message gets one made from it.
fn with_own_key(parts: &Parts, place: usize) -> Parts {
    let mut parts = parts.clone();
    if let Some(key) = parts.headers.get_mut(IDEMPOTENCY_KEY)
        && let Ok(own) =
            HeaderValue::from_bytes(&[key.as_bytes(), format!(" #{place}").as_bytes()].concat())
    {
        *key = own;
    }
    parts
}
