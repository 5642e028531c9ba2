use testkit::json;

use crate::kit::{Browser, Conversation, Desk, has, lacks};

const PROJECT: &str = "/p/acme/ledger";

#[tokio::test]
async fn to_review_has_five_groups_worst_first() {
    let desk = Desk::new().await;
    desk.computer.script("pytest", "test -f fixed");
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let mut keys = Vec::new();
    for (title, commands) in [
        ("Red work", &["touch '<b>'; pytest '<b>'"][..]),
        ("Unclear work", &["touch unclear; pytest | tail"]),
        (
            "Green work",
            &["touch green; pytest a.txt", "pytest", "touch fixed; pytest", "touch late.md"],
        ),
        ("Stale work", &["touch early.py; pytest", "touch late.py"]),
    ] {
        let key = desk.task_for(&mut claude, title).await;
        for command in commands {
            claude.run(command).await;
        }
        claude.tick(&key).await;
        keys.push(key);
    }
    desk.onlooker.ok("tick", json!({"key": desk.onlooker.add("Unwatched work").await})).await;

    let browser = Browser::at(&desk).await;
    let page = browser.page(&format!("{PROJECT}/review")).await;
    let mut rest = page.as_str();
    for part in [
        "A check failed",
        "Red work",
        "pytest &lt;b&gt;",
        "Changed since the tests passed",
        "Stale work",
        "Code has changed since pytest passed",
        "No test run seen",
        "Unclear work",
        "<b>ran</b>",
        "could not tell how they ended",
        "Nothing reported",
        "Unwatched work",
        "Checks passed",
        "Green work",
        "failed earlier",
        "passed after 1 failed run",
        "3 files changed",
        "Changed after the last passing check: <code>late.md",
    ] {
        rest =
            rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{page}")).1;
    }
    has(&page, "reported by the agent’s own computer");
    let panel = browser.page(&format!("{PROJECT}?item={}", keys[2])).await;
    has(&panel, "passed after 1 failed run");

    browser.post(&format!("{PROJECT}/items/{}/reopen", keys[2]), &[("reason", "Not yet")]).await;
    lacks(&desk.item(&keys[2]).await, "pytest");
}

#[tokio::test]
async fn only_a_person_counts_lost_work_done() {
    let desk = Desk::new().await;
    let mut claude = Conversation::start(&desk.computer, "claude").await;
    let key = desk.task_for(&mut claude, "Export").await;
    let next = desk.onlooker.ok("add", json!({"title": "Publish", "needs": [key]})).await.key();
    claude.run("git checkout -qb feat && echo two >> a.txt && git commit -qam work").await;
    claude.tick(&key).await;
    let browser = Browser::at(&desk).await;
    browser.post(&format!("{PROJECT}/items/{key}/review"), &[("accepted", "true")]).await;
    claude.run("git checkout -q main && git branch -D feat").await;
    desk.computer.ok(&["sync"]).await;

    let needs_you = browser.page(PROJECT).await;
    has(&needs_you, "work on feat was deleted unmerged");
    has(&needs_you, "Count it done");
    has(&desk.computer.ok(&["list", &key]).await, "Export  (its work was deleted unmerged)");
    has(&desk.computer.fails(&["tick", &key, "--force"]).await, "Only a person");

    browser.post(&format!("{PROJECT}/items/{key}/tick"), &[]).await;
    desk.computer.ok(&["sync"]).await;
    lacks(&browser.page(PROJECT).await, "Count it done");
    has(&desk.item(&next).await, "It is ready");
    claude.hears("Dana (human) counted").await;
}
