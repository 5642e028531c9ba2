//! Work in a checkout that is shared, or is not the one that its session began in.

use testkit::json;

use crate::kit::{Conversation, Desk, REMOTE, has, lacks};

#[tokio::test]
async fn two_sessions_in_one_checkout_each_have_their_own_changes() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let mut codex = Conversation::start(&desk.computer, "codex").await;
    let (first, second) =
        (desk.task_for(&mut claude, "Export").await, desk.task_for(&mut codex, "Import").await);
    claude.run("echo export > export.py").await;
    codex.edit("b.txt", "one\nimport\n").await;
    codex.run("pytest").await;
    claude.edit("a.txt", "one\nexport\n").await;
    claude.tick(&first).await;
    codex.tick(&second).await;
    has(&desk.item(&first).await, "Files changed: a.txt, export.py");
    let item = desk.item(&second).await;
    has(&item, "Files changed: b.txt");
    has(&item, "Changed since the tests passed");

    desk.computer.sh("git commit -qm import b.txt").await;
    assert_eq!(desk.git(&first).await, "done on main");
    assert_eq!(desk.git(&second).await, "done for everyone");
}

#[tokio::test]
async fn what_git_brings_in_is_not_the_tasks_work() {
    let desk = Desk::new().await;
    let other =
        "git checkout -qb other && echo theirs > theirs.txt && git add . && git commit -qm theirs";
    desk.computer.sh(&format!("{other} && git checkout -q main && echo before >> b.txt")).await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.run("git stash -q && git checkout -qb feat && git merge -q other").await;
    claude.run("git stash pop -q && echo two >> a.txt").await;
    claude.tick(&key).await;
    assert_eq!(desk.git(&key).await, "done on feat");
    let item = desk.item(&key).await;
    has(&item, "+1 −0, not committed");
    lacks(&item, "theirs.txt");
}

#[tokio::test]
async fn work_that_was_branched_off_and_left_before_its_tick_is_followed() {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.edit("a.txt", "two\n").await;
    claude.run("git checkout -qb feat && git commit -qam work && git checkout -q main").await;
    claude.tick(&key).await;
    assert_eq!(desk.git(&key).await, "done on feat");
}

#[tokio::test]
async fn work_done_just_before_its_claim_is_followed() {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    claude.edit("a.txt", "two\n").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.tick(&key).await;
    assert_eq!(desk.git(&key).await, "done on main");
    desk.computer.sh("git commit -qam work").await;
    assert_eq!(desk.git(&key).await, "done for everyone");
}

#[tokio::test]
async fn codex_in_another_worktree_ticks_where_the_work_is() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    let mut codex = Conversation::start(&desk.computer, "codex").await;
    let key = desk.task_for(&mut codex, "Export").await;
    codex.run("git worktree add -qb feat ../feat").await;
    codex.computer = desk.computer.at("feat");
    codex.run("echo two >> a.txt && git commit -qam work").await;
    codex.computer = desk.computer.clone();
    codex.run("pytest").await;
    codex.hook("prompt-submit", json!({})).await;

    has(&codex.tick(&key).await, "code has changed since pytest passed");
    has(&desk.item(&key).await, "Git: done on feat");
    codex.run("cd ../feat && pytest").await;
    codex.ok("news", json!({})).await;
    has(&desk.item(&key).await, "Checks passed");
    desk.computer.sh("git merge -q feat && git worktree remove ../feat").await;
    assert_eq!(desk.git(&key).await, "done for everyone");
}

#[tokio::test]
async fn codex_in_another_linked_repository_keeps_its_project() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    desk.computer.sh("git init -qb main ../site").await;
    let site = desk.computer.at("site");
    site.ok(&["init", "acme/web"]).await;
    site.sh("git add . && git commit -qm start").await;
    let mut codex = Conversation::start(&desk.computer, "codex").await;
    let key = desk.task_for(&mut codex, "Export").await;
    codex.computer = site.clone();
    codex.run("git checkout -qb page && echo page > page.py && git add . && git commit -qm page && pytest").await;

    has(&codex.ok("list", json!({})).await, "Crewlist · acme/ledger · site on page");
    codex.tick(&key).await;
    has(&desk.item(&key).await, "Checks passed\n  pytest: passed\n  Files changed: page.py");
    assert_eq!(desk.git(&key).await, "done on page");
    site.sh("git checkout -q main && git merge -q page").await;
    site.ok(&["sync"]).await;
    has(&desk.item(&key).await, "Git: done for everyone");
}

