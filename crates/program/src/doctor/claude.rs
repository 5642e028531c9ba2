//! What in Claude Code's settings keeps our hooks or tools from running.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::servers::{self, Entry};
use super::settings::{Folders, Layer, deciding, elements, lists};
use crate::home;
use crate::install::Agent;
use crate::install::server::NAME;
use crate::link::Link;

const MANAGED: &str = match cfg!(target_os = "macos") {
    true => "/Library/Application Support/ClaudeCode",
    false => "/etc/claude-code",
};
/// Each starts Claude Code without the user's hooks.
const BARE_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const DENIALS: [&str; 4] = ["mcp__*", "mcp__crewlist", "mcp__crewlist__*", "mcp__crewlist__tick"];
const ASK_ADMIN: &str = "ask whoever manages Claude Code for you to allow Crewlist";

/// `user` is `.claude.json`.
pub fn obstacles(user: &Layer, folders: &Folders, link: Option<&Link>) -> Result<Vec<String>> {
    let mut layers = managed_layers()?;
    let managed = layers.len();
    let local = [&folders.here, &folders.main].map(|it| it.join(".claude/settings.local.json"));
    let shared = [folders.here.join(".claude/settings.json")];
    layers.extend(Layer::read_all(
        local.into_iter().chain(shared).chain(Agent::Claude.hooks_file()),
    )?);
    let (managed, all) = (&layers[..managed], &layers[..]);

    let mut found = hooks_off(managed, all);
    found.extend(tools_off(managed, all, &user.value["mcpServers"][NAME]));
    let exclusive = Layer::read(Path::new(MANAGED).join("managed-mcp.json"))?;
    if !exclusive.value.is_null() {
        let entries = Entry::all(&exclusive.value["mcpServers"], &exclusive.to_string(), |_| {
            ASK_ADMIN.into()
        });
        if entries.iter().all(|entry| entry.name != NAME) {
            found.push(format!("{exclusive} allows only its own MCP servers; {ASK_ADMIN}"));
        }
        found.extend(servers::obstacles(&entries, link));
        return Ok(found);
    }

    let projects = folders.entries(user);
    let is_off = |name: &str| projects.iter().any(|it| lists(&it["disabledMcpServers"], name));
    if is_off(NAME) {
        found.push("its crewlist server is disabled in this folder; enable it under /mcp".into());
    }
    let is_declined = |name: &str| {
        let mut settings = all.iter().map(|layer| &layer.value).chain(projects.iter().copied());
        settings.any(|settings| lists(&settings["disabledMcpjsonServers"], name))
    };
    let remove =
        |scope| move |name: &str| format!("run `claude mcp remove {name} --scope {scope}`");
    let files = Layer::read_all(folders.here.ancestors().map(|folder| folder.join(".mcp.json")))?;
    let mut entries = Vec::new();
    for project in &projects {
        entries.extend(Entry::all(&project["mcpServers"], "the local scope", remove("local")));
    }
    for file in &files {
        let listed = Entry::all(&file.value["mcpServers"], &file.to_string(), |name| {
            format!(
                "take it out, or list {name:?} under disabledMcpjsonServers in .claude/settings.local.json"
            )
        });
        entries.extend(listed.into_iter().filter(|entry| !is_declined(entry.name)));
    }
    entries.extend(Entry::all(&user.value["mcpServers"], "the user scope", remove("user")));
    entries.retain(|entry| !is_off(entry.name));
    found.extend(servers::obstacles(&entries, link));
    Ok(found)
}

/// The strongest first: the copy of the organisation's remote settings, then this computer's.
fn managed_layers() -> Result<Vec<Layer>> {
    let parts = std::fs::read_dir(Path::new(MANAGED).join("managed-settings.d"));
    let mut parts: Vec<_> = parts.into_iter().flatten().flatten().map(|it| it.path()).collect();
    parts.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    parts.sort_by(|a, b| b.cmp(a));
    let remote = Agent::Claude.folder().join("remote-settings.json");
    Layer::read_all(
        [remote].into_iter().chain(parts).chain([Path::new(MANAGED).join("managed-settings.json")]),
    )
}

fn hooks_off(managed: &[Layer], all: &[Layer]) -> Vec<String> {
    let mut found = Vec::new();
    if let Some((layer, Value::Bool(true))) = deciding(all, "/disableAllHooks") {
        found.push(format!("disableAllHooks in {layer} turns the hooks off; take it out"));
    }
    if let Some((layer, Value::Bool(true))) = deciding(managed, "/allowManagedHooksOnly") {
        found.push(format!("allowManagedHooksOnly in {layer} turns the hooks off; {ASK_ADMIN}"));
    }
    if let Some((layer, only)) = deciding(managed, "/strictPluginOnlyCustomization")
        && (only == true || lists(only, "hooks") || lists(only, "mcp"))
    {
        found.push(format!(
            "strictPluginOnlyCustomization in {layer} shuts out our entries; {ASK_ADMIN}"
        ));
    }
    let is_on = |value: &str| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on");
    for mode in BARE_MODES {
        match deciding(all, &format!("/env/{mode}")) {
            Some((layer, value)) if is_on(value.to_string().trim_matches('"')) => {
                found.push(format!("{mode} in {layer} turns the hooks off; take it out"));
            }
            _ if home::setting(mode).is_some_and(|value| is_on(&value)) => {
                found.push(format!("{mode} turns the hooks off; unset it"));
            }
            _ => {}
        }
    }
    found
}

/// `ours` is our entry among the servers.
fn tools_off(managed: &[Layer], all: &[Layer], ours: &Value) -> Vec<String> {
    let command = json!([ours["command"], "mcp"]);
    let by_name = |rule: &Value| rule["serverName"] == NAME;
    let by_command = |rule: &Value| rule["serverCommand"] == command;
    let mut found = Vec::new();
    for layer in all {
        if elements(&layer.value["deniedMcpServers"]).any(|rule| by_name(rule) || by_command(rule))
        {
            found.push(format!("deniedMcpServers in {layer} blocks the tools; have it taken out"));
        }
        let denied = &layer.value["permissions"]["deny"];
        if let Some(rule) = DENIALS.into_iter().find(|rule| lists(denied, rule)) {
            found.push(format!("{layer} denies {rule}, so it can't tick; have that taken out"));
        }
    }

    let managed_only =
        deciding(managed, "/allowManagedMcpServersOnly").is_some_and(|(_, it)| it == true);
    let counted = if managed_only { managed } else { all };
    if let Some((layer, _)) = deciding(counted, "/allowedMcpServers") {
        let rules: Vec<_> =
            counted.iter().flat_map(|it| elements(&it.value["allowedMcpServers"])).collect();
        // Once any rule gives a command, a name no longer lets a local server in.
        let needs_command = rules.iter().any(|rule| rule.get("serverCommand").is_some());
        if !rules.iter().any(|rule| if needs_command { by_command(rule) } else { by_name(rule) }) {
            let rule = json!({ "serverCommand": command });
            found.push(format!(
                "allowedMcpServers in {layer} leaves out the tools; have {rule} added"
            ));
        }
    }
    found
}
