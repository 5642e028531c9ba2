//! What in Codex's settings keeps our hooks or tools from running.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::servers::{self, Entry, SHARED_VARIABLES};
use super::settings::{Folders, Layer, deciding, elements, lists};
use crate::home;
use crate::install::server::{BY_ADDRESS, NAME};
use crate::install::{Agent, is_our_hook};
use crate::link::Link;

const MANAGED: &str = "/etc/codex";
const ASK_ADMIN: &str = "ask whoever manages Codex for you to allow Crewlist";

/// `user` is the user's `config.toml`.
pub fn obstacles(user: &Layer, folders: &Folders, link: Option<&Link>) -> Result<Vec<String>> {
    let managed = |name: &str| Path::new(MANAGED).join(name);
    // Codex asks about a project that it does not know, and reads its settings after a yes.
    let trust = folders.entries(user).into_iter().find_map(|it| it["trust_level"].as_str());
    let project = folders.upwards().filter(|_| trust != Some("untrusted"));
    let layers = Layer::read_all(
        [managed("managed_config.toml")]
            .into_iter()
            .chain(project.map(|folder| folder.join(".codex/config.toml")))
            .chain([user.path.clone(), managed("config.toml")]),
    )?;

    let mut found = required(&Layer::read(managed("requirements.toml"))?, user);
    let switch = deciding(&layers, "/features/hooks");
    if let Some((layer, Value::Bool(false))) = switch.or(deciding(&layers, "/features/codex_hooks"))
    {
        found.push(format!("{layer} turns hooks off; set hooks = true under [features]"));
    }
    found.extend(untrusted(user)?);
    found.extend(tools_off(&layers));

    let merged = merged_servers(&layers);
    let mut entries = Vec::new();
    for (name, value) in merged.iter().filter(|(_, value)| value["enabled"] != false) {
        let defines = |layer: &&Layer| {
            ["url", "command", "args", "env"]
                .iter()
                .any(|it| !layer.value["mcp_servers"][name][it].is_null())
        };
        let source = layers.iter().find(defines).unwrap_or(user).to_string();
        entries.push(Entry { name, value, source, removal: "take it out".to_owned() });
    }
    found.extend(servers::obstacles(&entries, link));
    Ok(found)
}

/// Codex merges the layers' entries setting by setting.
fn merged_servers(layers: &[Layer]) -> serde_json::Map<String, Value> {
    let mut merged = serde_json::Map::new();
    let entries = layers.iter().rev().filter_map(|layer| layer.value["mcp_servers"].as_object());
    for (name, entry) in entries.flatten() {
        for (setting, value) in entry.as_object().into_iter().flatten() {
            merged.entry(name).or_insert_with(|| json!({}))[setting] = value.clone();
        }
    }
    merged
}

fn required(requirements: &Layer, user: &Layer) -> Vec<String> {
    let (rules, mut found) = (&requirements.value, Vec::new());
    let switches = ["hooks", "codex_hooks"].map(|name| &rules["features"][name]);
    if rules["allow_managed_hooks_only"] == true || switches.contains(&&Value::Bool(false)) {
        found.push(format!("{requirements} turns our hooks off; {ASK_ADMIN}"));
    }
    if let Some(allowed) = rules.get("mcp_servers") {
        let command = &allowed[NAME]["identity"]["command"];
        let program = command.get("executable").unwrap_or(command);
        if *program != user.value["mcp_servers"][NAME]["command"] {
            found.push(format!("{requirements} leaves out our MCP server; {ASK_ADMIN}"));
        }
    }
    found
}

fn tools_off(layers: &[Layer]) -> Vec<String> {
    let setting = |name: &str| deciding(layers, &format!("/mcp_servers/{NAME}/{name}"));
    let mut found = Vec::new();
    if let Some((layer, Value::Bool(false))) = setting("enabled") {
        found.push(format!("{layer} disables our MCP server; take out enabled = false"));
    }
    let left_out = setting("enabled_tools").filter(|(_, tools)| !lists(tools, "tick"));
    if let Some((layer, _)) =
        left_out.or(setting("disabled_tools").filter(|(_, it)| lists(it, "tick")))
    {
        found.push(format!("{layer} hides the tick tool; mend enabled_tools or disabled_tools"));
    }
    // An entry with a `url` is told of as one that hides ours.
    if setting("url").is_none()
        && let Some((name, (layer, _))) = BY_ADDRESS.iter().find_map(|it| Some((it, setting(it)?)))
    {
        found.push(format!("{name} in {layer} is for a connection by address; take it out"));
    }
    if let Some((layer, passed)) = setting("env_vars") {
        let is_passed = |name: &str| elements(passed).any(|it| it == name || it["name"] == name);
        let hidden =
            SHARED_VARIABLES.into_iter().filter(|it| home::setting(it).is_some() && !is_passed(it));
        found.extend(
            hidden.map(|name| format!("the tools don't get {name}; add it to env_vars in {layer}")),
        );
    }
    found
}

/// Codex runs a hook only while the user's settings hold the hash of that very entry at that position.
fn untrusted(user: &Layer) -> Result<Option<String>> {
    let Some(path) = Agent::Codex.hooks_file() else { return Ok(None) };
    let hooks = Layer::read(path)?;
    // Codex follows the links in `CODEX_HOME`, but not in its default folder.
    let real = Agent::Codex.folder().canonicalize()?.join("hooks.json");
    let file = if home::setting("CODEX_HOME").is_some() { &real } else { &hooks.path }.display();
    let mut skipped = Vec::new();
    for (event, groups) in hooks.value["hooks"].as_object().into_iter().flatten() {
        let name = snake_case(event);
        for (position, group) in elements(groups).enumerate().filter(|(_, it)| is_our_hook(it)) {
            let state = &user.value["hooks"]["state"][format!("{file}:{name}:{position}:0")];
            if state["enabled"] == false || state["trusted_hash"] != hash(&name, &group["hooks"][0])
            {
                skipped.push(event.as_str());
            }
        }
    }
    Ok((!skipped.is_empty()).then(|| {
        format!(
            "the program is set up, but Codex skips its hooks for {}; start Codex, type /hooks, and \
             trust and enable them",
            skipped.join(", ")
        )
    }))
}

/// Codex's hash of a hook: its settings as compact JSON with sorted names.
fn hash(event: &str, hook: &Value) -> String {
    let hook = json!({"async": false, "command": hook["command"], "timeout": hook["timeout"], "type": "command"});
    let entry = json!({"event_name": event, "hooks": [hook]});
    format!("sha256:{}", hex::encode(Sha256::digest(entry.to_string())))
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
