use std::time::Duration;

use testkit::{eventually, json};

use crate::kit::{Conversation, Desk, has, lacks};

async fn working(agent: &'static str) -> (Desk, Conversation, String) {
    let desk = Desk::new().await;
    desk.computer.script(
        "pytest",
        "grep -q fixed a.txt && echo 8 passed && exit; echo 1 failed, 7 passed; exit 1",
    );
    desk.computer.script("tsc", "exit 2");
    desk.computer.sh("touch one.py && git add . && git commit -qm test").await;
    let mut session = Conversation::start(&desk.computer, agent).await;
    session.run("pytest before_the_claim; touch before.txt").await;
    let key = desk.task_for(&mut session, "Export").await;
    (desk, session, key)
}

#[tokio::test]
async fn a_tick_carries_what_ran_and_what_changed() {
    for agent in ["claude", "codex"] {
        let (desk, mut session, key) = working(agent).await;
        session.run("pytest one.py").await;
        session.run("pytest").await;
        session.edit("a.txt", "fixed").await;
        session.run("echo new > made.txt && git add made.txt && git commit -qm made").await;
        session.run("cd . && CI=1 pytest 2>&1 | tail -20").await;
        session.run("tsc | tail").await;
        session.run("echo late > b.txt").await;
        session.tick(&key).await;
        session.run("echo next task > b.txt; pytest; tsc").await;
        session.ok("news", json!({})).await;

        let item = desk.item(&key).await;
        has(
            &item,
            "\
Evidence, as reported by the agent's own computer: Changed since the tests passed
  pytest one.py: failed earlier (1 failed, 7 passed)
  pytest: passed after 1 failed run (8 passed)
  tsc: ran
  Code has changed since pytest passed.
  Files changed: a.txt, b.txt, made.txt
  Changed after the last passing check: b.txt",
        );
    }
}

#[tokio::test]
async fn what_only_looks_like_a_pass_is_not_one() {
    let (desk, mut codex, key) = working("codex").await;
    codex.edit("b.txt", "work\n").await;
    codex
        .hook(
            "shell-pass",
            json!({"tool_input": {"command": "make test"}, "tool_response": "Exit code: 0"}),
        )
        .await;
    codex.tick(&key).await;
    has(&desk.item(&key).await, "No test run seen\n  make test: ran");

    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Import").await;
    claude
        .hook("shell-grep-no-match", json!({"tool_input": {"command": "make test && grep x y"}}))
        .await;
    let cut = format!(
        "Exit code 101\ntest result: ok. 2 passed; 0 failed; 0 ignored\n{}",
        "noise\n".repeat(2000)
    );
    claude
        .hook(
            "shell-fail",
            json!({"tool_input": {"command": "cargo test && git push"}, "error": cut}),
        )
        .await;
    claude
        .hook(
            "shell-background",
            json!({"tool_input": {"command": "pytest"}, "tool_use_id": "toolu_0003"}),
        )
        .await;
    claude.tick(&key).await;
    has(
        &desk.item(&key).await,
        "No test run seen\n  make test: ran\n  cargo test: ran\n  pytest: ran",
    );

    claude.hook("prompt-submit-background-ended", json!({})).await;
    claude.ok("news", json!({})).await;
    has(
        &desk.item(&key).await,
        "A check failed\n  make test: ran\n  cargo test: ran\n  pytest: failed",
    );
}

#[tokio::test]
async fn a_bridge_without_hooks_reports_nothing() {
    let desk = Desk::new().await;
    let mut codex = Conversation::without_hooks(&desk.computer, "codex").await;
    let key = desk.task_for(&mut codex, "Export").await;
    codex.tick(&key).await;
    has(&desk.item(&key).await, "Nothing reported\n  The program is there, but no hook ran");
}

#[tokio::test]
async fn evidence_outlasts_a_lapse_and_a_tick_without_a_claim_reaches_back_to_the_last() {
    let (desk, mut claude, key) = working("claude").await;
    claude.edit("b.txt", "work\n").await;
    claude.run("pytest").await;
    claude.ok("news", json!({})).await;
    desk.world.advance(Duration::from_secs(31 * 60)).await;
    has(&claude.ok("claim", json!({ "key": key })).await, "lapsed");
    claude.tick(&key).await;
    has(&desk.item(&key).await, "A check failed\n  pytest: failed");

    claude.run("tsc").await;
    let unclaimed = desk.onlooker.add("Import").await;
    claude.tick(&unclaimed).await;
    let item = desk.item(&unclaimed).await;
    has(&item, "tsc: failed");
    lacks(&item, "pytest");

    claude.ok("tick", json!({"key": key, "done": false})).await;
    claude.ok("claim", json!({ "key": key })).await;
    claude.tick(&key).await;
    has(&desk.item(&key).await, "A check failed");
}

#[tokio::test]
async fn the_pull_request_is_kept_current_after_the_tick() {
    let (desk, mut claude, key) = working("claude").await;
    claude
        .run("git checkout -qb feat/export && echo fixed > a.txt && git commit -qam fix && pytest")
        .await;
    let mut pull = desk.computer.pull("pr-list", "HEAD").await;
    desk.computer.gh_answers("list", &json!([pull]));
    claude.tick(&key).await;
    eventually("the pull request", async || {
        desk.item(&key).await.contains("Pull request #7: draft, CI red: test")
    })
    .await;
    has(&desk.item(&key).await, "A check failed");

    pull["statusCheckRollup"][0]["conclusion"] = json!("SUCCESS");
    let mut merged = desk.computer.pull("pr-list-no-checks", "HEAD").await;
    merged["state"] = json!("MERGED");
    for (pull, words) in [(pull, "draft, CI pending"), (merged, "merged, no CI")] {
        desk.computer.gh_answers("list", &json!([pull]));
        desk.computer.ok(&["sync"]).await;
        has(&desk.item(&key).await, words);
    }
    let item = desk.item(&key).await;
    has(&item, "Checks passed");
    has(&item, "done for everyone");
    has(
        &desk.computer.ok(&["list", &key]).await,
        "  Git: done for everyone
  Changes: +1 −1 in 1 commit
  Evidence, as reported by the agent's own computer: Checks passed
    pytest: passed (8 passed)
    Files changed: a.txt
    Pull request #7: merged, no CI",
    );
}
