//! Whether an agent's calls would go through this program, and through nothing else.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use url::Url;

use super::settings::elements;
use crate::install::server::{NAME, is_our_program};
use crate::link::Link;
use crate::{home, process};

/// The hooks and the bridge must agree on these, or they are two sessions to the server.
pub const SHARED_VARIABLES: [&str; 3] = ["CREWLIST_HOME", "CREWLIST_URL", "CREWLIST_TOKEN"];

/// One MCP server in an agent's settings.
pub struct Entry<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    /// Where it is, in words.
    pub source: String,
    /// How to take it out, in words.
    pub removal: String,
}

impl<'a> Entry<'a> {
    pub fn all(servers: &'a Value, source: &str, removal: impl Fn(&str) -> String) -> Vec<Self> {
        let entry = |(name, value): (&'a String, _)| Self {
            name,
            value,
            source: source.to_owned(),
            removal: removal(name),
        };
        servers.as_object().into_iter().flatten().map(entry).collect()
    }

    fn starts_the_bridge(&self) -> bool {
        let command = expand(self.value["command"].as_str().unwrap_or_default());
        let exists = match command.contains('/') {
            true => Path::new(&command).is_file(),
            false => process::on_path(&command).is_some(),
        };
        let is_command = self.value.get("url").is_none();
        is_command
            && exists
            && is_our_program(Some(&command))
            && elements(&self.value["args"]).eq(["mcp"])
    }

    /// Whether it reaches the link's project by address, itself or through a proxy that it starts.
    fn goes_around(&self, link: &Link) -> bool {
        let Ok(server) = Url::parse(&link.settings.server) else { return false };
        let paths = [addresses::MCP.to_owned(), addresses::project_mcp(&link.settings.project)];
        let words = elements(&self.value["args"]).chain([&self.value["url"]]);
        words.filter_map(|word| Url::parse(&expand(word.as_str()?)).ok()).any(|url| {
            let path = url.path().trim_end_matches('/');
            endpoint(&url) == endpoint(&server)
                && paths.iter().any(|it| it.eq_ignore_ascii_case(path))
        })
    }
}

/// `entries` come in the agent's order of precedence: of each name, the first counts.
pub fn obstacles(entries: &[Entry<'_>], link: Option<&Link>) -> Vec<String> {
    let mut names = HashSet::new();
    let mut found = Vec::new();
    for entry in entries.iter().filter(|entry| names.insert(entry.name)) {
        let Entry { name, source, removal, value } = entry;
        if *name != NAME {
            if link.is_some_and(|link| entry.goes_around(link)) {
                found.push(format!(
                    "{name:?} in {source} is a second connection to this project, and a tick \
                     through it carries no evidence; {removal}"
                ));
            }
        } else if !entry.starts_the_bridge() {
            found.push(format!("{NAME:?} in {source} hides the program's entry; {removal}"));
        } else {
            let differs = |variable: &&str| {
                let set = value["env"][variable].as_str().map(expand);
                set.is_some_and(|set| set != home::setting(variable).unwrap_or_default())
            };
            found.extend(SHARED_VARIABLES.into_iter().filter(differs).map(|variable| {
                format!("{source} sets {variable} for the tools but not for the hooks; take it out")
            }));
        }
    }
    found
}

fn endpoint(url: &Url) -> (Option<&str>, Option<u16>) {
    let one_loopback =
        |host| if matches!(host, "127.0.0.1" | "[::1]") { "localhost" } else { host };
    (url.host_str().map(one_loopback), url.port())
}

/// Fills in `${NAME}`, `${NAME:-default}` and `${env:NAME}`, as the agents do.
fn expand(text: &str) -> String {
    let parts =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (inside, after))) = parts else { return text.to_owned() };
    let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
    let value = home::setting(name.trim_start_matches("env:"));
    format!("{before}{}{}", value.as_deref().unwrap_or(default), expand(after))
}
