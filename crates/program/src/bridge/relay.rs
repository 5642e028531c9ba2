//! Passes one tool call on to the server.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::RequestBuilder;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep, timeout};

use super::account::AccountSession;
use super::chats;
use crate::client::{Client, Failure};
use crate::link::Link;
use crate::session::Session;
use crate::{home, sync};

/// Long enough for a restart, and short of the minute after which agents give up.
const RETRY_FOR: Duration = Duration::from_secs(30);
const LONGEST_CALL: Duration = Duration::from_secs(55);

#[derive(Clone, Copy)]
enum Sender<'a> {
    Linked(&'a Session),
    Account(&'a AccountSession),
}

impl Sender<'_> {
    fn request(self, client: &Client, key: &str) -> RequestBuilder {
        let request = match self {
            Self::Linked(session) => {
                session.request(client, &addresses::project_mcp(&session.project), key)
            }
            Self::Account(session) => session.request(client, key),
        };
        request
            .header("Accept", "application/json, text/event-stream")
            .header("MCP-Protocol-Version", "2025-11-25")
            .timeout(LONGEST_CALL)
    }
}

/// Sent if a wait is given up. To hang up is not enough: a proxy may keep the request open, and the
/// wait would then use up news that nobody reads.
struct Cancellation(Option<(Client, RequestBuilder)>);

impl Drop for Cancellation {
    fn drop(&mut self) {
        if let Some(((client, request), runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            runtime.spawn(async move { client.send(request).await });
        }
    }
}

pub async fn call(
    client: &Client,
    link: &Link,
    session: &Session,
    call: &CallToolRequestParams,
) -> Result<CallToolResult> {
    // Claims and ticks bound a task's evidence, so the server must know of all that came before.
    let bounds_evidence = matches!(call.name.as_ref(), "claim" | "tick");
    let located = session.change(|state| {
        state.resume();
        state.place_told &= !bounds_evidence;
        state.is_located()
    })?;
    let mut advice = None;
    if bounds_evidence || !located {
        let (session, link) = (session.clone(), link.clone());
        let name = call.name.clone();
        let look = move || match name.as_ref() {
            "claim" => session.look_before_claim(&link).map(|()| None),
            "tick" => session.look_before_tick(&link),
            _ => session.look(&link).map(|_| None),
        };
        advice = tokio::task::spawn_blocking(look).await??;
    }
    let mut result = send(client, Sender::Linked(session), call).await?;
    let argument = |name: &str| call.arguments.as_ref().and_then(|all| all.get(name));
    let ends_work = match call.name.as_ref() {
        "tick" => argument("done").is_none_or(|done| done != false),
        name => name == "claim" && !chats::is_claim(call),
    };
    if ends_work && result.is_error != Some(true) {
        session.change(|state| state.stretch.end())?;
        result.content.extend(advice.map(ContentBlock::text));
    }
    if let Some(text) = session.change(|state| state.take_text(usize::MAX))? {
        result.content.insert(result.content.len().min(1), ContentBlock::text(text));
    }
    if call.name == "tick" {
        sync::later(link);
    }
    Ok(result)
}

pub async fn call_account(
    client: &Client,
    session: &AccountSession,
    call: &CallToolRequestParams,
) -> Result<CallToolResult> {
    send(client, Sender::Account(session), call).await
}

async fn send(
    client: &Client,
    sender: Sender<'_>,
    call: &CallToolRequestParams,
) -> Result<CallToolResult> {
    let answer = timeout(LONGEST_CALL, persist(client, sender, call)).await;
    Ok(answer.context(
        "the server did not answer in time; use list to see whether the call was done",
    )??)
}

async fn persist(
    client: &Client,
    sender: Sender<'_>,
    call: &CallToolRequestParams,
) -> Result<CallToolResult, Failure> {
    let key = home::random_id();
    let farewell = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": key}});
    let farewell =
        (call.name == "news").then(|| sender.request(client, &home::random_id()).json(&farewell));
    let mut cancellation = Cancellation(farewell.map(|request| (client.clone(), request)));
    let start = Instant::now();
    let mut pause = Duration::from_millis(100);
    loop {
        match attempt(client, sender, call, &key).await {
            Err(failure) if failure.is_passing() && start.elapsed() < RETRY_FOR => {
                sleep(pause).await;
            }
            answer => {
                cancellation.0 = None;
                return answer;
            }
        }
        pause = (pause * 2).min(Duration::from_secs(2));
    }
}

async fn attempt(
    client: &Client,
    sender: Sender<'_>,
    call: &CallToolRequestParams,
    key: &str,
) -> Result<CallToolResult, Failure> {
    // Any other failure will meet the call too, and be better worded there.
    if let Sender::Linked(session) = sender
        && let Err(failure) = session.deliver(client, false).await
        && failure.is_passing()
    {
        return Err(failure);
    }
    // The client's `_meta` stays here: it holds local paths.
    let params =
        json!({"name": call.name, "arguments": call.arguments.clone().unwrap_or_default()});
    let body = json!({"jsonrpc": "2.0", "id": key, "method": "tools/call", "params": params});
    let request = sender.request(client, key).json(&body);
    let mut answer: Value = client.json(request).await?;
    if let Some(message) = answer["error"]["message"].as_str() {
        return Err(anyhow::anyhow!("{message}").into());
    }
    let result = answer.get_mut("result").map(Value::take).unwrap_or_default();
    let result: CallToolResult =
        serde_json::from_value(result).context("the server's answer could not be read")?;
    Ok(match result.is_error {
        Some(true) => CallToolResult::error(result.content),
        _ => CallToolResult::success(result.content),
    })
}
