//! What goes into each agent's settings.
//!
//! Codex forgets that it trusts a hook when the entry changes, so these stay the same across releases.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::json::Json;

const NAME: &str = "crewlist";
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
/// Codex hides all others from the bridge, and so from the `gh` that it starts.
const CODEX_VARIABLES: [&str; 17] = [
    "CREWLIST_HOME",
    "CREWLIST_URL",
    "CREWLIST_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GH_HOST",
    "GH_CONFIG_DIR",
    "XDG_CONFIG_HOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "HTTPS_PROXY",
    "NO_PROXY",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

#[derive(Clone, Copy)]
pub enum Part {
    JsonServer,
    TomlServer,
    ClaudeSettings,
    CodexHooks,
}

impl Part {
    /// `text` with our entries in it. `program` is this program's path.
    pub fn add(self, text: &str, program: &str) -> Result<String> {
        if matches!(self, Self::TomlServer) {
            return add_toml_server(text, program);
        }
        let json = Json::parse(text)?;
        let command = |arguments: &str| format!("{} {arguments}", shell_word(program));
        if matches!(self, Self::JsonServer) {
            json.set(&["mcpServers", NAME, "command"], &json!(program))?;
            json.set(&["mcpServers", NAME, "args"], &json!(["mcp"]))?;
            json.set(&["mcpServers", NAME, "type"], &json!("stdio"))?;
            for remote in ["url", "headers"] {
                json.remove(&["mcpServers", NAME, remote]);
            }
            return Ok(json.text());
        }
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
            json.put(&["permissions", "allow"], &json!(PERMISSION), |entry| entry == PERMISSION)?;
            if json.get(&["statusLine"]).is_none_or(|line| runs_us(&line, "statusline")) {
                let line = json!({"type": "command", "command": command("statusline"), "refreshInterval": 15});
                json.set(&["statusLine"], &line)?;
            }
        }
        Ok(json.text())
    }

    /// `text` without our entries. A connection by address is the user's own: it stays, and if
    /// ours replaced one in `before`, that comes back.
    pub fn remove(self, text: &str, before: &str) -> Result<String> {
        if matches!(self, Self::TomlServer) {
            return remove_toml_server(text, before);
        }
        let (json, before) = (Json::parse(text)?, Json::parse(before)?);
        let by_address =
            |json: &Json| json.get(&["mcpServers", NAME]).filter(|it| it.get("url").is_some());
        match by_address(&json).or_else(|| by_address(&before)) {
            Some(theirs) => json.set(&["mcpServers", NAME], &theirs)?,
            None => json.remove(&["mcpServers", NAME]),
        }
        let mut had_hooks = false;
        for event in EVENTS.iter().chain(CLAUDE_EVENTS) {
            had_hooks |= json.take(&["hooks", event], is_our_hook);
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

fn add_toml_server(text: &str, program: &str) -> Result<String> {
    let mut toml: DocumentMut = text.parse()?;
    let before = toml.to_string();
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = toml.entry("mcp_servers").or_insert(Item::Table(implicit));
    let servers = servers.as_table_like_mut().context("mcp_servers is not a table")?;
    if !servers.contains_key(NAME) {
        servers.insert(NAME, Item::Table(Table::new()));
    }
    let server = servers
        .get_mut(NAME)
        .and_then(Item::as_table_like_mut)
        .context("mcp_servers.crewlist is not a table")?;
    for remote in ["url", "bearer_token_env_var", "http_headers"] {
        server.remove(remote);
    }
    if server.get("command").and_then(Item::as_str) != Some(program) {
        server.insert("command", value(program));
    }
    for (name, default) in [
        ("args", value(Array::from_iter(["mcp"]))),
        ("env_vars", value(Array::from_iter(CODEX_VARIABLES))),
        ("required", value(true)),
        ("default_tools_approval_mode", value("approve")),
    ] {
        server.entry(name).or_insert(default);
    }
    let after = toml.to_string();
    Ok(if after == before { text.to_owned() } else { same_line_ends(text, after) })
}

fn remove_toml_server(text: &str, before: &str) -> Result<String> {
    let (mut toml, before): (DocumentMut, DocumentMut) = (text.parse()?, before.parse()?);
    let by_address = |server: &Item| server.get("url").is_some();
    let servers = toml.get_mut("mcp_servers").and_then(Item::as_table_like_mut);
    let ours = servers.filter(|servers| servers.get(NAME).is_some_and(|it| !by_address(it)));
    let Some(servers) = ours else { return Ok(text.to_owned()) };
    match before.get("mcp_servers").and_then(|servers| servers.get(NAME)) {
        Some(theirs) if by_address(theirs) => servers.insert(NAME, theirs.clone()),
        _ => servers.remove(NAME),
    };
    Ok(same_line_ends(text, toml.to_string()))
}

/// `toml_edit` writes every line end as a bare newline.
fn same_line_ends(original: &str, edited: String) -> String {
    if original.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    }
}

/// An entry that the user has added hooks of their own to is theirs.
fn is_our_hook(entry: &Value) -> bool {
    matches!(entry["hooks"].as_array().map(Vec::as_slice), Some([hook])
        if runs_us(hook, "hook claude") || runs_us(hook, "hook codex"))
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
