//! `hook`: every event from Claude Code and Codex. It never fails and never keeps the agent waiting.

mod ending;
mod payload;
mod record;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use chrono::{TimeDelta, Utc};
use serde_json::json;

use self::payload::Payload;
use crate::client::Client;
use crate::link::Link;
use crate::session::{Identity, LookupKey, Session, Whereabouts, trail};
use crate::{home, sync};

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
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    ensure!(
        matches!(agent, "claude" | "codex"),
        "a hook was started for the unknown agent {agent:?}"
    );
    let input = without_lone_surrogates(&input);
    if payload::is_from_cursor(&input) {
        return Ok(());
    }
    // The parser's own message may quote the payload.
    let payload: Payload = serde_json::from_str(&input)
        .ok()
        .with_context(|| format!("{agent} sent a hook event that could not be read"))?;
    let identity = Identity {
        agent: agent.to_owned(),
        conversation: payload.session_id.clone(),
        subagent: payload.agent_id.clone(),
    };
    let Some((folder, home)) = home_of(&identity, &payload) else { return Ok(()) };
    let session = Session::new(&home, identity);
    let link =
        if folder == payload.cwd { home } else { session.link_at(&payload.cwd).unwrap_or(home) };
    Hook { session, link, folder, payload, started }.handle()
}

/// The linked folder that a conversation began in. It decides the project, wherever commands run.
fn home_of(identity: &Identity, payload: &Payload) -> Option<(PathBuf, Link)> {
    let begins =
        payload.hook_event_name == "SessionStart" && payload.source.as_deref() != Some("compact");
    let parent = Identity { subagent: None, ..identity.clone() };
    let known = if begins { None } else { LookupKey::Session(&parent).find() };
    let mut folders = known.map(|known| known.folder).into_iter().chain([payload.cwd.clone()]);
    folders.find_map(|folder| Link::at(&folder).ok().map(|link| (folder, link)))
}

/// JavaScript cuts long output in the middle of a character, and its JSON then holds half of one.
fn without_lone_surrogates(input: &[u8]) -> String {
    let text = String::from_utf8_lossy(input);
    if !text.contains("\\ud") || serde_json::from_str::<serde_json::Value>(&text).is_ok() {
        return text.into_owned();
    }
    text.replace("\\ud", "\\u2")
}

struct Hook {
    /// Of the checkout that the event is from.
    link: Link,
    /// Where the conversation began.
    folder: PathBuf,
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
                self.record_background_endings()?;
                self.session.look(&self.link)?;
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
                self.session.look_everywhere(&self.link)?;
                self.contact(false, PATIENCE);
                Ok(())
            }
            // An agent's own background work stops without ever having started.
            "SessionEnd" | "SubagentStop" if self.session.state().is_located() => {
                self.session.look_everywhere(&self.link)?;
                self.session.change(|state| state.end())?;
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
