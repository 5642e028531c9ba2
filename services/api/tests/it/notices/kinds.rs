//! What raises a notice, for whom, and what withdraws it.

use testkit::json;

use super::{Phone, ask, pass, settled, world};
use crate::handover::Watched;

#[tokio::test]
async fn a_question_goes_to_its_person_and_follows_it_to_the_next() {
    let world = world().await;
    let (mut dana, mut sam) =
        (Phone::of(&world, &world.cast.dana).await, Phone::of(&world, &world.cast.sam).await);
    let (noor, claude) = (Phone::of(&world, &world.cast.noor).await, world.agent("claude"));
    dana.board.post("/items", &[("title", "My own note to self?"), ("list", "Q")]).await;
    let key = ask(&claude, "Which way?").await;
    assert_eq!(dana.next().await, "Question in Ledger: Which way?");
    sam.gets_nothing(&world).await;

    claude.ok("edit", json!({ "key": key, "title": "Which road?" })).await;
    assert_eq!(dana.next().await, "Question in Ledger: Which road?");
    claude.ok("edit", json!({ "key": key, "fields": { "for": "Sam" } })).await;
    assert_eq!(
        [dana.next().await, sam.next().await],
        ["withdrawn", "Question in Ledger: Which road?"]
    );
    dana.answer(&key).await;
    assert_eq!(sam.next().await, "withdrawn");
    noor.gets_nothing(&world).await;
}

#[tokio::test]
async fn a_message_and_a_failed_check_stand_until_they_are_dealt_with() {
    let world = world().await;
    let (mut dana, claude) =
        (Phone::of(&world, &world.cast.dana).await, Watched::new(&world, "claude"));
    claude.agent.ok("message", json!({ "to": "you", "text": "Deployed\nat last" })).await;
    assert_eq!(dana.next().await, "Message in Ledger: claude: Deployed at last");
    dana.board.post("/messages/read", &[("read", "1")]).await;
    assert_eq!(dana.next().await, "withdrawn");

    let mut failed = String::new();
    for (title, outcome) in [("Sound", "passed"), ("Broken", "failed")] {
        failed = claude.agent.add(title).await;
        claude.agent.ok("claim", json!({ "key": failed })).await;
        let seen = json!({ "type": "run", "checks": [{ "command": "pytest", "kind": "test", "outcome": outcome }] });
        let run = json!({ "id": title, "at": chrono::Utc::now(), "seen": seen });
        claude.report(json!({ "watching": true, "reports": [run] })).await;
        claude.agent.ok("tick", json!({ "key": failed })).await;
    }
    assert_eq!(dana.next().await, "Failed check in Ledger: Broken");
    dana.board.post(&format!("/items/{failed}/review"), &[("accepted", "true")]).await;
    assert_eq!(dana.next().await, "withdrawn");
}

#[tokio::test]
async fn dropped_work_is_told_only_if_nobody_takes_it_up() {
    let world = world().await;
    let (mut dana, claude) =
        (Phone::of(&world, &world.cast.dana).await, Watched::new(&world, "claude"));
    let keys = [claude.agent.add("Taken up").await, claude.agent.add("Left lying").await];
    for key in &keys {
        claude.agent.ok("claim", json!({ "key": key })).await;
    }
    claude.end().await;
    dana.gets_nothing(&world).await;
    world.agent("codex").ok("claim", json!({ "key": keys[0] })).await;
    pass(&world, 121).await;
    assert_eq!(dana.next().await, "Dropped work in Ledger: Left lying");
}

#[tokio::test]
async fn kinds_mutes_and_the_orgs_rule_on_titles_are_kept_to() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let id = dana.channel().await;
    dana.set("kinds", &[("id", &id), ("message", "yes")]).await;
    ask(&claude, "Unwanted?").await;
    dana.gets_nothing(&world).await;
    dana.set("kinds", &[("id", &id), ("message", "yes"), ("ask", "yes")]).await;
    dana.board.post("/mute", &[("muted", "yes")]).await;
    ask(&claude, "Muted?").await;
    dana.gets_nothing(&world).await;
    dana.board.post("/mute", &[]).await;

    dana.board.tell("POST", "/o/acme/notices", &()).await.ok();
    let key = ask(&claude, "Secret plans?").await;
    let post = dana.push.next().await;
    assert_eq!((&post["body"], &post["buttons"]), (&json!(key), &json!([])));
    claude.ok("message", json!({ "to": "you", "text": "Secret words" })).await;
    let burst = dana.next().await;
    assert!(burst.starts_with("2 things") && !burst.contains("Secret"), "{burst}");
}

#[tokio::test]
async fn who_has_lost_access_or_signed_out_gets_nothing_that_was_queued() {
    for loss in [
        "UPDATE members SET role = 'member' WHERE role = 'admin'",
        "DELETE FROM members WHERE role = 'admin'",
        "UPDATE credentials SET revoked_at = clock() WHERE kind = 'login'",
        "UPDATE orgs SET suspended_at = clock()",
        "SELECT 'nothing is lost'",
    ] {
        let world = world().await;
        let sam = Phone::of(&world, &world.cast.sam).await;
        sam.board.tell("PUT", "/settings/notices/touch", &()).await.ok();
        ask(&world.agent("bot").with_token(&world.cast.sam.token), "Which way?").await;
        sam.gets_nothing(&world).await;
        sqlx::query(loss).execute(&mut world.database.connect().await).await.unwrap();
        pass(&world, 31).await;
        settled(&world).await;
        assert_eq!(sam.push.is_empty(), !loss.starts_with("SELECT"), "{loss}");
    }
}

#[tokio::test]
async fn a_failed_run_is_told_with_its_cause_until_it_is_tried_again() {
    let world = world().await;
    let (mut dana, runner) =
        (Phone::of(&world, &world.cast.dana).await, crate::runs::Runner::of(&world));
    let key = world.agent("planner").add("Export").await;
    dana.board.post("/runs", &[("key", &key)]).await;
    runner
        .end(&runner.take().await.unwrap(), json!({}), json!({ "is": "capped", "cap": "cost" }))
        .await;
    assert_eq!(
        dana.next().await,
        "Failed run in Ledger: Export: it reached its runner's --max-cost"
    );
    dana.board.post("/runs", &[("key", &key)]).await;
    assert_eq!(dana.next().await, "withdrawn");
}
