//! From a task becoming ready to its agent's process, and what an idle runner holds.

use std::{process::Stdio, time::Duration};

use testkit::{eventually, json, scratch_folder};
use tokio::{process::Command, time::sleep};

use super::{
    Options,
    measure::{call, peak_memory_of, percentile, timed},
    table::{Table, Target},
};
use crate::{rig::Rig, site::Site};

/// Marks its start, and leaves processes that ignore all but SIGKILL.
const AGENT: &str = r#"trap "" INT TERM; setsid sleep 600 & echo $! > "$HOME/pid"; mv "$HOME/pid" "$HOME/$CREWLIST_TASK"; wait"#;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let (team, node) = (site.teams(1, 1).await.remove(0), site.installation.serve().await);
    let (home, repository, planner) =
        (scratch_folder(), scratch_folder(), site.agent(&node.url, &team, "planner"));
    let shell = |line: &str| {
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(&repository)
            .stdout(Stdio::null())
            .kill_on_drop(true);
        command
            .env("HOME", &home)
            .env("CREWLIST_URL", &node.url)
            .env("CREWLIST_TOKEN", &team.token);
        command.env("CREWLIST", rig.server.with_file_name("crewlist")).env("AGENT", AGENT);
        command
    };
    let set_up = format!(
        "git init -qb main && git config user.name Bench && git config user.email bench@example.com && \
         for n in $(seq 500); do echo $n > $n.txt; done && \"$CREWLIST\" init {} && git add . && git commit -qm Start",
        team.project.path()
    );
    assert!(shell(&set_up).status().await.expect("a shell").success());

    call(&planner, "section", json!({ "name": "Night" })).await;
    let mut tasks = Vec::new();
    // The last stays blocked, so that the runner is there to be idle.
    for _ in 0..=options.size(40, 2) {
        let need = call(&planner, "add", json!({ "kind": "request", "title": "Go" })).await.key();
        let task = json!({ "title": "Work", "section": "Night", "needs": [need] });
        tasks.push((call(&planner, "add", task).await.key(), need));
    }
    let mut runner = shell(r#"exec "$CREWLIST" run --section Night --command "$AGENT""#)
        .spawn()
        .expect("a runner");
    let api = format!("{}{}", node.url, addresses::project_api(team.project.path(), "/runs"));
    let (http, mut starts, mut stops) = (testkit::http(), Vec::new(), Vec::new());
    let runs = async || {
        testkit::Answer::to(http.get(&api).bearer_auth(&team.token)).await.ok()["runs"].take()
    };
    eventually("the release", async || !runs().await[0].is_null()).await;
    for (id, (key, need)) in (1..).zip(&tasks[..tasks.len() - 1]) {
        sleep(Duration::from_millis(500)).await;
        let until = async |has_come: &dyn Fn() -> bool| {
            while !has_come() {
                sleep(Duration::from_millis(2)).await;
            }
        };
        let started = async {
            call(&planner, "tick", json!({ "key": need, "force": true })).await;
            until(&|| home.join(key).exists()).await;
        };
        starts.push(testkit::soon("a start", timed(started)).await);
        let child = format!(
            "/proc/{}/cmdline",
            std::fs::read_to_string(home.join(key)).expect("a pid").trim()
        );
        let stopped = async {
            http.post(format!("{api}/{id}/stop"))
                .bearer_auth(&team.token)
                .send()
                .await
                .expect("an answer");
            until(&|| std::fs::read(&child).unwrap_or_default().is_empty()).await;
        };
        stops.push(testkit::soon("a stop", timed(stopped)).await);
    }
    table.figure(
        "From the tick that makes a task ready, to its agent's process (p95)",
        percentile(starts, 95),
        "ms",
        Target::AtMost(1000.0),
    );
    let slowest = stops.into_iter().fold(0.0, f64::max);
    table.figure(
        "From Stop, to the end of processes that ignore signals (slowest)",
        slowest,
        "ms",
        Target::AtMost(5000.0),
    );
    let memory = peak_memory_of(runner.id().expect("a running runner"));
    table.figure(
        "The runner's peak memory, idle after those runs",
        memory,
        "MB",
        Target::AtMost(20.0),
    );
    runner.kill().await.expect("its end");
}
