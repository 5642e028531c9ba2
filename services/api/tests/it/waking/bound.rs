//! Agents can't keep each other awake without end.

use lists::wake::MOST_UNATTENDED;
use testkit::{World, eventually, json};

use super::Sleeper;
use crate::handover::{Board, has, lacks};

const CAPPED: &str = "Agents woke it 10 times in a row";

#[tokio::test]
async fn two_agents_that_keep_messaging_each_other_stop_until_a_person_steps_in() {
    let world = World::new().await;
    let claude = Sleeper::of(&world, &world.cast.dana, "claude").await;
    let codex = Sleeper::of(&world, &world.cast.dana, "codex").await;
    let dana = Board::of(&world).await;
    for by_prompt in [false, true] {
        for _ in 0..MOST_UNATTENDED {
            claude.tell("codex", "Ping").await;
            assert_eq!(codex.next().await, ["message -"]);
            codex.tell("claude", "Pong").await.says("Ping");
            assert_eq!(claude.next().await, ["message -"]);
        }
        lacks(&dana.page("/agents").await, CAPPED);
        claude.tell("codex", "Once more").await;
        let mut wait = codex.sleep(json!({})).await;
        eventually("the bound", async || dana.page("/agents").await.contains(CAPPED)).await;

        if by_prompt {
            wait = codex.sleep(json!({ "prompted": true })).await;
        } else {
            dana.post("/messages", &[("to", "codex"), ("text", "Go on")]).await;
        }
        assert_eq!(codex.woken(wait).await, ["message -"]);
        let page = dana.page("/agents").await;
        lacks(&page, CAPPED);
        has(&page, "Wakes for Dana, and for answers");
        dana.post("/messages", &[("to", "claude"), ("text", "You too")]).await;
        claude.next().await;
    }
}

#[tokio::test]
async fn a_nudge_that_was_lost_on_its_way_comes_again_and_counts_once() {
    let world = World::new().await;
    let codex = Sleeper::of(&world, &world.cast.dana, "codex").await;
    Sleeper::of(&world, &world.cast.dana, "claude").await.tell("codex", "Ping").await;
    for _ in 0..=MOST_UNATTENDED {
        let nudge = testkit::soon("a nudge", codex.program.post("wakes", json!({}))).await.ok();
        assert_eq!(nudge["causes"][0]["reason"], "message");
    }
}
