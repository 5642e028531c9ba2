//! What goes into each agent's settings.
//!
//! Codex forgets that it trusts a hook when the entry changes, so these stay the same across releases.

use anyhow::Result;
use serde_json::{Value, json};

use super::json::Json;
use super::server::{self, NAME};

const PERMISSION: &str = "mcp__crewlist";
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
];
const CLAUDE_EVENTS: &[&str] = &["PreToolUse", "PostToolUseFailure"];
/// After these a session is idle.
const IDLE_EVENTS: &[&str] = &["SessionStart", "Stop"];
/// Claude Code ends a hook after its timeout, in seconds.
const LONGEST_IDLE: u32 = 14 * 24 * 3600;

#[derive(Clone, Copy)]
pub enum Part {
    ClaudeServer,
    CodexServer,
    CursorServer,
    ClaudeSettings,
    CodexHooks,
}

impl Part {
    /// `text` with our entries in it. `program` is this program's path.
    pub fn add(self, text: &str, program: &str) -> Result<String> {
        match self {
            Self::ClaudeServer => server::add_json(text, program, false),
            Self::CursorServer => server::add_json(text, program, true),
            Self::CodexServer => server::add_toml(text, program),
            Self::ClaudeSettings | Self::CodexHooks => self.add_hooks(text, program),
        }
    }

    fn add_hooks(self, text: &str, program: &str) -> Result<String> {
        let json = Json::parse(text)?;
        let command = |arguments: &str| format!("{} {arguments}", shell_word(program));
        let claude = matches!(self, Self::ClaudeSettings);
        let hook = command(if claude { "hook claude" } else { "hook codex" });
        for event in EVENTS.iter().chain(CLAUDE_EVENTS.iter().filter(|_| claude)) {
            let timeout = if *event == "SessionEnd" { 3 } else { 10 };
            let mut entry =
                json!({"hooks": [{"type": "command", "command": hook, "timeout": timeout}]});
            if *event == "PreToolUse" {
                entry["matcher"] = json!("mcp__crewlist__.*");
            }
            json.put(&["hooks", event], &entry, is_our_hook)?;
        }
        if claude {
            let waiter = json!({"hooks": [{
                "type": "command", "command": command("wait claude"), "asyncRewake": true, "timeout": LONGEST_IDLE,
            }]});
            for event in IDLE_EVENTS {
                json.put(&["hooks", event], &waiter, is_our_waiter)?;
            }
            json.put(&["permissions", "allow"], &json!(PERMISSION), |entry| entry == PERMISSION)?;
            if json.get(&["statusLine"]).is_none_or(|line| runs_us(&line, "statusline")) {
                let line = json!({"type": "command", "command": command("statusline"), "refreshInterval": 15});
                json.set(&["statusLine"], &line)?;
            }
        }
        Ok(json.text())
    }

    /// `text` without our entries, and with what they replaced in `before`.
    pub fn remove(self, text: &str, before: &str) -> Result<String> {
        match self {
            Self::ClaudeServer | Self::CursorServer => server::remove_json(text, before),
            Self::CodexServer => server::remove_toml(text, before),
            Self::ClaudeSettings | Self::CodexHooks => Self::remove_hooks(text, before),
        }
    }

    fn remove_hooks(text: &str, before: &str) -> Result<String> {
        let (json, before) = (Json::parse(text)?, Json::parse(before)?);
        let mut had_hooks = false;
        for event in EVENTS.iter().chain(CLAUDE_EVENTS) {
            had_hooks |= json.take(&["hooks", event], |it| is_our_hook(it) || is_our_waiter(it));
        }
        let allowed = before.get(&["permissions", "allow"]).unwrap_or_default();
        let was_allowed = allowed.as_array().is_some_and(|all| all.contains(&json!(PERMISSION)));
        if had_hooks && !was_allowed {
            json.take(&["permissions", "allow"], |entry| entry == PERMISSION);
        }
        if json.get(&["statusLine"]).is_some_and(|line| runs_us(&line, "statusline")) {
            json.remove(&["statusLine"]);
        }
        Ok(json.text())
    }
}

/// An entry that the user has added hooks of their own to is theirs.
pub fn is_our_hook(entry: &Value) -> bool {
    matches!(entry["hooks"].as_array().map(Vec::as_slice), Some([hook])
        if runs_us(hook, "hook claude") || runs_us(hook, "hook codex"))
}

fn is_our_waiter(entry: &Value) -> bool {
    matches!(entry["hooks"].as_array().map(Vec::as_slice), Some([hook]) if runs_us(hook, "wait claude"))
}

fn runs_us(entry: &Value, arguments: &str) -> bool {
    let program = entry["command"].as_str().and_then(|command| command.strip_suffix(arguments));
    program.map(str::trim_end).is_some_and(|program| match program.strip_prefix('\'') {
        Some(quoted) => quoted.ends_with("/crewlist'"),
        None => !program.contains(' ') && program.rsplit('/').next() == Some(NAME),
    })
}

fn shell_word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
