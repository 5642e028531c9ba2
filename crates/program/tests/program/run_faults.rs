//! Runs that are stopped, capped, killed or cut off.

use nix::sys::signal::Signal;
use testkit::{eventually, json};

use crate::kit::runner::{FINISHES, HANGS, Runner, all_gone};
use crate::kit::{Browser, Desk, Line, has};

/// Commits one file and leaves another in its first round, and finishes in its second.
fn hangs_once() -> String {
    let work = "echo 1 > committed; git add .; git commit -qm Half; echo 2 > loose";
    format!("if test -f loose; then {FINISHES}; exit; fi; {work}\n{HANGS}")
}

async fn has_all_its_work(desk: &Desk, key: &str) {
    let run = desk.run_becomes(key, "done", "").await;
    let files = desk
        .computer
        .sh(&format!("git ls-tree --name-only {}", run["branch"].as_str().expect("a branch")))
        .await;
    ["committed", "loose", key].iter().for_each(|file| has(&files, file));
}

#[tokio::test]
async fn stop_ends_the_agent_with_all_that_it_started() {
    let desk = Desk::new().await;
    let key = desk.onlooker.add("For ever").await;
    desk.computer.script("agent", &hangs_once());
    let runner = Runner::start(&desk.computer, &[&key]);
    let pids = desk.computer.hangers().await;
    Browser::at(&desk).await.post("/p/acme/ledger/runs/stop", &[("run", "1")]).await;
    assert_eq!(desk.world.script(&desk.computer.lines("token")[0]).get("items").await.status, 401);
    all_gone(&pids).await;
    runner.ended().await;
    let run = desk.run_becomes(&key, "stopped", "Dana stopped it").await;
    has(
        &desk.computer.sh(&format!("git ls-tree {}", run["commit"].as_str().unwrap())).await,
        "loose",
    );
    desk.onlooker.ok("claim", json!({ "key": key })).await;
}

#[tokio::test]
async fn the_cap_on_time_and_silence_each_end_an_agent() {
    let desk = Desk::new().await;
    let (busy, silent) = (desk.onlooker.add("Busy").await, desk.onlooker.add("Silent").await);
    desk.computer.script("agent", HANGS);
    let runner = Runner::start(&desk.computer, &[&busy, "--max-minutes", "0.05"]);
    all_gone(&desk.computer.hangers().await).await;
    assert!(!runner.ended().await.0);
    desk.run_becomes(&busy, "failed", "--max-minutes").await;

    desk.computer.script("agent", "exec sleep 600");
    Runner::start(&desk.computer, &[&silent, "--stall-minutes", "0.01"]).ended().await;
    assert_eq!(desk.run_becomes(&silent, "failed", "fell silent").await["rounds"], 3);
}

#[tokio::test]
async fn a_killed_runner_or_agent_leaves_no_process_and_loses_no_work() {
    let desk = Desk::new().await;
    desk.computer.script("agent", &hangs_once());
    for signal in [Signal::SIGKILL, Signal::SIGINT] {
        let key = desk.onlooker.add("Its runner ends").await;
        desk.start(&key).await;
        let runner = Runner::start(&desk.computer, &[]);
        let pids = desk.computer.hangers().await;
        runner.signal(signal);
        all_gone(&pids).await;
        runner.ended().await;
        desk.world.advance(std::time::Duration::from_secs(120)).await;
        desk.run_becomes(
            &key,
            "queued",
            if signal == Signal::SIGKILL { "not heard from" } else { "interrupted" },
        )
        .await;
        has(&Browser::at(&desk).await.page("/p/acme/ledger/runs").await, "Waits for its runner");
        Runner::start(&desk.computer, &["--until-empty"]).ended().await;
        has_all_its_work(&desk, &key).await;
    }

    let key = desk.onlooker.add("Its agent is killed").await;
    desk.computer.script("agent", &format!("echo $$ > ~/agent-pid\n{}", hangs_once()));
    let _runner = Runner::start(&desk.computer, &[&key]);
    let pids = desk.computer.hangers().await;
    desk.computer.sh("kill -9 $(cat ~/agent-pid)").await;
    all_gone(&pids).await;
    has_all_its_work(&desk, &key).await;
}

#[tokio::test]
async fn a_runner_that_is_cut_off_ends_its_agent_and_goes_on_later() {
    let desk = Desk::with_flags(["--claim-lease=9"]).await;
    let key = desk.onlooker.add("Cut off").await;
    desk.computer.script("agent", &hangs_once());
    let _runner = Runner::start(&desk.computer, &[&key]);
    let pids = desk.computer.hangers().await;
    desk.wire.set(Line::Cut);
    desk.run_becomes(&key, "queued", "not heard from").await;
    all_gone(&pids).await;
    desk.wire.set(Line::Whole);
    has_all_its_work(&desk, &key).await;
}

#[tokio::test]
async fn two_runners_share_the_tasks_and_outlast_a_restart() {
    let mut desk = Desk::new().await;
    let second = crate::kit::Computer::new();
    second.sh(&format!("git clone -q {} .", desk.computer.folder.display())).await;
    second.ok(&["login", &desk.wire.url, "--token", &desk.world.cast.dana.token]).await;
    second.ok(&["init"]).await;
    let mut keys = Vec::new();
    for _ in 0..8 {
        desk.start(keys.push_mut(desk.onlooker.add("Shared").await)).await;
    }
    let computers = [desk.computer.clone(), second];
    let _runners = computers.each_ref().map(|computer| {
        computer.script("agent", &format!("until test -f ~/go; do sleep 0.05; done; {FINISHES}"));
        Runner::start(computer, &["--jobs", "2"])
    });
    eventually("four at work", async || computers.iter().all(|it| it.lines("starts").len() == 2))
        .await;
    has(&Runner::start(&computers[0], &[]).ended().await.1, "at work in this repository already");
    desk.world.restart(0).await;
    computers.iter().for_each(|computer| computer.write("go", ""));
    for key in &keys {
        desk.run_becomes(key, "done", "").await;
    }
    let [first, second] = computers.map(|computer| computer.lines("starts"));
    assert!(
        keys.iter().all(|key| first.contains(key) != second.contains(key)),
        "{first:?} {second:?}"
    );
}
