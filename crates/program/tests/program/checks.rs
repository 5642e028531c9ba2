//! What a tick's verdict and its reply say of the checks that ran.

use std::time::Duration;

use testkit::{eventually, json};

use crate::kit::{Browser, Conversation, Desk, has, lacks};

const PACKAGES: &str = r#"mkdir api web tests && touch app.py tests/test_a.py README.md
for package in api web; do echo '{"scripts": {"test": "jest"}}' > $package/package.json; done
git add . && git commit -qm packages"#;

/// The suite fails until there is a file `fixed`, and so do the tests of `api`.
async fn working(agent: &'static str) -> (Desk, Conversation, String) {
    let desk = Desk::new().await;
    desk.computer.script("pytest", r#"test -n "$1" || test -f fixed"#);
    desk.computer.script("npm", r#"test "${PWD##*/}" = web || test -f fixed"#);
    desk.computer.script("ruff", "true");
    desk.computer.sh(PACKAGES).await;
    let mut session = Conversation::start(&desk.computer, agent).await;
    let key = desk.task_for(&mut session, "Export").await;
    (desk, session, key)
}

#[tokio::test]
async fn a_tick_says_what_is_wrong_with_its_checks() {
    for (commands, evidence, reply) in [
        (
            &["pytest", "pytest tests/test_a.py"][..],
            "A check failed\n  pytest: failed\n  pytest tests/test_a.py: passed",
            "But a failure stands: pytest.",
        ),
        (
            &["cd api && npm test", "cd web && npm test"],
            "A check failed\n  npm test (in api): failed\n  npm test (in web): passed",
            "But a failure stands: npm test (in api).",
        ),
        (&["ruff check"], "No test run seen\n  ruff check: passed", "But no test run was seen."),
        (
            &["touch fixed", "pytest", "echo again >> app.py"],
            "Changed since the tests passed",
            "But code has changed since pytest passed.",
        ),
        (
            &["touch fixed; pytest && sed -i s/work/more/ app.py"],
            "Changed since",
            "since pytest passed",
        ),
        (
            &["git stash -q && pytest tests; git stash pop -q"],
            "No test run seen",
            "how pytest tests ended",
        ),
        (
            &["git stash -q && pytest tests && git stash pop -q"],
            "Changed since",
            "since pytest tests passed",
        ),
        (&["touch api/a.js; cd web && npm test"], "No test run seen", "no test of it was seen"),
    ] {
        for agent in ["claude", "codex"] {
            let (desk, mut session, key) = working(agent).await;
            session.edit("app.py", "work\n").await;
            for command in commands {
                session.run(command).await;
            }
            has(&session.tick(&key).await, reply);
            has(&desk.item(&key).await, &format!("own computer: {evidence}"));
        }
    }
}

#[tokio::test]
async fn it_does_not_nag() {
    for (commands, verdict) in [
        (
            &[
                "touch fixed",
                "pytest",
                "git add -A && git commit -qm work",
                "echo more >> README.md",
            ][..],
            "Checks passed",
        ),
        (
            &["touch fixed", "pytest > run.log && mkdir __pycache__ && touch __pycache__/a.pyc"],
            "Checks passed",
        ),
        (&["echo more >> README.md"], "No test run seen"),
        (&["pytest"], "A check failed"),
    ] {
        let (desk, mut claude, key) = working("claude").await;
        for command in commands {
            claude.run(command).await;
        }
        lacks(&claude.tick(&key).await, "But ");
        has(&desk.item(&key).await, verdict);
    }

    let desk = Desk::new().await;
    let mut codex = Conversation::without_hooks(&desk.computer, "codex").await;
    let key = desk.task_for(&mut codex, "Export").await;
    desk.computer.sh("echo two >> a.txt").await;
    lacks(&codex.tick(&key).await, "But ");
    has(&desk.item(&key).await, "Files changed: a.txt");
}

#[tokio::test]
async fn a_check_after_the_tick_counts_while_the_work_is_the_same() {
    let (desk, mut claude, key) = working("claude").await;
    claude.edit("fixed", "").await;
    claude.tick(&key).await;
    claude.run("git add -A && git commit -qm work && pytest").await;
    claude.ok("news", json!({})).await;
    has(&desk.item(&key).await, "Checks passed");

    claude.run("rm fixed; pytest").await;
    claude.ok("news", json!({})).await;
    has(&desk.item(&key).await, "Checks passed\n  pytest: passed\n");
}

#[tokio::test]
async fn claude_codes_shell_keeps_its_folder() {
    let (desk, mut claude, key) = working("claude").await;
    for (line, ends_in) in
        [("cd api; npm test", "api"), ("cd ../web && npm test", "web"), ("npm test", "web")]
    {
        let (code, _) = claude.computer.shell(line).await;
        claude.computer = desk.computer.at(&format!("pebble/{ends_in}"));
        let event = json!({"tool_input": {"command": line}});
        claude.hook(if code == 0 { "shell-pass" } else { "shell-fail" }, event).await;
    }
    claude.tick(&key).await;
    let item = desk.item(&key).await;
    has(&item, "npm test (in api): failed (1 failed)\n  npm test (in web): passed (3 passed)\n");
}

#[tokio::test]
async fn a_run_that_an_edit_overtook_is_of_no_known_code() {
    let (desk, mut claude, key) = working("claude").await;
    claude.edit("app.py", "while it ran").await;
    claude
        .hook("shell-pass", json!({"tool_input": {"command": "pytest"}, "duration_ms": 60_000}))
        .await;
    claude.tick(&key).await;
    has(&desk.item(&key).await, "Changed since the tests passed");
}

#[tokio::test]
async fn the_next_session_inherits_the_files_and_the_failure() {
    let (desk, mut first, key) = working("claude").await;
    first.run("git checkout -qb feat").await;
    first.edit("app.py", "half\n").await;
    first.run("pytest").await;
    first.hang_up().await;
    eventually("the claim to go", async || !desk.item(&key).await.contains("laimed by")).await;
    // The first session is swept by now.
    desk.world.advance(Duration::from_secs(40 * 86_400)).await;

    let mut second = Conversation::start(&desk.computer, "codex").await;
    let briefing = second.ok("claim", json!({ "key": key })).await;
    for part in
        ["Begun before by claude", "on feat", "A failure stands: pytest: failed", "so far: app.py"]
    {
        has(&briefing, part);
    }
    has(&second.tick(&key).await, "But a failure stands: pytest.");
    second.run("git commit -qam work").await;
    assert_eq!(desk.git(&key).await, "done on feat");
    let item = desk.item(&key).await;
    has(&item, "A check failed\n  pytest: failed\n  Files changed: app.py");
    has(&item, "+1 −0 in 1 commit");
}

#[tokio::test]
async fn a_failure_outlasts_a_tick_by_an_agent_without_the_program() {
    let (desk, mut claude, key) = working("claude").await;
    claude.run("pytest").await;
    claude.ok("claim", json!({"key": key, "release": true})).await;
    desk.onlooker.ok("tick", json!({ "key": key })).await;
    has(&desk.item(&key).await, "A check failed");
}

#[tokio::test]
async fn under_the_gate_failed_work_frees_nothing_until_it_passes() {
    let (desk, mut claude, key) = working("claude").await;
    desk.computer.script("pytest", "test -f ~/database-is-up");
    Browser::at(&desk).await.post("/p/acme/ledger/rules/gate", &[("gate", "failed")]).await;
    let next = desk.onlooker.ok("add", json!({"title": "Publish", "needs": [key]})).await.key();
    claude.run("touch fixed; pytest").await;
    lacks(&claude.tick(&key).await, "Now ready");
    has(&desk.item(&next).await, &format!("waits on {key}"));

    claude.run("touch ~/database-is-up; pytest").await;
    claude.ok("news", json!({})).await;
    has(&desk.item(&next).await, "It is ready");
}

#[tokio::test]
async fn tests_count_only_on_code_that_has_the_work() {
    let (commit, leave) = ("git checkout -qb feat && git commit -qam work", "git checkout -q main");
    for (commands, verdict, advice) in [
        (&[commit, leave, "pytest"][..], "Changed since", "on another branch"),
        (&["git stash -q", "pytest"], "Changed since", "in a stash"),
        (&["pytest", commit, leave], "Checks passed", "on another branch"),
        (&["pytest", "git stash -q"], "Checks passed", "in a stash"),
        (&[commit, leave, "echo more >> b.txt", "pytest"], "Changed since", "in several places"),
        (&["git stash -q", "echo other >> b.txt", "pytest"], "Checks passed", "is done"),
    ] {
        let (desk, mut claude, key) = working("claude").await;
        desk.computer.script("pytest", "true");
        claude.edit("a.txt", "work\n").await;
        for command in commands {
            claude.run(command).await;
        }
        has(&claude.tick(&key).await, advice);
        has(&desk.item(&key).await, &format!("own computer: {verdict}"));
        if verdict == "Changed since" && advice == "on another branch" {
            claude.run("git checkout -q feat").await;
            claude.run("pytest").await;
            eventually("the pass", async || desk.item(&key).await.contains("Checks passed")).await;
        }
    }
}

#[tokio::test]
async fn a_hook_of_the_repository_that_rewrites_the_code_voids_the_pass() {
    for (hook, verdict) in
        [("echo mended >> a.txt; git add -u", "Changed since"), ("true", "Checks passed")]
    {
        let (desk, mut claude, key) = working("claude").await;
        let file = ".git/hooks/pre-commit";
        desk.computer
            .sh(&format!(
                "mkdir -p .git/hooks; printf '#!/bin/sh\\n{hook}' > {file}; chmod +x {file}"
            ))
            .await;
        claude.edit("a.txt", "work\n").await;
        claude.run("pytest tests && git commit -qam work").await;
        claude.tick(&key).await;
        has(&desk.item(&key).await, &format!("own computer: {verdict}"));
    }
}

#[tokio::test]
async fn a_failure_stands_through_a_second_round_until_a_pass_covers_it() {
    let (desk, mut claude, key) = working("claude").await;
    claude.edit("a.txt", "work\n").await;
    claude.run("pytest").await;
    claude.tick(&key).await;
    has(&claude.tick(&key).await, "tick with done: false");
    for (line, verdict) in [
        ("true", "A check failed"),
        ("touch more; pytest tests/test_a.py", "A check failed"),
        ("touch fixed; pytest", "Checks passed"),
    ] {
        desk.onlooker.ok("tick", json!({"key": key, "done": false})).await;
        claude.call("claim", json!({ "key": key })).await;
        claude.run(line).await;
        claude.tick(&key).await;
        has(&desk.item(&key).await, &format!("own computer: {verdict}"));
    }
}

#[tokio::test]
async fn a_file_of_tests_that_changed_must_have_run() {
    let (desk, mut claude, key) = working("claude").await;
    claude.edit("tests/test_new.py", "assert 0\n").await;
    claude.run("pytest tests/test_a.py").await;
    has(&claude.tick(&key).await, "But code changed in tests/test_new.py");
    has(&desk.item(&key).await, "No test run seen");
}

#[tokio::test]
async fn work_done_just_before_its_claim_brings_its_checks() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    claude.edit("a.txt", "work\n").await;
    claude.run("pytest").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.tick(&key).await;
    has(&desk.item(&key).await, "Checks passed");
}
