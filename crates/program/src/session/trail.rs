//! What hooks leave behind for the bridge and for `doctor`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::home;

/// Which session a hook was for, and where that session was.
#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub identity: Identity,
    pub folder: PathBuf,
}

/// What the bridge can find a note by.
pub enum Clue<'a> {
    /// The id of a tool call that is about to be made.
    Call(&'a str),
    /// The agent's process, which is the bridge's parent.
    Process(u32),
    Session(&'a Identity),
}

impl Clue<'_> {
    fn path(&self) -> PathBuf {
        let name = match self {
            Self::Call(id) => format!("call {id}"),
            Self::Process(pid) => format!("process {pid} {}", start_time(*pid).unwrap_or_default()),
            Self::Session(identity) => format!("session {}", identity.key()),
        };
        home::path("trail").join(home::digest(name))
    }

    pub fn leave(&self, note: &Note) -> Result<()> {
        home::write(&self.path(), note)
    }

    pub fn find(&self) -> Option<Note> {
        let note = home::read(&self.path()).ok()??;
        if matches!(self, Self::Call(_)) {
            std::fs::remove_file(self.path()).ok();
        }
        Some(note)
    }
}

/// Process ids get used again; with the start time they don't. Linux only.
fn start_time(pid: u32) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19).map(str::to_owned)
}

pub fn hook_ran(agent: &str) -> Result<()> {
    home::replace(&home::path("heard").join(agent), b"")
}

/// How long ago a session of this agent last started.
pub fn last_hook(agent: &str) -> Option<Duration> {
    home::age(&home::path("heard").join(agent))
}

/// Keeps an error that a hook must not show.
pub fn trouble(error: &anyhow::Error) {
    home::replace(&home::path("trouble"), format!("{error:#}").as_bytes()).ok();
}

pub fn last_trouble() -> Option<(Duration, String)> {
    let path = home::path("trouble");
    Some((home::age(&path)?, home::read_text(&path).ok()??))
}
