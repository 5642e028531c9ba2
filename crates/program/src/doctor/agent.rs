//! One agent: what in its settings stands in the way, and whether it was seen to work.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::servers::{self, Entry};
use super::settings::{Folders, Layer};
use super::{claude, codex};
use crate::install::{self, Agent, server};
use crate::link::Link;
use crate::session::trail;

/// Each with its remedy. An error is the one thing to mend first.
pub fn obstacles(agent: Agent, link: Option<&Link>) -> Result<Vec<String>> {
    let installed = install::is_installed(agent)?;
    let user = Layer::read(agent.servers_file())?;
    ensure!(installed, "{}; run `crewlist install {}`", not_installed(agent, &user), agent.word());
    let folders = Folders::here()?;
    match agent {
        Agent::Claude => claude::obstacles(&user, &folders, link),
        Agent::Codex => codex::obstacles(&user, &folders, link),
        Agent::Cursor => {
            let project = Layer::read(folders.root.join(".cursor/mcp.json"))?;
            let entries = [&project, &user].map(|layer| {
                Entry::all(&layer.value["mcpServers"], &layer.to_string(), |_| "take it out".into())
            });
            Ok(servers::obstacles(&entries.into_iter().flatten().collect::<Vec<_>>(), link))
        }
    }
}

fn not_installed(agent: Agent, user: &Layer) -> String {
    let servers = if agent == Agent::Codex { "mcp_servers" } else { "mcpServers" };
    let entry = &user.value[servers][server::NAME];
    match entry["command"].as_str() {
        _ if entry.is_null() => "not set up".to_owned(),
        command if !server::is_our_program(command) => "connected without the program".to_owned(),
        Some(path) if path.contains('/') && !Path::new(path).is_file() => {
            format!("set up to start {path}, which is gone")
        }
        _ => "set up in part, or for another copy or version of the program".to_owned(),
    }
}

/// How long ago a hook ran here. Flags and an organisation's remote policy are in no file that we
/// can read, so sound settings are not proof enough.
pub fn seen_working(agent: Agent, hooks: &Path, link: &Link) -> Result<Duration> {
    let next = format!("start {} here and send it a prompt", agent.title());
    let ran = trail::last_hook(agent.word(), link)
        .with_context(|| format!("set up, but no hook has run in this repository yet; {next}"))?;
    ensure!(
        ran >= hooks.metadata()?.modified()?,
        "no hook has run here since {} changed; {next}",
        hooks.display()
    );
    ensure!(
        trail::has_listed_tools(agent.word()),
        "its hooks run, but it has not loaded the tools; start it again, and look for crewlist under /mcp"
    );
    Ok(ran.elapsed().unwrap_or_default())
}
