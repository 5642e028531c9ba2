//! Opens an address in the user's browser.

use std::process::{Command, Stdio};

use crate::home;

/// Callers print the address too, so having no browser is no error.
pub fn open(address: &str) {
    let system = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let mut command = Command::new(home::setting("BROWSER").as_deref().unwrap_or(system));
    command.arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Ok(mut child) = command.spawn() {
        std::thread::spawn(move || child.wait());
    }
}
