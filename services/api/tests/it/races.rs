//! Changes made at the same moment, on two nodes, lose nothing and break no rule.

use std::collections::HashSet;

use futures::future::join_all;
use testkit::{Agent, World, json};

use crate::nodes::joined;

async fn crew(size: usize) -> (World, Vec<Agent>) {
    let world = World::with().nodes(2).start().await;
    let crew = join_all((0..size).map(|n| joined(world.agent_on(n % 2, "claude")))).await;
    (world, crew)
}

#[tokio::test]
async fn eight_sessions_that_add_fifty_each_get_four_hundred_keys() {
    let (_world, crew) = crew(8).await;
    let add_fifty = async |(who, agent): (usize, &Agent)| {
        let mut keys = Vec::new();
        for n in 0..50 {
            keys.push(agent.add(&format!("Task {n} of writer{who}x")).await);
        }
        keys
    };
    let keys = join_all(crew.iter().enumerate().map(add_fifty)).await;
    assert_eq!(keys.iter().flatten().collect::<HashSet<_>>().len(), 400);
    for (who, keys) in keys.iter().enumerate() {
        let listed = crew[0].ok("list", json!({ "find": format!("writer{who}x") })).await;
        assert_eq!(&listed.keys(), keys);
    }
}

#[tokio::test]
async fn fields_set_at_once_all_stay() {
    let (_world, crew) = crew(8).await;
    let key = crew[0].add("Dark theme").await;
    let edit = |n: usize| json!({ "key": key, "fields": { format!("field{n}"): "set" } });
    join_all(crew.iter().enumerate().map(|(n, agent)| agent.ok("edit", edit(n)))).await;
    let item = crew[0].ok("list", json!({ "key": key })).await;
    for n in 0..8 {
        assert!(item.answer().contains(&format!("field{n}:set")), "{item}");
    }
}

#[tokio::test]
async fn of_edits_to_one_version_only_one_is_made() {
    let (_world, crew) = crew(8).await;
    let read = crew[0].ok("add", json!({ "title": "Dark theme" })).await.versioned_key();
    let edit = |n: usize| json!({ "key": read, "title": format!("Title {n}") });
    let replies =
        join_all(crew.iter().enumerate().map(|(n, agent)| agent.call("edit", edit(n)))).await;
    assert_eq!(replies.iter().filter(|reply| !reply.is_error).count(), 1, "{replies:#?}");
}

#[tokio::test]
async fn sessions_that_take_next_up_at_once_get_a_task_each() {
    let (_world, crew) = crew(8).await;
    let tasks: HashSet<_> =
        join_all(crew.iter().map(|agent| agent.add("A task"))).await.into_iter().collect();
    let claims = join_all(crew.iter().map(|agent| agent.ok("claim", json!({})))).await;
    assert_eq!(claims.iter().map(|claim| claim.key()).collect::<HashSet<_>>(), tasks);
}

#[tokio::test]
async fn the_halves_of_a_loop_cannot_both_be_added() {
    let (_world, crew) = crew(2).await;
    for round in 0..10 {
        let (first, second) = (crew[0].add("First").await, crew[0].add("Second").await);
        // Either way the second comes to wait on the first, which waits on the second.
        let other_half = match round % 2 {
            0 => json!({ "key": second, "needs": [first] }),
            _ => json!({ "key": second, "parent": first }),
        };
        let (one, other) = tokio::join!(
            crew[0].call("edit", json!({ "key": first, "needs": [second] })),
            crew[1].call("edit", other_half),
        );
        assert_ne!(one.is_error, other.is_error, "{one}\n{other}");
        if one.is_error { one } else { other }.says("loop");
    }
}

#[tokio::test]
async fn first_calls_made_at_once_start_one_session() {
    let world = World::with().nodes(2).start().await;
    let claude = world.agent("claude");
    let call = async |n: usize| claude.on(&world.nodes[n % 2].url()).ok("list", json!({})).await;
    let replies = join_all((0..8).map(call)).await;
    assert_eq!(replies.iter().filter(|reply| reply.text.contains("Crewlist rules")).count(), 1);
}
