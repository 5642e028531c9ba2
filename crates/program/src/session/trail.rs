//! What hooks and the bridge leave behind for `doctor`, since they can't speak up themselves.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::home;
use crate::link::Link;

fn folder(agent: &str) -> PathBuf {
    home::path("seen").join(agent)
}

pub fn hook_ran(agent: &str, link: &Link) -> Result<()> {
    home::replace(&folder(agent).join(&link.clone_id), b"")
}

/// When a session of this agent last started or was prompted in this repository.
pub fn last_hook(agent: &str, link: &Link) -> Option<SystemTime> {
    folder(agent).join(&link.clone_id).metadata().ok()?.modified().ok()
}

pub fn tools_listed(agent: &str) -> Result<()> {
    home::replace(&folder(agent).join("tools"), b"")
}

pub fn has_listed_tools(agent: &str) -> bool {
    folder(agent).join("tools").exists()
}

/// What was seen under other settings proves nothing of the new ones.
pub fn forget(agent: &str) {
    std::fs::remove_dir_all(folder(agent)).ok();
}

/// Keeps an error that a hook must not show.
pub fn trouble(error: &anyhow::Error) {
    home::replace(&home::path("trouble"), format!("{error:#}").as_bytes()).ok();
}

pub fn last_trouble() -> Option<(Duration, String)> {
    let path = home::path("trouble");
    Some((home::age(&path)?, home::read_text(&path).ok()??))
}
