//! Calls a minute, for each credential and each org, through every door.

use testkit::{Failure, Redis, World, eventually, json};

const ME: &str = "/api/v1/me";

#[tokio::test]
async fn a_credential_over_its_limit_is_told_when_to_retry_at_every_door() {
    let world = World::with().flags(["--rate-limit=3"]).start().await;
    let token = &world.cast.dana.admin_token;
    let (script, agent) = (world.script(token), world.agent("claude").with_token(token));
    script.get(ME).await.ok();
    script.data("{ viewer { name } }").await;
    agent.ok("list", json!({})).await;

    let rest = script.post("items", json!({ "title": "One too many" })).await;
    assert_eq!(rest.outcome(), (429, "rate_limited"));
    assert!((1..=61).contains(&rest.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(script.graphql("{ viewer { name } }").await.outcome(), (429, "RATE_LIMITED"));
    let Err(Failure::Http { status, retry_after, .. }) = agent.try_call("list", json!({})).await
    else {
        panic!("the call went through");
    };
    assert!(status == 429 && retry_after.is_some());
    assert_eq!(world.script(&world.cast.dana.token).get("items").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn an_orgs_limit_covers_all_its_credentials_and_no_other_org() {
    let world = World::new().await;
    let limit = r#"mutation { setLimits(org: "acme", callsPerMinute: 2) { slug } }"#;
    world.script(&world.cast.dana.admin_token).data(limit).await;
    world.script(&world.cast.dana.token).get("items").await.ok();
    world.script(&world.cast.sam.token).get("items").await.ok();

    assert_eq!(world.script(&world.cast.sam.read_token).get("items").await.status, 429);
    let call = world.agent("claude").at("/mcp").try_call("list", json!({ "project": "web" })).await;
    assert_eq!(call.err().and_then(|failure| failure.status()).unwrap(), 429);
    world.outsider("codex").ok("list", json!({})).await;
}

#[tokio::test]
async fn nodes_share_their_counts_and_count_alone_while_redis_is_away() {
    let mut world = World::with().nodes(2).redis().flags(["--rate-limit=30"]).start().await;
    let [near, far] = [0, 1].map(|node| world.script_on(node, &world.cast.dana.token));
    for _ in 0..30 {
        near.get(ME).await.ok();
    }
    let mut passed = 0;
    eventually("the other node to refuse", async || {
        let refused = far.get(ME).await.status == 429;
        passed += usize::from(!refused);
        refused
    })
    .await;
    assert!(passed < 30, "the second node counted alone");

    world.redis().stop();
    let alone = world.script(&world.cast.sam.token);
    for _ in 0..30 {
        alone.get(ME).await.ok();
    }
    assert_eq!(alone.get(ME).await.status, 429);
}

#[tokio::test]
async fn counts_are_shared_through_any_server_of_a_redis_cluster() {
    let [entrance, owner] = Redis::cluster().await;
    let world = World::with().flags([format!("--redis-url={}", entrance.url())]).start().await;
    world.script(&world.cast.dana.token).get("items").await.ok();
    let has_both = async || {
        let keys = owner.ask("KEYS *").await;
        keys.contains(":credential:") && keys.contains(":org:")
    };
    eventually("the counters", has_both).await;
}
