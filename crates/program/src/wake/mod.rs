//! `wait`: what runs beside an idle session, and starts its next turn when there is news for it.
//!
//! Each turn's end starts one, and the next prompt or the session's end stops it.

mod claude;
pub mod codex;
pub mod settings;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use evidence::wire::Wait;
use lists::wake::Nudge;
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use self::settings::Settings;
use crate::client::{Client, Failure};
use crate::home;
use crate::link::Link;
use crate::session::{Session, trail};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Two of the server's heartbeats, and some.
const SILENCE: Duration = Duration::from_secs(50);
/// The server ends a wait well before this.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// The part of a session's state that is about waking it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Waking {
    /// Names the one process that may wake it.
    waiter: Option<String>,
    nudged: i64,
    /// A person has typed a prompt that the server has not been told of.
    prompted: bool,
    /// When the agent had last been shown all that was fetched for it, by the server's clock.
    pub caught_up: Option<DateTime<Utc>>,
}

impl Waking {
    pub fn begin_turn(&mut self, by_person: bool) {
        self.waiter = None;
        self.prompted |= by_person;
    }
}

#[derive(clap::Subcommand)]
pub enum Waiter {
    /// As a hook, which reads its event from stdin and wakes by its exit code
    Claude,
    /// For this thread, in the current folder
    Codex { thread: String },
}

impl Waiter {
    /// Claude Code takes any failure for a message, so trouble is only noted for `doctor`.
    pub async fn run(self) -> ExitCode {
        let ended = match self {
            Self::Claude => claude::wait().await,
            Self::Codex { thread } => codex::wait(thread).await.map(|()| ExitCode::SUCCESS),
        };
        ended.inspect_err(trail::trouble).unwrap_or(ExitCode::SUCCESS)
    }
}

/// One stretch of a session's idleness.
struct Idle {
    session: Session,
    link: Link,
    id: String,
}

impl Idle {
    /// Takes over from any earlier waiter. None where waking is off, or is a runner's job.
    fn begin(session: Session, link: Link) -> Result<Option<Self>> {
        if session.identity.run.is_some() || !Settings::read()?.is_on(&link) {
            return Ok(None);
        }
        let id = home::random_id();
        session.change(|state| state.waking.waiter = Some(id.clone()))?;
        Ok(Some(Self { session, link, id }))
    }

    /// None if the session stops being idle, or `agent_gone` returns, first.
    async fn nudge(&self, agent_gone: impl Future<Output = ()>) -> Result<Option<Nudge>> {
        tokio::select! {
            nudge = self.persist() => nudge,
            () = self.over() => Ok(None),
            () = agent_gone => Ok(None),
        }
    }

    fn is_current(&self) -> bool {
        let state = self.session.state();
        !state.ended && state.waking.waiter.as_ref() == Some(&self.id)
    }

    async fn over(&self) {
        while self.is_current() {
            sleep(LOOK_EVERY).await;
        }
    }

    /// Call it once the agent has the nudge, or is sure to get it.
    fn nudged(&self, nudge: &Nudge) -> Result<()> {
        self.session.change(|state| state.waking.nudged = nudge.through)
    }

    /// Outlasts restarts and outages, however long.
    async fn persist(&self) -> Result<Option<Nudge>> {
        let (client, mut pause) = (Client::new(&self.session.server)?, SHORTEST_PAUSE);
        loop {
            let settings = Settings::read()?;
            if !settings.is_on(&self.link) {
                return Ok(None);
            }
            match self.ask(&client, &settings, &mut pause).await {
                // Whom the person has stopped trusting meanwhile wakes nothing.
                Ok(Some(nudge)) if Settings::read()? == settings => {
                    return Ok(self.is_current().then_some(nudge));
                }
                Ok(_) => {}
                Err(failure) if failure.is_passing() => {}
                Err(Failure::Refused { code: Some(code), .. }) if code == "read_only" => {
                    return Ok(None);
                }
                Err(failure) => return Err(failure).context("an idle agent can't be woken"),
            }
            sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn ask(
        &self,
        client: &Client,
        settings: &Settings,
        pause: &mut Duration,
    ) -> Result<Option<Nudge>, Failure> {
        // A hook's fetch may still be under way, and would take the news out from under the wait.
        self.session.deliver(client, false).await?;
        let state = self.session.state();
        let wait = Wait {
            after: state.waking.nudged,
            prompted: state.waking.prompted,
            unshown_since: state.waking.caught_up.filter(|_| state.has_text()),
            trusts: settings.trusted(&self.session.server),
        };
        let request = self.session.request(client, &self.link.api("wakes"), &home::random_id());
        let sent = timeout(SILENCE, client.send(request.json(&wait).timeout(LONGEST_WAIT))).await;
        let mut response = sent.map_err(|silent| client.unreachable(silent))??;
        if response.status() == StatusCode::NO_CONTENT {
            return Ok(None);
        }
        *pause = SHORTEST_PAUSE;
        if wait.prompted {
            // Unless another prompt has come since.
            self.session.change(|state| {
                state.waking.prompted &= state.waking.waiter.as_ref() != Some(&self.id);
            })?;
        }
        let mut body = Vec::new();
        loop {
            let chunk = tokio::select! {
                chunk = timeout(SILENCE, response.chunk()) => chunk,
                () = settings.changed() => return Ok(None),
            };
            let chunk = chunk.map_err(|silent| client.unreachable(silent))?;
            let Some(chunk) = chunk.map_err(|broken| client.unreachable(broken))? else { break };
            body.extend(chunk);
        }
        serde_json::from_slice(&body).map_err(|cut_off| client.unreachable(cut_off))
    }
}
