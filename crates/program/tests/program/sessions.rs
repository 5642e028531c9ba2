use std::time::Duration;

use testkit::{eventually, json};

use crate::kit::{Conversation, Desk, captured, has, lacks};

async fn two_worktrees(desk: &Desk) -> (Conversation, Conversation) {
    desk.computer.sh("git worktree add -qb feat/dark ../dark").await;
    (
        Conversation::start(&desk.computer, "claude").await,
        Conversation::start(&desk.computer.at("dark"), "codex").await,
    )
}

#[tokio::test]
async fn a_session_starts_briefed_and_is_briefed_again_after_a_compaction() {
    let desk = Desk::new().await;
    let key = desk.onlooker.add("Dark theme").await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    claude.hears(&format!("Next up: {key}")).await;
    has(&claude.heard, "Crewlist · acme/ledger · pebble on main");
    has(&claude.ok("claim", json!({})).await, "Crewlist rules");
    lacks(&claude.ok("list", json!({})).await, "Crewlist rules");

    claude.heard.clear();
    claude.hook("session-start", json!({"source": "compact"})).await;
    claude.hears("Dark theme  (claimed by you)").await;
    let mine = claude.ok("list", json!({"status": "mine"})).await;
    has(&mine, "Dark theme");
    has(&mine, "Crewlist rules");

    let mut status = captured("claude/status-line");
    (status["cwd"], status["session_id"]) = (json!(desk.computer.folder), json!(claude.id));
    desk.onlooker.ok("add", json!({"title": "Buy the domain", "kind": "request"})).await;
    let expected = format!("acme/ledger · {key} Dark theme · 1 for you\n");
    eventually("the status line", async || {
        desk.computer.run(&["statusline"], &status.to_string()).await.stdout == expected.as_bytes()
    })
    .await;
}

#[tokio::test]
async fn two_agents_on_one_file_are_each_told_once() {
    let desk = Desk::new().await;
    let (mut claude, mut codex) = two_worktrees(&desk).await;
    let key = desk.task_for(&mut codex, "Dark theme").await;
    codex.edit("a.txt", "dark").await;
    codex.edit("b.txt", "dark").await;
    codex.ok("news", json!({})).await;
    claude.edit("a.txt", "light").await;
    claude.hears("also edited a.txt").await;
    let warning = claude.heard.lines().find(|line| line.contains("also edited")).unwrap();
    for part in ["codex (session", "feat/dark", &key, "just now", "message"] {
        has(warning, part);
    }

    codex.edit("a.txt", "darker").await;
    claude.edit("a.txt", "lighter").await;
    desk.world.advance(Duration::from_secs(20 * 60)).await;
    codex.ok("news", json!({})).await;
    desk.world.advance(Duration::from_secs(11 * 60)).await;
    claude.ok("news", json!({})).await;
    claude.hook("prompt-submit", json!({})).await;
    claude.ok("news", json!({})).await;
    claude.edit("b.txt", "light").await;
    for agent in [&mut claude, &mut codex] {
        agent.ok("news", json!({})).await;
        assert_eq!(agent.heard.matches("also edited").count(), 1, "{}", agent.heard);
    }
    lacks(&desk.onlooker.ok("news", json!({})).await.text, "also edited");
}

#[tokio::test]
async fn claims_end_with_the_agent_and_a_resume_is_the_same_session() {
    let desk = Desk::new().await;
    let (mut claude, mut codex) = two_worktrees(&desk).await;
    let first = desk.task_for(&mut claude, "Export").await;
    let second = desk.task_for(&mut codex, "Dark theme").await;
    has(&desk.item(&second).await, "on feat/dark in dark");

    claude.hook("session-end", json!({})).await;
    codex.hang_up().await;
    for key in [&first, &second] {
        eventually("the claim to go", async || !desk.item(key).await.contains("laimed by")).await;
    }
    claude.hook("session-start", json!({"source": "resume"})).await;
    claude.hears("lapsed").await;
    claude.ok("claim", json!({ "key": first })).await;
    has(&desk.item(&first).await, "laimed by claude");
}

#[tokio::test]
async fn a_clear_starts_another_session_on_the_same_bridge() {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.hook("session-end", json!({"reason": "clear"})).await;
    eventually("the claim to go", async || !desk.item(&key).await.contains("laimed by")).await;

    (claude.id, claude.heard) = ("cleared".to_owned(), String::new());
    claude.hook("session-start", json!({"source": "clear"})).await;
    claude.hears(&format!("Next up: {key}")).await;
    has(&claude.ok("claim", json!({})).await, "Crewlist rules");
}

#[tokio::test]
async fn a_subagent_works_for_its_parent() {
    for agent in ["claude", "codex"] {
        let desk = Desk::new().await;
        desk.computer.script("pytest", "echo 8 passed");
        desk.computer.sh("mkdir -p tests/export tests/columns").await;
        let mut session = Conversation::start(&desk.computer, agent).await;
        let parents = desk.task_for(&mut session, "Export").await;
        let other = desk.task_for(&mut session, "Import").await;
        session.edit("a.txt", "parent").await;

        session.subagent = Some("helper".to_owned());
        session.hook("subagent-start", json!({})).await;
        session.edit("a.txt", "child").await;
        session.run("pytest tests/export").await;
        session.tick(&other).await;
        let own = desk.task_for(&mut session, "Columns").await;
        session.run("touch columns.py; pytest tests/columns").await;
        session.hook("subagent-stop", json!({})).await;
        desk.computer.ok(&["sync"]).await;

        session.subagent = None;
        session.tick(&parents).await;
        eventually("the claim to be handed over", async || {
            session.ok("list", json!({"status": "mine"})).await.contains(&format!("[ ] {own}"))
        })
        .await;
        session.tick(&own).await;
        lacks(&session.heard, "also edited");
        let (parents, own) = (desk.item(&parents).await, desk.item(&own).await);
        has(&parents, "pytest tests/export: passed");
        lacks(&parents, "tests/columns");
        has(&own, "pytest tests/columns: passed");
        has(&desk.item(&other).await, "pytest tests/export: passed");
    }
}
