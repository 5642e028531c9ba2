//! `hook`: every event from Claude Code and Codex. It never fails and never keeps the agent waiting.

mod ending;
mod event;
mod payload;
mod record;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use chrono::{TimeDelta, Utc};
use serde_json::json;

pub use self::event::Event;
use self::payload::Payload;
use crate::client::Client;
use crate::link::Link;
use crate::session::{LookupKey, Session, Whereabouts, trail};
use crate::{home, sync, wake};

/// How long after its start a hook stops waiting for the server. The rest of 300 ms and 2 s is
/// for leaving.
const PATIENCE: Duration = Duration::from_millis(250);
const PATIENCE_AT_START: Duration = Duration::from_millis(1800);
/// What the server gets even when git has used up the time.
const LEAST_WAIT: Duration = Duration::from_millis(50);
/// How long a busy agent goes without its news.
const QUIET: TimeDelta = TimeDelta::seconds(30);
/// The most that an agent takes from a hook, in characters.
const LONGEST_TEXT: usize = 9000;

pub fn run(agent: &str) {
    std::panic::set_hook(Box::new(|panic| {
        trail::trouble(&anyhow!("a hook crashed at {:?}", panic.location()));
    }));
    if let Ok(Err(error)) = std::panic::catch_unwind(|| handle(agent)) {
        trail::trouble(&error);
    }
}

fn handle(agent: &str) -> Result<()> {
    let started = Instant::now();
    let Some(Event { identity, folder, home, payload }) = Event::read(agent)? else {
        return Ok(());
    };
    let session = Session::new(&home, identity);
    let elsewhere = (folder != payload.cwd).then(|| session.link_at(&payload.cwd)).flatten();
    let link = elsewhere.unwrap_or_else(|| home.clone());
    Hook { session, link, home, folder, payload, started }.handle()
}

struct Hook {
    /// Of the checkout that the event is from.
    link: Link,
    /// Where the conversation began, and the link there.
    folder: PathBuf,
    home: Link,
    session: Session,
    payload: Payload,
    started: Instant,
}

impl Hook {
    fn handle(&self) -> Result<()> {
        match self.payload.hook_event_name.as_str() {
            "SessionStart" | "SubagentStart" => self.start(),
            "UserPromptSubmit" => {
                self.introduce()?;
                self.session.change(|state| state.waking.begin_turn(self.payload.is_typed()))?;
                self.record_background_endings()?;
                self.session.look(&self.link)?;
                // Text from this hook would join the user's turn, and nobody is there to vouch for it.
                if self.payload.is_nudge() {
                    return Ok(());
                }
                self.contact(true, PATIENCE);
                self.show()
            }
            "PreToolUse" => match &self.payload.tool_use_id {
                Some(call) if self.payload.is_our_tool() => {
                    LookupKey::Call(call).leave(&self.whereabouts())
                }
                _ => Ok(()),
            },
            "PostToolUse" | "PostToolUseFailure" if !self.payload.is_our_tool() => {
                self.after_tool()
            }
            "Stop" => {
                if self.session.identity.agent == "codex" && self.payload.agent_id.is_none() {
                    wake::codex::wait_later(&self.home, &self.payload.session_id);
                }
                self.session.look_everywhere(&self.link)?;
                self.contact(false, PATIENCE);
                Ok(())
            }
            // An agent's own background work stops without ever having started.
            "SessionEnd" | "SubagentStop" if self.session.state().is_located() => {
                self.session.look_everywhere(&self.link)?;
                self.session.end()?;
                self.contact(false, PATIENCE);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn start(&self) -> Result<()> {
        self.introduce()?;
        self.session.change(|state| {
            (state.owes_brief, state.shell_folder) = (true, Some(self.payload.cwd.clone()));
        })?;
        self.session.look(&self.link)?;
        let top = self.session.identity.subagent.is_none();
        self.contact(true, if top { PATIENCE_AT_START } else { PATIENCE });
        if top {
            sync::later(&self.link);
        }
        self.show()
    }

    fn after_tool(&self) -> Result<()> {
        self.record_edits()?;
        if let Some(line) = self.payload.command() {
            self.record_command(line)?;
        }
        let state = self.session.state();
        // A bridge that the agent restarts ends its sessions, though they go on.
        if !state.watching || state.ended {
            self.introduce()?;
        }
        let due = state.tried.is_none_or(|tried| (Utc::now() - tried).abs() >= QUIET);
        if due {
            self.session.look(&self.link)?;
        }
        // What an earlier hook could not send is left to the bridge, or every hook would wait.
        if due || (state.untried && state.has_unsent()) {
            self.contact(true, PATIENCE);
        } else if !state.has_text() {
            return Ok(());
        }
        self.show()
    }

    fn whereabouts(&self) -> Whereabouts {
        Whereabouts { identity: self.session.identity.clone(), folder: self.folder.clone() }
    }

    /// Lets the bridge find this session, and `doctor` see that hooks run.
    fn introduce(&self) -> Result<()> {
        let identity = &self.session.identity;
        LookupKey::Session(identity).leave(&self.whereabouts())?;
        let pid = home::setting("CLAUDE_PID").and_then(|pid| pid.parse().ok());
        if let Some(pid) = pid.filter(|_| identity.agent == "claude" && identity.subagent.is_none())
        {
            LookupKey::Process(pid).leave(&self.whereabouts())?;
        }
        trail::hook_ran(&identity.agent, &self.link)?;
        self.session.change(|state| {
            state.watching = true;
            state.resume();
        })
    }

    fn contact(&self, listen: bool, patience: Duration) {
        let attempt = crate::block_on(async {
            self.session.change(|state| {
                state.untried = false;
                state.tried = listen.then(Utc::now).or(state.tried);
            })?;
            let client = Client::new(&self.session.server)?;
            let wait = patience.saturating_sub(self.started.elapsed()).max(LEAST_WAIT);
            match tokio::time::timeout(wait, self.session.deliver(&client, listen)).await {
                Ok(delivered) => delivered?,
                // The server may only be far away. What it answers is shown by the next hook.
                Err(_) => sync::send_later(),
            }
            Ok(())
        });
        if let Err(error) = attempt {
            trail::trouble(&error);
        }
    }

    fn show(&self) -> Result<()> {
        let Some(text) = self.session.change(|state| state.take_text(LONGEST_TEXT))? else {
            return Ok(());
        };
        let event = &self.payload.hook_event_name;
        let output =
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}});
        Ok(writeln!(std::io::stdout(), "{output}")?)
    }
}
