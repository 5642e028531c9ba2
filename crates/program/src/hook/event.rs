//! A hook's input, with the session and the project that it belongs to.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::payload::{self, Payload};
use crate::link::Link;
use crate::session::{Identity, LookupKey};

pub struct Event {
    pub identity: Identity,
    /// The linked folder that the conversation began in, and its link.
    pub folder: PathBuf,
    pub home: Link,
    pub(super) payload: Payload,
}

impl Event {
    /// From stdin. None for one that is no business of ours.
    pub fn read(agent: &str) -> Result<Option<Self>> {
        let mut input = Vec::new();
        std::io::stdin().read_to_end(&mut input)?;
        ensure!(
            matches!(agent, "claude" | "codex"),
            "a hook was started for the unknown agent {agent:?}"
        );
        let input = without_lone_surrogates(&input);
        if payload::is_from_cursor(&input) {
            return Ok(None);
        }
        // The parser's own message may quote the payload.
        let payload: Payload = serde_json::from_str(&input)
            .ok()
            .with_context(|| format!("{agent} sent a hook event that could not be read"))?;
        let identity = Identity::new(agent, payload.session_id.clone(), payload.agent_id.clone());
        let found = home_of(&identity, &payload);
        Ok(found.map(|(folder, home)| Self { identity, folder, home, payload }))
    }

    pub fn is_start(&self) -> bool {
        self.payload.hook_event_name == "SessionStart"
    }

    /// Whether it is the start that follows a compaction, which the turn may outlast.
    pub fn is_mid_turn(&self) -> bool {
        self.payload.source.as_deref() == Some("compact")
    }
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
