//! Nothing is served from memory that Postgres would not say now.

use std::time::Duration;

use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use reqwest::StatusCode;
use server::{Node, Settings};
use sqlx::AssertSqlSafe;
use testkit::{Agent, SECRET_KEY, Value, World, json};

use super::warmed;
use crate::{handover::Board, operator::installation_on};

async fn sql(world: &World, statement: &str) {
    let statement = sqlx::raw_sql(AssertSqlSafe(statement.to_owned()));
    statement.execute(&mut world.database.connect().await).await.unwrap();
}

/// What a call gets after a change that no node was told of.
async fn after(change: &str, tool: &str) -> Result<String, StatusCode> {
    let world = World::new().await;
    let claude = warmed(world.agent("claude")).await;
    claude.add("Dark theme").await;
    sql(&world, change).await;
    let reply = claude.try_call(tool, json!({})).await;
    reply.map(|reply| reply.text).map_err(|failure| failure.status().unwrap())
}

#[tokio::test]
async fn whatever_ends_a_right_ends_it_for_the_next_call() {
    let (unknown, unseen) = (StatusCode::UNAUTHORIZED, StatusCode::NOT_FOUND);
    for (change, status) in [
        ("UPDATE credentials SET revoked_at = clock()", unknown),
        ("UPDATE credentials SET expires_at = clock()", unknown),
        ("UPDATE credentials SET barred_orgs = ARRAY(SELECT id FROM orgs)", unseen),
        ("UPDATE credentials SET reach_orgs = '{1}', reach_projects = '{1}'", unseen),
        ("UPDATE members SET role = 'member'", unseen),
        ("UPDATE orgs SET suspended_at = clock()", unseen),
        ("UPDATE projects SET slug = 'old-' || slug", unseen),
        ("DELETE FROM projects", unseen),
    ] {
        for tool in ["list", "claim"] {
            assert_eq!(after(change, tool).await, Err(status), "{tool} after {change}");
        }
    }
    for change in
        ["UPDATE projects SET archived_at = clock()", "UPDATE credentials SET scope = 'read'"]
    {
        let reply = after(change, "claim").await.unwrap();
        assert!(reply.starts_with("Refused:"), "after {change}: {reply}");
    }
}

#[tokio::test]
async fn a_change_bears_its_persons_new_name_and_the_databases_time() {
    let world = World::new().await;
    let claude = warmed(world.agent("claude")).await;
    sql(&world, "UPDATE people SET name = 'Dana Lee' WHERE name = 'Dana'").await;
    claude.add("Dark theme").await;
    world.advance(Duration::from_secs(100)).await;
    claude.add("Light theme").await;

    let logged = "SELECT bool_and(body #>> '{actor,person,name}' = 'Dana Lee'),
                         max(at) - min(at) >= interval '100 seconds' FROM events";
    let logged = sqlx::query_as(logged).fetch_one(&mut world.database.connect().await).await;
    assert_eq!(logged.ok(), Some((true, true)));
}

#[tokio::test]
async fn a_lease_is_renewed_by_calls_from_memory_and_a_lapsed_claim_is_not_shown() {
    let world = World::with().flags(["--claim-lease=100", "--poll=3600"]).start().await;
    let (claude, codex) = (warmed(world.agent("claude")).await, warmed(world.agent("codex")).await);
    claude.ok("claim", json!({ "key": claude.add("Dark theme").await })).await;
    codex.ok("claim", json!({ "key": codex.add("Light theme").await })).await;
    for _ in 0..2 {
        claude.ok("list", json!({})).await.says("claimed by codex");
        world.advance(Duration::from_secs(60)).await;
    }
    claude.ok("list", json!({})).await.says("claimed by you").omits("claimed by codex");
}

