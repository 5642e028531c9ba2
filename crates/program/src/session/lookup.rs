//! How hooks let the bridge know which session a tool call is from.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::home;

/// Which session a hook was for, and where that session was.
#[derive(Serialize, Deserialize)]
pub struct Whereabouts {
    pub identity: Identity,
    pub folder: PathBuf,
}

/// What the bridge can find a session by.
pub enum LookupKey<'a> {
    /// The id of a tool call that is about to be made.
    Call(&'a str),
    /// The agent's process, which is the bridge's parent.
    Process(u32),
    Session(&'a Identity),
}

impl LookupKey<'_> {
    fn path(&self) -> PathBuf {
        let name = match self {
            Self::Call(id) => format!("call {id}"),
            Self::Process(pid) => format!("process {pid} {}", start_time(*pid).unwrap_or_default()),
            Self::Session(identity) => format!("session {}", identity.key()),
        };
        home::path("clues").join(home::digest(name))
    }

    pub fn leave(&self, whereabouts: &Whereabouts) -> Result<()> {
        home::write(&self.path(), whereabouts)
    }

    pub fn find(&self) -> Option<Whereabouts> {
        let whereabouts = home::read(&self.path()).ok()??;
        if matches!(self, Self::Call(_)) {
            std::fs::remove_file(self.path()).ok();
        }
        Some(whereabouts)
    }
}

/// Process ids get used again; with the start time they don't. Linux only.
fn start_time(pid: u32) -> Option<String> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19).map(str::to_owned)
}
