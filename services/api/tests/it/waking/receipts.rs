//! What the sender of a message learns of it.

use testkit::{World, json};

use super::Sleeper;

async fn pair(world: &World) -> (Sleeper, Sleeper) {
    let dana = &world.cast.dana;
    (Sleeper::of(world, dana, "claude").await, Sleeper::of(world, dana, "codex").await)
}

#[tokio::test]
async fn it_is_heard_once_a_reply_has_shown_it_and_only_its_sender_is_told() {
    let world = World::new().await;
    let ((claude, codex), third) = (pair(&world).await, world.agent("third"));
    third.ok("news", json!({})).await;
    claude.tell("codex", "Mind the schema").await.omits("crossed");
    codex.program.post("reports", json!({ "want": "news" })).await.ok();
    claude.agent.ok("news", json!({})).await.says("No news");
    codex.agent.ok("news", json!({})).await;
    claude.agent.ok("news", json!({})).await.says("heard your message \"Mind the schema\"");
    codex.agent.ok("news", json!({})).await.says("No news");
    claude.agent.ok("news", json!({})).await.says("No news");
    third.ok("news", json!({})).await.says("No news");
}

#[tokio::test]
async fn both_learn_that_two_messages_crossed_and_a_reply_crosses_nothing() {
    let world = World::new().await;
    let (claude, codex) = pair(&world).await;
    claude.tell("codex", "I take the parser").await;
    codex
        .tell("claude", "I take it too")
        .await
        .says("It crossed a message of theirs")
        .says("I take the parser");
    claude.agent.ok("news", json!({})).await.says("written before it heard yours");
    claude.tell("codex", "Yours, then").await.omits("crossed");
    codex.agent.ok("news", json!({})).await.says("Yours, then").omits("written before");
}

#[tokio::test]
async fn a_reader_that_ends_first_is_not_said_to_have_heard() {
    for (fetches, words) in
        [(false, "ended without hearing"), (true, "ended, and may not have heard")]
    {
        let world = World::new().await;
        let (claude, codex) = pair(&world).await;
        codex.sleep(json!({})).await;
        claude.tell("codex", "Still there?").await;
        if fetches {
            codex.program.post("reports", json!({ "want": "news" })).await.ok();
        }
        codex.program.post("reports", json!({ "ended": true })).await.ok();
        claude.agent.ok("news", json!({ "wait": 30 })).await.says(words).says("Still there?");
    }
}
