//! Our entry among an agent's MCP servers.
//!
//! An entry of that name which does not start this program is the user's own connection. `install`
//! replaces it, and `uninstall` gives it back.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toml_edit::{Array, Item, Table, value};

use super::json::Json;
use crate::toml_file;

pub const NAME: &str = "crewlist";
/// Where our entry has Cursor put the folder that is open.
pub const WORKSPACE_VARIABLE: &str = "CREWLIST_WORKSPACE";

/// Settings of a connection by address. Codex won't start with one of them beside a command.
pub const BY_ADDRESS: [&str; 12] = [
    "url",
    "headers",
    "headersHelper",
    "bearer_token",
    "bearer_token_env_var",
    "http_headers",
    "http_headers_helper",
    "env_http_headers",
    "oauth",
    "oauth_resource",
    "auth",
    "scopes",
];
/// What the user chose about the tools, however they are reached. Nothing else of another
/// connection is carried over, since an agent may add settings that only suit an address.
const ABOUT_TOOLS: [&str; 8] = [
    "alwaysLoad",
    "timeout",
    "default_tools_approval_mode",
    "disabled_tools",
    "enabled_tools",
    "startup_timeout_sec",
    "tool_timeout_sec",
    "tools",
];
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

/// Whether an entry's command is this program, wherever it is kept.
pub fn is_our_program(command: Option<&str>) -> bool {
    command.and_then(|path| path.rsplit('/').next()).is_some_and(|name| name.starts_with(NAME))
}

fn stays(setting: &str, in_our_entry: bool) -> bool {
    if in_our_entry { !BY_ADDRESS.contains(&setting) } else { ABOUT_TOOLS.contains(&setting) }
}

pub fn add_json(text: &str, program: &str, with_workspace: bool) -> Result<String> {
    let json = Json::parse(text)?;
    let old = json.get(&["mcpServers", NAME]).unwrap_or_default();
    let ours = old["command"] == program || is_our_program(old["command"].as_str());
    let wanted = [("command", json!(program)), ("args", json!(["mcp"])), ("type", json!("stdio"))];
    for (name, value) in &wanted {
        json.set(&["mcpServers", NAME, name], value)?;
    }
    for name in old.as_object().into_iter().flat_map(|old| old.keys()) {
        if !stays(name, ours) && wanted.iter().all(|(set, _)| set != name) {
            json.remove(&["mcpServers", NAME, name]);
        }
    }
    if with_workspace {
        json.set(&["mcpServers", NAME, "env", WORKSPACE_VARIABLE], &json!("${workspaceFolder}"))?;
    }
    Ok(json.text())
}

pub fn remove_json(text: &str, before: &str) -> Result<String> {
    let (json, before) = (Json::parse(text)?, Json::parse(before)?);
    let is_theirs = |entry: &Value| !is_our_program(entry["command"].as_str());
    let theirs = |json: &Json| json.get(&["mcpServers", NAME]).filter(is_theirs);
    match theirs(&json).or_else(|| theirs(&before)) {
        Some(theirs) => json.set(&["mcpServers", NAME], &theirs)?,
        None => json.remove(&["mcpServers", NAME]),
    }
    Ok(json.text())
}

pub fn add_toml(text: &str, program: &str) -> Result<String> {
    let mut toml = toml_file::parse(text)?;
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
    let command = server.get("command").and_then(Item::as_str);
    let is_current = command == Some(program);
    let ours = is_current || is_our_program(command);
    let names: Vec<String> = server.iter().map(|(name, _)| name.to_owned()).collect();
    for name in names.iter().filter(|name| !stays(name, ours)) {
        server.remove(name);
    }
    if !is_current {
        server.insert("command", value(program));
    }
    let arguments = server.get("args").and_then(Item::as_array);
    if !arguments.is_some_and(|all| all.iter().map(|one| one.as_str()).eq([Some("mcp")])) {
        server.insert("args", value(Array::from_iter(["mcp"])));
    }
    for (name, default) in [
        ("env_vars", value(Array::from_iter(CODEX_VARIABLES))),
        ("required", value(true)),
        ("default_tools_approval_mode", value("approve")),
    ] {
        server.entry(name).or_insert(default);
    }
    Ok(if toml.to_string() == before { text.to_owned() } else { toml_file::text(&toml, text) })
}

pub fn remove_toml(text: &str, before: &str) -> Result<String> {
    let (mut toml, before) = (toml_file::parse(text)?, toml_file::parse(before)?);
    let is_ours = |entry: &Item| is_our_program(entry.get("command").and_then(Item::as_str));
    let servers = toml.get_mut("mcp_servers").and_then(Item::as_table_like_mut);
    let Some(servers) = servers.filter(|servers| servers.get(NAME).is_some_and(is_ours)) else {
        return Ok(text.to_owned());
    };
    match before.get("mcp_servers").and_then(|servers| servers.get(NAME)) {
        Some(theirs) if !is_ours(theirs) => servers.insert(NAME, theirs.clone()),
        _ => servers.remove(NAME),
    };
    Ok(toml_file::text(&toml, text))
}
