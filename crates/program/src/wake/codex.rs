//! Codex has no hook that wakes it, but the daemon behind its terminals starts a turn on request.
//! The nudge goes in as a tool's output, and so never passes for the user's words.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::{WebSocketStream, client_async};

use super::{Idle, LOOK_EVERY};
use crate::install::Agent;
use crate::link::Link;
use crate::process;
use crate::session::{Identity, Session};

const PATIENCE: Duration = Duration::from_secs(10);
const LOOK_FOR_THREAD_EVERY: Duration = Duration::from_secs(15);

pub fn socket() -> PathBuf {
    Agent::Codex.folder().join("app-server-control/app-server-control.sock")
}

/// For the hook at a turn's end. `home` is where the conversation began.
pub fn wait_later(home: &Link, thread: &str) {
    if socket().exists() {
        process::detach(&home.checkout.root, &["wait", "codex", "--", thread]);
    }
}

pub async fn wait(thread: String) -> Result<()> {
    let link = Link::here()?;
    let identity = Identity::new("codex", thread.clone(), None);
    let Some(idle) = Idle::begin(Session::new(&link, identity), link)? else { return Ok(()) };
    // `codex exec` keeps its thread to itself, and takes no second turn.
    if !is_loaded(&thread).await {
        return Ok(());
    }
    let gone = async {
        sleep(LOOK_FOR_THREAD_EVERY).await;
        while is_loaded(&thread).await {
            sleep(LOOK_FOR_THREAD_EVERY).await;
        }
    };
    let Some(nudge) = idle.nudge(gone).await? else { return Ok(()) };
    let mut daemon = Daemon::connect().await?;
    // The turn whose end started this may not be quite over.
    while daemon.status(&thread).await? == "active" && idle.is_current() {
        sleep(LOOK_EVERY / 5).await;
    }
    if !idle.is_current() {
        return Ok(());
    }
    let output =
        json!({ "name": "wake", "namespace": "crewlist", "output": tools::nudge(&nudge.causes) });
    let turn = json!({ "threadId": thread, "input": [], "toolOutput": output });
    daemon.call("turn/start", turn).await.context("Codex could not be woken")?;
    idle.nudged(&nudge)
}

/// A daemon that is only slow to answer has not gone.
async fn is_loaded(thread: &str) -> bool {
    let status = async { Daemon::connect().await?.status(thread).await };
    match status.await {
        Ok(status) => status != "notLoaded",
        Err(error) => error.is::<tokio::time::error::Elapsed>(),
    }
}

pub struct Daemon {
    socket: WebSocketStream<UnixStream>,
    calls: u32,
}

impl Daemon {
    pub async fn connect() -> Result<Self> {
        let stream = UnixStream::connect(socket().canonicalize()?).await?;
        let (socket, _) = timeout(PATIENCE, client_async("ws://localhost/", stream)).await??;
        let mut daemon = Self { socket, calls: 0 };
        let client = json!({ "name": "crewlist", "version": env!("CARGO_PKG_VERSION") });
        daemon.call("initialize", json!({ "clientInfo": client })).await?;
        daemon.send(json!({ "method": "initialized" })).await?;
        Ok(daemon)
    }

    async fn status(&mut self, thread: &str) -> Result<String> {
        let read = self.call("thread/read", json!({ "threadId": thread })).await?;
        Ok(read["thread"]["status"]["type"].as_str().unwrap_or_default().to_owned())
    }

    async fn send(&mut self, message: Value) -> Result<()> {
        Ok(self.socket.send(message.to_string().into()).await?)
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        self.send(json!({ "id": self.calls, "method": method, "params": params })).await?;
        while let Some(frame) = timeout(PATIENCE, self.socket.next()).await? {
            let mut answer: Value = serde_json::from_slice(&frame?.into_data()).unwrap_or_default();
            if answer["id"] == self.calls && answer["method"].is_null() {
                match answer["error"]["message"].as_str() {
                    Some(error) => bail!("its daemon refused {method}: {error}"),
                    None => return Ok(answer["result"].take()),
                }
            }
        }
        bail!("its daemon hung up")
    }
}
