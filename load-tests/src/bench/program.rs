//! What the program costs an agent: the time of a hook, and the memory of the bridge.

use std::{
    io::Write,
    process::{Command, Stdio},
    time::Instant,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use testkit::{json, scratch_folder};

use super::{
    Options,
    measure::{median, peak_memory_of},
    stdio::StdioServer,
    table::{Pair, Table, Target},
};
use crate::{rig::Rig, site::Site};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let team = site.teams(1, 1).await.remove(0);
    let mut node = site.installation.serve().await;
    let (home, repository) = (scratch_folder(), scratch_folder());
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&repository);
        command
    };
    let crewlist = |arguments: &[&str]| {
        let mut command = Command::new(rig.server.with_file_name("crewlist"));
        command.args(arguments).current_dir(&repository).env("CREWLIST_HOME", &home);
        command.env("CREWLIST_URL", &node.url).env("CREWLIST_TOKEN", &team.token);
        command
    };
    milliseconds(git(&["init", "-q"]), "");
    milliseconds(crewlist(&["init", &team.project.path()]), "");

    let hook = |name: &str, command: &str, output: &str| {
        let event = json!({
            "hook_event_name": name, "session_id": "one", "cwd": repository, "tool_name": "Bash",
            "tool_input": { "command": command }, "tool_response": { "stdout": output },
        });
        milliseconds(crewlist(&["hook", "claude"]), &event.to_string())
    };
    hook("SessionStart", "", "");
    let found = "src/lib.rs:1:mod parse;\n".repeat(20);
    let round = |_| {
        let turn = |_| {
            let ours = hook("PostToolUse", "grep -rn parse src | head -20", &found);
            (ours, milliseconds(git(&["--version"]), ""))
        };
        let (hooks, gits) = (0..options.size(200, 3)).map(turn).unzip();
        Pair { measured: median(hooks), beside: median(gits) }
    };
    let rounds = (0..options.rounds).map(round).collect();
    // A hook exits 0 whatever befalls it, and one that gave up early would be fast.
    assert!(home.join("heard").exists() && !home.join("trouble").exists(), "a hook failed");
    let name = "A hook with nothing to report, beside `git --version`";
    table.ratio(name, rounds, "ms", Target::AtMost(3.0));

    let mut bridge = tokio::process::Command::from(crewlist(&["mcp"]));
    let mut bridge = StdioServer::start(bridge.kill_on_drop(true)).await;
    for n in 0..options.size(200, 3) {
        bridge.call("add", json!({ "title": format!("Task {n}") })).await;
        bridge.call("list", json!({})).await;
    }
    table.figure(
        "The bridge's peak memory",
        peak_memory_of(bridge.pid()),
        "MB",
        Target::AtMost(20.0),
    );

    let signal = |signal| kill(Pid::from_raw(node.pid().cast_signed()), signal).expect("a signal");
    signal(Signal::SIGSTOP);
    let checks = (0..options.rounds).map(|_| hook("PostToolUse", "pytest", "8 passed")).collect();
    let start = hook("SessionStart", "", "");
    signal(Signal::SIGCONT);
    let name = "A hook after a check, with the server frozen";
    table.figure(name, median(checks), "ms", Target::AtMost(300.0));
    table.figure("… and at session start", start, "ms", Target::AtMost(2000.0));
    node.terminate().await;
}

/// From a command's start until its end.
fn milliseconds(mut command: Command, input: &str) -> f64 {
    let began = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().expect("a program");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("a reader");
    assert!(child.wait().expect("an exit status").success(), "{:?} failed", command.get_args());
    began.elapsed().as_secs_f64() * 1000.0
}
