//! What the program costs an agent: the time of a hook, and the memory of the bridge.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use testkit::{json, scratch_folder};

use super::{
    Options,
    measure::{median, peak_memory_of, thousands},
    stdio::StdioServer,
    table::{Pair, Table, Target},
};
use crate::{rig::Rig, site::Site};

const FILES_IN_A_FOLDER: usize = 50;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    for files in [FILES_IN_A_FOLDER, options.size(50_000, 100)] {
        in_repository_of(files, rig, options, table).await;
    }
}

async fn in_repository_of(files: usize, rig: &Rig, options: &Options, table: &mut Table) {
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
    (0..files).for_each(|file| write_source(&repository, file, "first"));
    let commit = || {
        milliseconds(git(&["add", "-A"]), "");
        let author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
        milliseconds(
            git(&[&author[..], &["-c", "gc.auto=0", "commit", "-qm", "Work"]].concat()),
            "",
        );
    };
    commit();
    // Git reads a file again for as long as it is no older than the index.
    tokio::time::sleep(Duration::from_secs(1)).await;
    milliseconds(git(&["status"]), "");

    let hook = |name: &str, command: &str, output: &str| {
        let event = json!({
            "hook_event_name": name, "session_id": "one", "cwd": repository, "tool_name": "Bash",
            "tool_input": { "command": command }, "tool_response": { "stdout": output },
        });
        milliseconds(crewlist(&["hook", "claude"]), &event.to_string())
    };
    let first_start = hook("SessionStart", "", "");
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
    assert!(home.join("seen").exists() && !home.join("trouble").exists(), "a hook failed");
    let name = format!(
        "Among {} files: a hook with nothing to report, beside `git --version`",
        thousands(files)
    );
    table.ratio(&name, rounds, "ms", Target::AtMost(3.0));
    table.figure("… the first session's start", first_start, "ms", Target::AtMost(2000.0));
    let statuses = (0..options.rounds).map(|_| milliseconds(git(&["status"]), "")).collect();
    table.note("… `git status`, of which a hook after a check runs one", median(statuses), "ms");

    let mut bridge = tokio::process::Command::from(crewlist(&["mcp"]));
    let mut bridge = StdioServer::start(bridge.kill_on_drop(true)).await;
    for n in 0..options.size(200, 3) {
        bridge.call("add", json!({ "title": format!("Task {n}") })).await;
        bridge.call("list", json!({})).await;
    }
    bridge.call("claim", json!({})).await;
    table.figure(
        "… the bridge's peak memory",
        peak_memory_of(bridge.pid()),
        "MB",
        Target::AtMost(20.0),
    );

    let signal = |signal| kill(Pid::from_raw(node.pid().cast_signed()), signal).expect("a signal");
    signal(Signal::SIGSTOP);
    let check = |round| {
        write_source(&repository, usize::from(round), "second");
        hook("PostToolUse", "pytest", "8 passed")
    };
    let checks = (0..options.rounds).map(check).collect();
    let start = hook("SessionStart", "", "");
    signal(Signal::SIGCONT);
    let name = "… a hook after a change and a check, with the server frozen";
    table.figure(name, median(checks), "ms", Target::AtMost(300.0));
    table.figure("… and at session start", start, "ms", Target::AtMost(2000.0));
    node.terminate().await;
}

fn write_source(repository: &Path, file: usize, version: &str) {
    let folder = repository.join(format!("src/part_{}", file / FILES_IN_A_FOLDER));
    fs::create_dir_all(&folder).expect("a folder");
    let text = format!("def {version}_{file}():\n    return {file}\n");
    fs::write(folder.join(format!("module_{file}.py")), text).expect("a file");
}

/// From a command's start until its end.
fn milliseconds(mut command: Command, input: &str) -> f64 {
    let began = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().expect("a program");
    child.stdin.take().expect("a pipe").write_all(input.as_bytes()).expect("a reader");
    assert!(child.wait().expect("an exit status").success(), "{:?} failed", command.get_args());
    began.elapsed().as_secs_f64() * 1000.0
}
