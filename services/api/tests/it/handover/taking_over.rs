//! Work that was begun and dropped says so.

use std::time::Duration;

use testkit::{World, json};

use super::{Board, Watched, has, item, lacks};

#[tokio::test]
async fn however_a_claim_ends_the_next_is_told_who_had_it_where_and_why() {
    let world = World::new().await;
    let dana = Board::of(&world).await;
    for (cause, why) in [
        ("closed", "the session was closed"),
        ("released", "it was let go"),
        ("freed", "the claim was freed"),
        ("taken", "it was taken by force"),
        ("deleted", "it was deleted"),
        ("quiet", "the session went quiet"),
    ] {
        let (first, next) = (Watched::new(&world, &format!("first.{cause}")), world.agent("codex"));
        first.is_on("main").await;
        let key = first.agent.add(cause).await;
        first.agent.ok("claim", json!({ "key": key })).await.omits("Begun before");
        first.is_on("feat/export").await;
        match cause {
            "closed" => first.end().await,
            "released" => drop(first.agent.ok("claim", json!({ "release": true })).await),
            "freed" => dana.post(&format!("/items/{key}/free"), &[]).await,
            "deleted" => {
                dana.post(&format!("/items/{key}/delete"), &[]).await;
                dana.post(&format!("/items/{key}/restore"), &[]).await;
            }
            "quiet" => world.advance(Duration::from_secs(3600)).await,
            _ => {}
        }
        assert_eq!(item(&world, &key).await["dropped"], cause != "taken");

        let claim = next.ok("claim", json!({ "key": key, "force": cause == "taken" })).await;
        claim.says(&format!("Begun before by first.{cause} (session "));
        claim.says(", on feat/export in ledger), until 20").says(&format!(" UTC: {why}."));
        let read = item(&world, &key).await;
        let ended = &read["interruptions"][0];
        assert_eq!(
            json!([read["dropped"], ended["cause"], ended["branch"]]),
            json!([false, cause, "feat/export"])
        );
        next.ok("tick", json!({ "key": key })).await;
    }
}

#[tokio::test]
async fn letting_go_leaves_a_note_and_every_door_shows_the_work_as_dropped() {
    let world = World::new().await;
    let (claude, codex, dana) =
        (world.agent("claude"), world.agent("codex"), Board::of(&world).await);
    let key = claude.add("Export invoices").await;
    lacks(&dana.page("/lists/backlog").await, "Dropped");
    claude.refused("claim", json!({ "key": key, "note": "Mine" })).await.says("release: true");
    claude.ok("claim", json!({ "key": key })).await;
    let note = "Half done\nThe header row is missing.";
    claude.ok("claim", json!({ "key": key, "release": true, "note": note })).await;
    let late = json!({ "key": key, "release": true, "note": "One more thing" });
    claude.ok("claim", late).await.says("Your note was not kept");

    codex.ok("list", json!({})).await.says("Export invoices  (begun by claude, and dropped)");
    has(&dana.page("/lists/backlog").await, ">Dropped<");
    has(&dana.page(&format!("/items/{key}")).await, "Begun by <b>claude</b>, until it was let go");

    let script = world.script(&world.cast.dana.token);
    let claim = async |body| script.post(&format!("items/{key}/claim"), body).await;
    assert_eq!(claim(json!({ "note": "Mine" })).await.outcome(), (422, "invalid"));
    claim(json!({})).await.ok();
    let released = claim(json!({ "release": true, "note": "No disk left" })).await.ok();
    assert_eq!(released["interruptions"][1]["note"], 2);

    let claim = codex.ok("claim", json!({ "key": key })).await;
    let lines: Vec<_> = claim.answer().lines().collect();
    assert!(
        lines[2].ends_with("No disk left") && lines[3].starts_with("Begun before by claude"),
        "{claim}"
    );
    assert_eq!(lines[5..7], ["    Half done", "    The header row is missing."]);
    codex.ok("list", json!({})).await.omits("dropped");
    lacks(&dana.page("/lists/backlog").await, ">Dropped<");
}