#[tokio::test]
async fn after_a_restore_the_same_event_number_is_not_the_same_state() {
    let world = World::with().nodes(2).start().await;
    let claude = warmed(world.agent_on(0, "claude")).await;
    let operator = installation_on(&world.database);
    let file = operator.folder().join("backup").display().to_string();
    operator.ok(&["backup", &file]).await;
    claude.add("Lost with the old database").await;
    claude.ok("list", json!({})).await.says("Lost with");

    sql(&world, "DROP SCHEMA public CASCADE; CREATE SCHEMA public").await;
    operator.ok(&["restore", &file]).await;
    claude.on(&world.nodes[1].url()).add("Added after the restore").await;
    claude.ok("list", json!({})).await.says("Added after").omits("Lost with");
}

/// Some call that an agent might make, on items that it has seen.
fn any_call(random: &mut SmallRng, keys: &[String], step: usize) -> (&'static str, Value) {
    let [key, other] = [(); 2].map(|()| keys.choose(random).unwrap());
    let title = format!("Task {}", step % 40);
    let prio = ["urgent", "high", "normal", "low"].choose(random).unwrap();
    match random.random_range(0..18) {
        0 | 1 => ("add", json!({ "title": title })),
        2 => ("add", json!({ "title": title, "parent": key })),
        3 => (
            "add",
            json!({ "title": title, "needs": key, "section": format!("Part {}", step % 2) }),
        ),
        4 => ("add", json!({ "title": title, "kind": "question" })),
        5 | 6 => ("claim", json!({})),
        7 => ("claim", json!({ "key": key, "force": true })),
        8 => ("claim", json!({ "release": true })),
        9 | 10 => ("tick", json!({ "key": key, "force": true })),
        11 => ("tick", json!({ "key": key, "done": false })),
        12 => ("edit", json!({ "key": key, "fields": { "prio": prio } })),
        13 => ("edit", json!({ "key": key, "before": other })),
        14 => ("edit", json!({ "key": key, "parent": other })),
        15 => ("edit", json!({ "key": key, "needs": other })),
        16 => ("edit", json!({ "key": key, "deleted": step.is_multiple_of(2) })),
        _ => ("edit", json!({ "key": [key, other], "fields": { "prio": prio } })),
    }
}

#[tokio::test]
async fn nodes_that_remember_answer_as_one_that_does_not() {
    let world = World::with().nodes(2).flags(["--rate-limit=0"]).start().await;
    let flags = [
        format!("--database-url={}", world.database.url()),
        format!("--secret-key={SECRET_KEY}"),
        format!("--public-url={}", world.url("")),
        "--listen=127.0.0.1:0".into(),
        "--cache-size=0".into(),
    ];
    let forgetful = Node::start(&Settings::from_flags(flags).unwrap()).await.unwrap();
    let urls = [world.nodes[0].url(), world.nodes[1].url()];
    let agents = [warmed(world.agent("claude")).await, warmed(world.agent("codex")).await];
    let dana = Board::of(&world).await;

    let (mut random, mut changes) = (SmallRng::seed_from_u64(1), 0);
    let mut keys = vec![agents[0].add("The first task").await];
    for step in 0..160 {
        let agent: Agent =
            agents.choose(&mut random).unwrap().on(urls.choose(&mut random).unwrap());
        let (tool, arguments) = any_call(&mut random, &keys, step);
        let reply = agent.call(tool, arguments.clone()).await;
        assert!(!reply.text.contains("has no argument"), "{reply}");
        changes += usize::from(!reply.is_error);
        keys.extend((tool == "add" && !reply.is_error).then(|| reply.key()));
        if step % 20 == 0 {
            dana.send("/undo", &[]).await;
            dana.post("/items", &[("title", "From the board")]).await;
        }

        let page = json!({ "limit": random.random_range(1..30) });
        let remembered = agent.on(urls.choose(&mut random).unwrap()).ok("list", page.clone()).await;
        let loaded = agent.on(&forgetful.url()).ok("list", page).await;
        assert_eq!(remembered.answer(), loaded.answer(), "step {step}: {tool} {arguments}");
    }
    assert!(changes > 100, "only {changes} calls were not refused");
}
