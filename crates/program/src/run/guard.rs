//! A process between the runner and what it starts. It ends that with all its descendants when the
//! runner says so, dies, or has not heard from the server for a lease.
//!
//! On its stdin come a [`Launch`], and then lines with the moment until which it may go on.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};

/// For an agent to tell what it has spent.
const GRACE: Duration = Duration::from_millis(1500);
/// The deadline is by the wall clock, which alone counts the time that a laptop sleeps.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Its exit code if it ended the program.
pub const CUT_SHORT: u8 = 124;

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub input: String,
}

impl Launch {
    pub fn shell(line: &str, input: String) -> Self {
        Self { program: "sh".into(), arguments: vec!["-c".into(), line.into()], input }
    }
}

/// The runner's end of a guard.
pub struct Guard {
    child: Child,
    group: Pid,
    orders: Option<ChildStdin>,
}

impl Guard {
    /// `command` is this program, with the folder, the variables and the stderr for what it starts.
    pub async fn start(
        mut command: Command,
        launch: &Launch,
        until: DateTime<Utc>,
    ) -> Result<(Self, ChildStdout)> {
        command
            .args(["run", "guard"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().context("can't start crewlist again")?;
        let group = Pid::from_raw(child.id().context("the guard ended at once")? as i32);
        let (mut orders, output) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        orders
            .write_all(format!("{}\n{until}\n", serde_json::to_string(launch)?).as_bytes())
            .await?;
        Ok((Self { child, group, orders: Some(orders) }, output))
    }

    pub async fn extend(&mut self, until: DateTime<Utc>) {
        if let Some(orders) = &mut self.orders {
            orders.write_all(format!("{until}\n").as_bytes()).await.ok();
        }
    }

    pub fn stop(&mut self) {
        self.orders = None;
    }

    /// The program's exit code.
    pub async fn wait(&mut self) -> Result<Option<i32>> {
        let status = self.child.wait().await?;
        if status.code().is_none() {
            killpg(self.group, Signal::SIGKILL).ok();
        }
        Ok(status.code())
    }
}

pub async fn serve() -> Result<ExitCode> {
    // Agents start their commands in sessions of their own, and orphans of those are to come here.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    let mut orders = BufReader::new(tokio::io::stdin()).lines();
    let launch: Launch = serde_json::from_str(&orders.next_line().await?.unwrap_or_default())?;
    let mut until: DateTime<Utc> = orders.next_line().await?.unwrap_or_default().parse()?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut child =
        (Command::new(&launch.program).args(&launch.arguments).stdin(Stdio::piped()).spawn())
            .with_context(|| format!("can't start {}", launch.program.display()))?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(launch.input.as_bytes()).await.ok();
    }
    let status = loop {
        tokio::select! {
            status = child.wait() => break Some(status?),
            order = orders.next_line() => match order {
                Ok(Some(moment)) => until = moment.parse().unwrap_or(until),
                _ => break None,
            },
            _ = terminate.recv() => break None,
            () = sleep(LOOK_EVERY) => if Utc::now() >= until { break None },
        }
    };
    // Where nothing adopts orphans, they can be found only while their parents live.
    let before = if cfg!(target_os = "linux") { Vec::new() } else { descendants() };
    if let Some(id) = child.id() {
        kill(Pid::from_raw(id as i32), Signal::SIGINT).ok();
        timeout(GRACE, child.wait()).await.ok();
    }
    let mut doomed = [before, descendants()].concat();
    for _ in 0..100 {
        if doomed.is_empty() {
            break;
        }
        doomed.iter().for_each(|&pid| _ = kill(Pid::from_raw(pid), Signal::SIGKILL));
        sleep(Duration::from_millis(10)).await;
        doomed = descendants();
    }
    Ok(ExitCode::from(status.map_or(CUT_SHORT, |it| it.code().map_or(137, |code| code as u8))))
}

fn descendants() -> Vec<i32> {
    let (all, own) = (processes(), std::process::id() as i32);
    let mut family = HashSet::from([own]);
    while let Some((pid, _)) =
        all.iter().find(|(pid, parent)| family.contains(parent) && !family.contains(pid))
    {
        family.insert(*pid);
    }
    family.into_iter().filter(|&pid| pid != own).collect()
}

/// Each that still runs, with its parent.
#[cfg(target_os = "linux")]
fn processes() -> Vec<(i32, i32)> {
    let read = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat =
            String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        fields.next().filter(|&state| state != "Z")?;
        Some((pid, fields.next()?.parse().ok()?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn processes() -> Vec<(i32, i32)> {
    let mut ps = std::process::Command::new("ps");
    ps.args(["-A", "-o", "pid=,ppid=,stat=,comm="]);
    let listed =
        crate::process::run(&mut ps, Vec::new(), GRACE).map(|it| it.output).unwrap_or_default();
    let read = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [pid, parent, state, name, ..] if !state.starts_with('Z') && name != "ps" => {
            pid.parse().ok().zip(parent.parse().ok())
        }
        _ => None,
    };
    String::from_utf8_lossy(&listed).lines().filter_map(read).collect()
}
