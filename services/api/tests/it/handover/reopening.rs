//! Work that is opened again: its second round, and what was built on it.

use testkit::{World, json};

use super::{Board, has, item, lacks};

#[tokio::test]
async fn a_second_round_shows_the_reason_and_not_the_first_rounds_note() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.ok("add", json!({ "title": "Export", "body": "As CSV" })).await.key();
    claude.ok("tick", json!({ "key": key, "note": "All works" })).await;
    dana.post(&format!("/items/{key}/reopen"), &[("reason", "The totals are wrong")]).await;

    let codex = world.agent("codex");
    let list = codex.ok("list", json!({})).await;
    list.says("(opened again)").says("Why: The totals are wrong").omits("All works");
    let claim = codex.ok("claim", json!({ "key": key })).await;
    let lines: Vec<_> = claim.says("As CSV").omits("All works").answer().lines().collect();
    assert!(
        lines[1].starts_with("Opened again by Dana (human)") && lines[2].ends_with("are wrong"),
        "{claim}"
    );

    // The first round's own session ticks it again, and says nothing this time.
    claude.ok("news", json!({})).await;
    claude.ok("tick", json!({ "key": key, "force": true })).await;
    let card = dana.page("/review").await;
    has(&card, "The totals are wrong");
    lacks(&card, "All works");
    assert_eq!(item(&world, &key).await["reopened"]["reason"], "The totals are wrong");
}

#[tokio::test]
async fn without_a_reason_the_first_rounds_note_is_not_shown_either() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Export").await;
    claude.ok("tick", json!({ "key": key, "note": "All works" })).await;
    claude.ok("tick", json!({ "key": key, "done": false })).await;
    claude.ok("list", json!({})).await.says("(opened again)").omits("All works");
    claude.ok("claim", json!({})).await.says("with no reason given").omits("All works");
    claude.ok("list", json!({ "key": key })).await.says("All works");
}

#[tokio::test]
async fn done_and_claimed_work_on_it_is_flagged_until_it_has_been_looked_at() {
    let world = World::new().await;
    let (claude, codex, dana) =
        (world.agent("claude"), world.agent("codex"), Board::of(&world).await);
    let schema = claude.add("Schema").await;
    claude.ok("tick", json!({ "key": schema })).await;
    let add =
        async |title| claude.ok("add", json!({ "title": title, "needs": schema })).await.key();
    let (done, untouched) = (add("Import").await, add("Later").await);
    let held = claude.ok("add", json!({ "title": "Part", "parent": untouched })).await.key();
    claude.ok("tick", json!({ "key": done })).await;
    codex.ok("claim", json!({ "key": held })).await;
    let flagged = async || {
        let mut flags = Vec::new();
        for key in [&done, &held, &untouched] {
            flags.push(item(&world, key).await["reopened_needs"] == json!([schema]));
        }
        flags
    };

    dana.post(&format!("/items/{schema}/reopen"), &[("reason", "Use cents")]).await;
    assert_eq!(flagged().await, [true, true, false]);
    let list = codex.ok("list", json!({})).await;
    list.says(&format!(r#"{held} "Part" was built on {schema}, which is open again"#));
    list.says(&format!("(built on {schema}, which was opened again)"));
    has(&dana.page("/review").await, "which was opened again since");

    claude.ok("news", json!({})).await;
    claude.ok("tick", json!({ "key": schema })).await;
    assert_eq!(flagged().await, [true, true, false]);
    dana.post(&format!("/items/{done}/review"), &[("accepted", "true")]).await;
    codex.ok("tick", json!({ "key": held })).await;
    assert_eq!(flagged().await, [false, false, false]);
}
