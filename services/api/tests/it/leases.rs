//! A claim lasts while its session is heard from.

use std::time::Duration;

use testkit::{Agent, World, eventually, json};

const MINUTE: Duration = Duration::from_secs(60);

async fn holding(world: &World) -> (Agent, String) {
    let holder = world.agent("claude");
    let key = holder.add("Dark theme").await;
    holder.ok("claim", json!({ "key": key })).await;
    (holder, key)
}

#[tokio::test]
async fn a_dead_agents_task_is_ready_again_with_its_notes_and_its_late_tick_is_refused() {
    // No sweep comes to help.
    let world = World::with().flags(["--poll=3600"]).start().await;
    let (claude, key) = holding(&world).await;
    claude.ok("edit", json!({ "key": key, "add_note": "The palette is half done" })).await;
    let codex = world.agent("codex");

    world.advance(29 * MINUTE).await;
    codex.refused("claim", json!({ "key": key })).await;
    world.advance(2 * MINUTE).await;
    let taken = codex.ok("claim", json!({})).await;
    assert_eq!(taken.says("The palette is half done").key(), key);

    claude.refused("tick", json!({ "key": key })).await.says("codex").says("lapsed");
    codex.ok("tick", json!({ "key": key })).await;
}

#[tokio::test]
async fn any_call_renews_the_lease() {
    let world = World::new().await;
    let (claude, key) = holding(&world).await;
    let calls = [
        ("list", json!({})),
        ("news", json!({ "wait": 1 })),
        ("tick", json!({ "no_such_argument": true })),
        ("add", json!({ "title": "Light theme" })),
    ];
    for (tool, arguments) in calls {
        world.advance(20 * MINUTE).await;
        claude.call(tool, arguments).await.omits("lapsed");
    }
    world.advance(20 * MINUTE).await;
    world.agent("codex").refused("claim", json!({ "key": key })).await.says("claude");
}

#[tokio::test]
async fn a_wait_that_is_longer_than_the_lease_keeps_it() {
    let world = World::with().flags(["--claim-lease=3", "--poll=0.1"]).start().await;
    let (claude, _) = holding(&world).await;
    claude.ok("news", json!({ "wait": 4 })).await.omits("lapsed");
    claude.ok("list", json!({})).await.says("claimed by you");
}

#[tokio::test]
async fn a_late_call_does_not_revive_a_claim_that_nobody_has_taken() {
    let world = World::with().flags(["--poll=3600"]).start().await;
    let (claude, key) = holding(&world).await;
    world.advance(31 * MINUTE).await;
    claude.ok("list", json!({})).await.says("lapsed").omits("claimed by");
    world.agent("codex").ok("claim", json!({ "key": key })).await;
}

#[tokio::test]
async fn the_sweeps_of_two_nodes_log_a_lapse_once() {
    let world = World::with().nodes(2).flags(["--poll=0.05"]).start().await;
    let (claude, _) = holding(&world).await;
    world.advance(31 * MINUTE).await;
    let mut database = world.database.connect().await;
    eventually("a sweep", async || {
        let logged = "SELECT EXISTS (SELECT FROM events e WHERE e::text LIKE '%lapsed%')";
        sqlx::query_scalar(logged).fetch_one(&mut database).await.unwrap()
    })
    .await;
    assert_eq!(claude.ok("news", json!({})).await.text.matches("lapsed").count(), 1);
}