#[tokio::test]
async fn work_in_a_submodule_is_everyones_once_the_default_branch_pins_it() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    let library = "git init -qb main ../library && (cd ../library && echo one > lib.py && git add . && git commit -qm start)";
    let add =
        "git -c protocol.file.allow=always submodule -q add ~/library lib && git commit -qm lib";
    desk.computer.sh(&format!("{library} && {add} && {REMOTE}")).await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.run("pytest").await;
    claude.computer = desk.computer.at("pebble/lib");
    claude.edit("lib.py", "one\ntwo\n").await;
    has(&claude.tick(&key).await, "code has changed since pytest passed");

    claude.run("git commit -qam two && pytest").await;
    claude.ok("news", json!({})).await;
    let item = desk.item(&key).await;
    has(&item, "Checks passed");
    has(&item, "Files changed: lib/lib.py");
    for (line, expected) in [
        ("git commit -q --allow-empty -m other && git push -q", "done on main"),
        ("git commit -qam pin", "done on main"),
        ("git push -q", "done for everyone"),
    ] {
        desk.computer.sh(line).await;
        assert_eq!(desk.git(&key).await, expected, "{line}");
    }
}

#[tokio::test]
async fn a_folder_without_git_has_verdicts_too() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "true");
    desk.computer.sh("mkdir ../notes").await;
    let notes = desk.computer.at("notes");
    notes.ok(&["init", "acme/ledger"]).await;
    let mut claude = Conversation::start(&notes, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    claude.run("pytest").await;
    claude.run("echo x > app.py").await;
    has(&claude.tick(&key).await, "code has changed since pytest passed");
    claude.run("pytest").await;
    claude.ok("news", json!({})).await;
    has(&desk.item(&key).await, "Checks passed");
}

#[tokio::test]
async fn a_persons_edit_or_saved_output_is_never_lost_work() {
    for (persons, agents) in [("echo debug >> a.txt", "cat a.txt"), ("true", "date > profile.txt")]
    {
        let desk = Desk::new().await;
        let mut claude = Conversation::start(&desk.computer, "claude").await;
        let key = desk.task_for(&mut claude, "Why is it slow?").await;
        desk.computer.sh(persons).await;
        claude.run(agents).await;
        claude.tick(&key).await;
        desk.computer.ok(&["sync"]).await;
        desk.computer.sh("git checkout -q a.txt; rm -f profile.txt").await;
        desk.computer.ok(&["sync"]).await;
        let item = desk.item(&key).await;
        assert!(item.starts_with("[x]") && !item.contains("Git:"), "{item}");
    }
}

#[tokio::test]
async fn only_a_file_that_the_agent_meant_holds_work_back() {
    for (persons, agents, expected) in [
        ("echo mine > scratch.py", "date > out.txt", "done for everyone"),
        ("true", "echo forgotten > new.py", "done on main"),
    ] {
        let desk = Desk::new().await;
        let mut claude = Conversation::start(&desk.computer, "claude").await;
        let key = desk.task_for(&mut claude, "Export").await;
        claude.edit("a.txt", "work\n").await;
        claude.run(&format!("{agents}; git commit -qam work")).await;
        desk.computer.sh(persons).await;
        claude.tick(&key).await;
        assert_eq!(desk.git(&key).await, expected);
    }
}

#[tokio::test]
async fn work_is_known_again_after_a_formatter_or_a_move_before_its_first_commit() {
    for (line, expected) in [
        (r#"printf 'def div(a, b):\n    return "x"\n' > new.py"#, "done for everyone"),
        ("mkdir lib && mv new.py lib/helpers.py", "done for everyone"),
        (r#"printf 'def div(a, b):\n    return "y"\n' > new.py"#, "done on main"),
    ] {
        let desk = Desk::new().await;
        let mut claude = Conversation::start(&desk.computer, "claude").await;
        let key = desk.task_for(&mut claude, "Export").await;
        claude.edit("new.py", "def  div(a,b): return 'x'\n").await;
        claude.tick(&key).await;
        assert_eq!(desk.git(&key).await, "done on main");
        desk.computer.sh(&format!("{line} && git add -A && git commit -qm work")).await;
        assert_eq!(desk.git(&key).await, expected, "{line}");
    }
}
