//! Claude Code runs this as an `asyncRewake` hook: in the background, until exit code 2 starts a
//! turn with what it wrote to stderr.

use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Result;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use tokio::time::sleep;

use super::{Idle, LOOK_EVERY};
use crate::session::Session;
use crate::{home, hook, process};

const REWAKE: u8 = 2;

pub async fn wait() -> Result<ExitCode> {
    let event = hook::Event::read("claude")?.filter(|event| !event.is_mid_turn());
    let pid = home::setting("CLAUDE_PID").and_then(|pid| pid.parse().ok());
    let Some((event, pid)) = event.zip(pid.filter(|&pid| takes_more_turns(pid))) else {
        return Ok(ExitCode::SUCCESS);
    };
    let session = Session::new(&event.home, event.identity.clone());
    // The hook that would do this runs beside this one, and may be slower.
    if event.is_start() {
        session.change(|state| state.resume())?;
    }
    let Some(idle) = Idle::begin(session, event.home)? else { return Ok(ExitCode::SUCCESS) };
    let gone = async {
        while kill(Pid::from_raw(pid), None).is_ok() {
            sleep(LOOK_EVERY).await;
        }
    };
    let Some(nudge) = idle.nudge(gone).await? else { return Ok(ExitCode::SUCCESS) };
    idle.nudged(&nudge)?;
    eprintln!("{}", tools::nudge(&nudge.causes));
    Ok(ExitCode::from(REWAKE))
}

/// `claude -p` with one prompt waits for its hooks, so it would never end.
fn takes_more_turns(pid: i32) -> bool {
    let reads_a_stream = || {
        let mut ps = Command::new("ps");
        ps.args(["-ww", "-o", "args=", "-p", &pid.to_string()]);
        let line = process::run(&mut ps, Vec::new(), Duration::from_secs(2)).map(|it| it.output);
        let line = String::from_utf8_lossy(&line.unwrap_or_default()).replace('=', " ");
        line.contains(" --input-format stream-json")
    };
    home::setting("CLAUDE_CODE_ENTRYPOINT").is_some_and(|way| way == "cli") || reads_a_stream()
}
