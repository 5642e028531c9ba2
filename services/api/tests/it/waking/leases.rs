//! What an idle session keeps.

use std::time::Duration;

use testkit::{World, json};

use super::Sleeper;
use crate::handover::item;

const FIVE_MINUTES: Duration = Duration::from_secs(300);

#[tokio::test]
async fn only_a_connected_session_that_waits_for_a_person_keeps_its_claim() {
    let world = World::new().await;
    let mut crew = Vec::new();
    for name in ["asking", "gone", "idle", "assuming"] {
        let sleeper = Sleeper::of(&world, &world.cast.dana, name).await;
        let task = sleeper.agent.add(name).await;
        sleeper.agent.ok("claim", json!({ "key": task })).await;
        if name != "idle" {
            let question = sleeper.ask("question").await;
            if name == "assuming" {
                sleeper.agent.ok("assume", json!({ "key": question, "option": "Left" })).await;
            }
        }
        crew.push((name, sleeper, task));
    }
    for round in 0..12 {
        for (_, sleeper, _) in crew.iter().filter(|(name, ..)| *name != "gone" || round == 0) {
            sleeper.sleep(json!({})).await;
        }
        world.advance(FIVE_MINUTES).await;
    }
    for (name, _, task) in &crew {
        assert_eq!(!item(&world, task).await["claim"].is_null(), *name == "asking", "{name}");
    }

    // Without its lease it can still be reached, and woken.
    let (asking, idle) = (&crew[0].1, &crew[2].1);
    asking.agent.refused("message", json!({ "to": "gone", "text": "Hello" })).await;
    asking.tell("idle", "Hello").await.says("Sent to idle");
    assert_eq!(idle.next().await, ["message -"]);

    world.advance(FIVE_MINUTES * 7).await;
    assert!(item(&world, &crew[0].2).await["claim"].is_null());
}
