//! Passes one tool call on to the server.

use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use crate::client::{Client, Failure};
use crate::link::Link;
use crate::session::{Session, State};
use crate::{home, sync};

/// Long enough for a restart, and short of the minute after which agents give up.
const RETRY_FOR: Duration = Duration::from_secs(30);
const LONGEST_CALL: Duration = Duration::from_secs(55);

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
    if bounds_evidence || !located {
        let (session, link) = (session.clone(), link.clone());
        tokio::task::spawn_blocking(move || session.look(&link)).await??;
    }
    let answer = timeout(LONGEST_CALL, persist(client, session, call)).await;
    let mut result = answer.context(
        "the server did not answer in time; use list to see whether the call was done",
    )??;
    if let Some(text) = session.change(|state| state.take_text())? {
        result.content.insert(result.content.len().min(1), ContentBlock::text(text));
    }
    if call.name == "tick" {
        session.change(State::begin_next_task)?;
        sync::later(link);
    }
    Ok(result)
}

async fn persist(
    client: &Client,
    session: &Session,
    call: &CallToolRequestParams,
) -> Result<CallToolResult, Failure> {
    let key = home::random_id();
    let start = Instant::now();
    let mut pause = Duration::from_millis(100);
    loop {
        match attempt(client, session, call, &key).await {
            Err(failure) if failure.is_passing() && start.elapsed() < RETRY_FOR => {
                sleep(pause).await;
            }
            answer => return answer,
        }
        pause = (pause * 2).min(Duration::from_secs(2));
    }
}

async fn attempt(
    client: &Client,
    session: &Session,
    call: &CallToolRequestParams,
    key: &str,
) -> Result<CallToolResult, Failure> {
    // Any other failure will meet the call too, and be better worded there.
    if let Err(failure) = session.deliver(client, false).await
        && failure.is_passing()
    {
        return Err(failure);
    }
    // The client's `_meta` stays here: it holds local paths.
    let params =
        json!({"name": call.name, "arguments": call.arguments.clone().unwrap_or_default()});
    let request = session
        .request(client, &format!("/p/{}/mcp", session.project), key)
        .header("Accept", "application/json, text/event-stream")
        .header("MCP-Protocol-Version", "2025-11-25")
        .timeout(LONGEST_CALL)
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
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
