use testkit::{eventually, json};

use crate::kit::{Conversation, Desk, Line, has};

#[tokio::test]
async fn reports_arrive_later_and_once() {
    for outage in [Line::Cut, Line::Frozen, Line::OneWay] {
        let desk = Desk::new().await;
        desk.computer.script("pytest", "test -f fixed");
        let mut claude = Conversation::start(&desk.computer, "claude").await;
        let key = desk.task_for(&mut claude, "Export").await;
        desk.onlooker.ok("message", json!({"to": key, "text": "Dates must be ISO"})).await;

        desk.wire.set(outage);
        claude.run("pytest").await;
        claude.run("pytest").await;
        claude.run("touch fixed; pytest").await;
        desk.wire.set(Line::Whole);

        claude.tick(&key).await;
        has(&desk.item(&key).await, "pytest: passed after 2 failed runs");
        assert_eq!(claude.heard.matches("Dates must be ISO").count(), 1, "{}", claude.heard);
    }
}

#[tokio::test]
async fn a_report_that_comes_after_the_tick_attaches_by_when_it_happened() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "exit 1");
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.subagent = Some("helper".to_owned());
    desk.wire.set(Line::Cut);
    claude.run("pytest").await;
    desk.wire.set(Line::Whole);
    claude.subagent = None;
    claude.tick(&key).await;
    eventually("the late report", async || desk.item(&key).await.contains("A check failed")).await;
}

#[tokio::test]
async fn reports_for_a_server_that_is_gone_are_given_up_after_a_month() {
    let desk = Desk::new().await;
    desk.wire.set(Line::Cut);
    let _claude = Conversation::start(&desk.computer, "claude").await;
    let sending = async || desk.computer.run(&["sync", "--reports"], "").await;
    eventually("a failure to send", async || {
        String::from_utf8_lossy(&sending().await.stderr).contains("reports for acme/ledger wait")
    })
    .await;

    desk.computer.sh("touch -t 202001010000 ~/.crewlist/unsent/*").await;
    desk.computer.fails(&["sync"]).await;
    assert!(sending().await.status.success());
}

#[tokio::test]
async fn a_call_whose_answer_was_lost_is_done_once() {
    let desk = Desk::new().await;
    let mut codex = Conversation::start(&desk.computer, "codex").await;
    codex.ok("list", json!({})).await;
    desk.wire.set(Line::OneWay);
    let mend = async {
        eventually("a retry", async || desk.wire.sent().matches("Only once").count() >= 2).await;
        desk.wire.set(Line::Whole);
    };
    tokio::join!(codex.ok("add", json!({"title": "Only once"})), mend);
    let listed = desk.onlooker.ok("list", json!({"status": "open"})).await.text;
    assert_eq!(listed.lines().filter(|line| line.contains("[ ]")).count(), 1, "{listed}");
}

#[tokio::test]
async fn a_brief_that_was_missed_comes_with_the_next_hook() {
    let desk = Desk::new().await;
    desk.onlooker.add("Dark theme").await;
    desk.wire.set(Line::Cut);
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    assert_eq!(claude.heard, "");
    desk.wire.set(Line::Whole);
    claude.hears("Next up").await;
}

#[tokio::test]
async fn nothing_breaks_a_hook() {
    let desk = Desk::new().await;
    let half_a_character = json!({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": desk.computer.folder,
        "tool_name": "Bash", "tool_input": {"command": "make test-unit"}, "tool_response": {"stdout": "HALF"}})
    .to_string()
    .replace("HALF", r"\ud83d");
    desk.computer.script("git", "exit 127");
    for (agent, input) in [
        ("claude", &half_a_character[..]),
        ("gemini", "{}"),
        ("codex", ""),
        ("claude", "{\"cwd\": 3"),
    ] {
        let output = desk.computer.run(&["hook", agent], input).await;
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    let report = desk.computer.fails(&["doctor"]).await;
    has(&report, "mend  git: not found");
    has(&report, "claude sent a hook event that could not be read");
    eventually("the report", async || desk.wire.sent().contains("make test-unit")).await;
}
