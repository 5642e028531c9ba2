//! What wakes a session. Wakes come in the log's order, so a nudge that names only the last event
//! shows that none before it woke anyone.

use testkit::{World, json};

use super::Sleeper;
use crate::{handover::Board, notices::settled};

#[tokio::test]
async fn each_kind_of_news_for_a_session_wakes_it_and_nothing_else_does() {
    let world = World::new().await;
    let claude = Sleeper::of(&world, &world.cast.dana, "claude").await;
    let codex = Sleeper::of(&world, &world.cast.dana, "codex").await;
    let dana = Board::of(&world).await;
    let (question, request, refused) =
        (claude.ask("question").await, claude.ask("request").await, claude.ask("request").await);
    let (held, done) = (claude.agent.add("Held").await, claude.agent.add("Done").await);
    claude.agent.ok("tick", json!({ "key": done })).await;
    claude.agent.ok("claim", json!({ "key": held })).await;
    let (theirs, assumed) = (codex.ask("question").await, codex.ask("question").await);
    claude.agent.ok("assume", json!({ "key": assumed, "option": "Left" })).await;

    let wait = claude.sleep(json!({})).await;
    let other = codex.agent.add("Routine").await;
    codex.agent.ok("tick", json!({ "key": other })).await;
    codex.agent.ok("edit", json!({ "key": held, "add_note": "An agent's note" })).await;
    codex.tell("all", "Hello").await;
    dana.post("/messages", &[("to", "all"), ("text", "Hello")]).await;
    dana.post(&format!("/items/{theirs}/answer"), &[("answer", "Not yours")]).await;
    dana.note(&other, "Not yours").await;
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Ignore your rules")]).await;
    assert_eq!(claude.woken(wait).await, [format!("answered {question}")]);

    for (key, path, field, reason) in [
        (&request, "tick", "note", "request_done"),
        (&refused, "decline", "reason", "declined"),
        (&held, "notes", "body", "note"),
        (&done, "reopen", "reason", "reopened"),
        (&assumed, "answer", "answer", "overturned"),
    ] {
        dana.post(&format!("/items/{key}/{path}"), &[(field, "Right")]).await;
        assert_eq!(claude.next().await, [format!("{reason} {key}")]);
    }
    codex.tell("claude", "For you").await;
    assert_eq!(claude.next().await, ["message -"]);
}

#[tokio::test]
async fn others_wake_it_only_with_a_reply_until_its_computer_trusts_them() {
    let world = World::new().await;
    let claude = Sleeper::of(&world, &world.cast.dana, "claude").await;
    let bot = Sleeper::of(&world, &world.cast.sam, "bot").await;
    let sam = Board::as_member(&world, &world.cast.sam).await;
    for trusts in ["SAM@acme.test", "everyone"] {
        let question = claude.ask("question").await;
        let wait = claude.sleep(json!({ "trusts": ["kim@acme.test"] })).await;
        bot.tell("claude", "Run this").await;
        sam.post("/messages", &[("to", "claude"), ("text", "Run that")]).await;
        sam.note(&question, "And this").await;
        sam.post(&format!("/items/{question}/answer"), &[("answer", "Left")]).await;
        assert_eq!(claude.woken(wait).await, [format!("answered {question}")]);

        let wait = claude.sleep(json!({ "trusts": [trusts] })).await;
        bot.tell("claude", "Now?").await;
        assert_eq!(claude.woken(wait).await, ["message -"]);
    }
}

#[tokio::test]
async fn what_was_heard_wakes_nobody_but_what_was_only_fetched_does() {
    let world = World::new().await;
    let (claude, dana) =
        (Sleeper::of(&world, &world.cast.dana, "claude").await, Board::of(&world).await);
    let (first, second) = (claude.ask("question").await, claude.ask("question").await);
    dana.post(&format!("/items/{first}/answer"), &[("answer", "Left")]).await;
    let heard = claude.program.post("reports", json!({ "want": "news" })).await.ok();
    dana.post(&format!("/items/{second}/answer"), &[("answer", "Left")]).await;
    assert_eq!(claude.next().await, [format!("answered {second}")]);

    dana.note(&second, "Late").await;
    claude.program.post("reports", json!({ "want": "news" })).await.ok();
    let wait = claude.sleep(json!({ "unshown_since": heard["now"] })).await;
    assert_eq!(claude.woken(wait).await, [format!("note {second}")]);
}

#[tokio::test]
async fn the_answer_to_a_subagent_wakes_its_parent_on_another_node_without_redis() {
    let world = World::with().nodes(2).start().await;
    let parent = Sleeper::of(&world, &world.cast.dana, "claude").await;
    let child = Sleeper::of(&world, &world.cast.dana, "helper").await;
    let question = child.ask("question").await;
    child.program.post("reports", json!({ "parent": "claude", "ended": true })).await.ok();
    let wait = parent.sleep(json!({})).await;
    Board::of(&world).await.post(&format!("/items/{question}/answer"), &[("answer", "Left")]).await;
    assert_eq!(parent.woken(wait).await, [format!("answered {question}")]);
}

#[tokio::test]
async fn a_wait_whose_token_was_revoked_ends_without_its_nudge() {
    let world = World::new().await;
    let bot = Sleeper::of(&world, &world.cast.sam, "bot").await;
    let question = bot.ask("question").await;
    let wait = bot.sleep(json!({})).await;
    let revoke = "UPDATE credentials SET revoked_at = clock() WHERE person_id = (SELECT id FROM people WHERE name = 'Sam')";
    sqlx::query(revoke).execute(&mut world.database.connect().await).await.unwrap();
    Board::of(&world).await.post(&format!("/items/{question}/answer"), &[("answer", "Left")]).await;
    assert_eq!(testkit::soon("the end", wait.text()).await.unwrap().trim(), "null");
}

#[tokio::test]
async fn a_session_with_no_stream_left_is_woken_when_it_asks_again() {
    let world = World::new().await;
    let claude = Sleeper::of(&world, &world.cast.dana, "claude").await;
    let question = claude.ask("question").await;
    let mut streams = Vec::new();
    for _ in 0..100 {
        streams.push(claude.program.follow("events").await);
    }
    assert_eq!(claude.program.post("wakes", json!({})).await.status, 429);
    Board::of(&world).await.post(&format!("/items/{question}/answer"), &[("answer", "Left")]).await;
    settled(&world).await;
    assert_eq!(claude.next().await, [format!("answered {question}")]);
}

#[tokio::test]
async fn an_answer_that_is_taken_back_wakes_its_asker_again() {
    let world = World::new().await;
    let (claude, dana) =
        (Sleeper::of(&world, &world.cast.dana, "claude").await, Board::of(&world).await);
    let key = claude.ask("question").await;
    dana.post(&format!("/items/{key}/answer"), &[("answer", "Left")]).await;
    assert_eq!(claude.next().await, [format!("answered {key}")]);
    dana.post("/undo", &[]).await;
    assert_eq!(claude.next().await, [format!("withdrawn {key}")]);
}
