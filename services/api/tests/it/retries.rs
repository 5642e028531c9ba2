//! A call with a key is done once, whichever node its repeats reach.

use std::time::Duration;

use futures::future::join_all;
use testkit::{Agent, World, json};

use crate::nodes::joined;

fn keyed(agent: &Agent, key: &str) -> Agent {
    agent.with_header("idempotency-key", key)
}

#[tokio::test]
async fn repeats_at_once_on_two_nodes_all_get_the_first_reply() {
    let world = World::with().nodes(2).start().await;
    let claude = world.agent("claude");
    let add = async |n: usize| {
        let agent = keyed(&claude, "once").on(&world.nodes[n % 2].url());
        agent.ok("add", json!({ "title": "Dark theme" })).await
    };
    let replies = join_all((0..8).map(add)).await;
    assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:#?}");
    assert_eq!(claude.ok("list", json!({ "find": "dark" })).await.keys(), [replies[0].key()]);
}

#[tokio::test]
async fn a_lost_reply_that_carried_news_comes_again_even_after_a_restart() {
    let mut world = World::with().nodes(2).start().await;
    let (claude, codex) = (joined(world.agent("claude")).await, world.agent("codex"));
    for (tool, arguments) in [("list", json!({})), ("tick", json!({ "key": "B-0000" }))] {
        codex.ok("message", json!({ "to": "claude", "text": "Leave theme.css to me" })).await;
        let lost = keyed(&claude, tool).call(tool, arguments.clone()).await;
        lost.says("Leave theme.css to me");

        world.restart(1).await;
        world.advance(Duration::from_secs(600)).await;
        let repeat = keyed(&claude, tool).on(&world.nodes[1].url());
        assert_eq!(repeat.call(tool, arguments).await, lost);
        claude.ok("news", json!({})).await.omits("theme.css");
    }
}

#[tokio::test]
async fn a_key_belongs_to_one_credential_and_one_request_for_a_day() {
    let world = World::new().await;
    let claude = keyed(&world.agent("claude"), "shared");
    let first = claude.add("Dark theme").await;
    claude.refused("add", json!({ "title": "Light theme" })).await.says("Idempotency-Key");
    claude.at("/p/acme/web/mcp").refused("add", json!({ "title": "Dark theme" })).await;

    assert_ne!(claude.with_token(&world.cast.sam.token).add("Dark theme").await, first);
    assert_ne!(keyed(&world.outsider("codex"), "shared").add("Dark theme").await, first);

    world.advance(Duration::from_secs(23 * 3600)).await;
    assert_eq!(claude.add("Dark theme").await, first);
    world.advance(Duration::from_secs(2 * 3600)).await;
    assert_ne!(claude.add("Light theme").await, first);
}
