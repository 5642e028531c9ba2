//! "Done when", from the claim to the review.

use testkit::{Hub, Value, World, json};

use super::Connected;
use crate::handover::{Board, Watched, has, item};

pub(super) async fn ran(claude: &Watched, command: &str, outcome: &str) {
    let seen = json!({ "type": "run", "checks": [{ "command": command, "kind": "test", "outcome": outcome }] });
    let now = chrono::Utc::now();
    claude.report(json!({ "watching": true, "reports": [{ "id": now.to_rfc3339(), "at": now, "seen": seen }] })).await;
}

fn standings(task: &Value) -> Vec<String> {
    let line = |it: &Value| {
        format!("{}: {}", it["text"].as_str().unwrap(), it["standing"].as_str().unwrap())
    };
    task["criteria"].as_array().unwrap().iter().map(line).collect()
}

const NOTE: &str = "Export them.\n\n## Done when\n\n- [ ] `pytest` passes\n- [ ] It opens in Excel\n- [ ] `ruff check` is clean";

#[tokio::test]
async fn a_claim_shows_them_a_tick_names_the_unmet_and_review_has_those_first() {
    let world = World::new().await;
    let (claude, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let key = claude.agent.ok("add", json!({ "title": "Export", "body": NOTE })).await.key();
    claude.agent.ok("claim", json!({ "key": key })).await.omits("mypy");
    dana.post("/rules/instructions", &[("text", "Be brief.\nDone when:\n- `mypy` passes")]).await;
    let claim = claude.agent.ok("claim", json!({ "key": key })).await;
    claim.says("Done when:\n  - `pytest` passes\n  - It opens in Excel\n  - `ruff check` is clean\n  - `mypy` passes");
    has(&dana.page("/rules").await, "<li dir=\"auto\">`mypy` passes");

    ran(&claude, "uv run pytest -q", "passed").await;
    ran(&claude, "mypy .", "failed").await;
    let tick = claude
        .agent
        .ok("tick", json!({ "key": key, "note": "Done when:\n- [x] Nothing else" }))
        .await;
    tick.says("is done").says(r#"Not met: "`ruff check` is clean" (it was not seen to run), "`mypy` passes" (mypy . failed)."#);
    let expected = [
        "`ruff check` is clean: unmet",
        "`mypy` passes: unmet",
        "It opens in Excel: agents_word",
        "Nothing else: agents_word",
        "`pytest` passes: met",
    ];
    assert_eq!(standings(&item(&world, &key).await), expected);
    let page = dana.page("/review").await;
    let places = ["not met", "the agent's word", "uv run pytest -q passed"]
        .map(|words| page.find(words).unwrap());
    assert!(places.is_sorted());
    claude
        .agent
        .ok("list", json!({ "key": key }))
        .await
        .says("- It opens in Excel [the agent's word]");
}

#[tokio::test]
async fn with_no_evidence_none_is_unmet_but_by_the_agents_own_word() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let add = async || claude.ok("add", json!({ "title": "Export", "body": NOTE })).await.key();
    let (key, others) = (add().await, [add().await, add().await]);
    claude.ok("tick", json!({ "key": key })).await.omits("Not met");
    let expected = [
        "`pytest` passes: cant_tell",
        "`ruff check` is clean: cant_tell",
        "It opens in Excel: agents_word",
    ];
    assert_eq!(standings(&item(&world, &key).await), expected);
    let tick = claude
        .ok(
            "tick",
            json!({ "key": others.join(", "), "note": "## Done when\n- [ ] It opens in Excel" }),
        )
        .await;
    tick.says(&format!(
        r#"{}: Not met: "It opens in Excel" (the agent's own note leaves it open)"#,
        others[1]
    ));
}

#[tokio::test]
async fn one_that_names_a_check_is_judged_by_the_forge() {
    let (site, github) = Connected::to_github(false).await;
    let claude = site.world.agent("claude");
    let body = "Done when:\n- The `e2e` check passes\n- CI is green\n- `lint` is green";
    let key = claude.ok("add", json!({ "title": "Export", "body": body })).await.key();
    let number = site.open_pull(&github, Hub::WRITER, &key, "").await;
    site.hear(&github, |hub| hub.run_check(&hub.head(number), "e2e (linux)", Some("failure")))
        .await;
    claude.ok("tick", json!({ "key": key })).await.says("(e2e (linux) failed, on pull request #1)");
    site.hear(&github, |hub| hub.run_check(&hub.head(number), "e2e (linux)", Some("success")))
        .await;
    assert_eq!(
        standings(&site.item(&key).await),
        ["`lint` is green: cant_tell", "The `e2e` check passes: met", "CI is green: met"]
    );
}

#[tokio::test]
async fn an_empty_box_in_the_ticks_note_needs_no_heading() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude
        .ok("add", json!({ "title": "Export", "body": "Done when:\n- It opens\n- It prints" }))
        .await
        .key();
    claude
        .ok("tick", json!({ "key": key, "note": "Did it.\n- [ ] It opens\n- [x] It prints" }))
        .await
        .says("Not met");
    assert_eq!(standings(&item(&world, &key).await), ["It opens: unmet", "It prints: agents_word"]);
}

#[tokio::test]
async fn a_merges_tick_is_judged_and_a_failing_connection_proves_no_pass() {
    let (site, github) = Connected::to_github(false).await;
    let (claude, mut keys) = (site.world.agent("claude"), Vec::new());
    for state in ["failure", "success"] {
        let task = json!({ "title": "Export", "body": "Done when: the `lint` check is green" });
        let key = keys.push_mut(claude.ok("add", task).await.key());
        let number = site.open_pull(&github, Hub::WRITER, state, &format!("Closes {key}")).await;
        let head = github.hub().head(number);
        site.hear(&github, |hub| hub.set_status(&head, "lint", state)).await;
        if state == "failure" {
            site.hear(&github, |hub| hub.close_pull(number, true)).await;
        }
    }
    site.sees(&keys[0], "/criteria/0/standing", "unmet").await;
    claude.ok("tick", json!({ "key": keys[1] })).await;
    site.sees(&keys[1], "/criteria/0/standing", "met").await;
    github.hub().is_suspended = true;
    site.check_now().await;
    site.sees(&keys[1], "/criteria/0/standing", "cant_tell").await;
    claude.ok("list", json!({ "key": keys[1] })).await.says("may be out of date");
}
