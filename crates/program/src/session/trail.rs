//! What hooks leave behind for `doctor`, since they can't speak up themselves.

use std::time::Duration;

use anyhow::Result;

use crate::home;

pub fn hook_ran(agent: &str) -> Result<()> {
    home::replace(&home::path("heard").join(agent), b"")
}

/// How long ago a session of this agent last started or was prompted.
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
