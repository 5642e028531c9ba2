//! Taking access away on one node bites on another: calls, waits, streams and claims.

use testkit::{World, eventually, json, soon};

use super::{acme, id_of, mutate, text};

/// Sam works on the second node while Dana runs `mutation` on the first.
async fn cuts_sam_off(mut world: World, mutation: &str, then: u16) {
    let dana = world.script(&world.cast.dana.admin_token);
    let token = r#"createToken(name: "laptop", scope: ADMIN) { secret token { id } }"#;
    let made = mutate(&world.script(&world.cast.sam.admin_token), token).await;
    let mutation = mutation
        .replace("TOKEN", &made["token"]["id"].to_string())
        .replace("SAM", &id_of(&world, &world.cast.sam.token).await);
    let token = text(&made["secret"]);
    let (sam, agent) = (world.script_on(1, &token), world.agent_on(1, "codex").with_token(&token));
    let key = agent.add("Held").await;
    agent.ok("claim", json!({ "key": key })).await;

    // In a session of its own, to which the lapse of that claim is no news.
    let waiter = world.agent_on(1, "waiter").with_token(&token);
    waiter.ok("list", json!({})).await;
    let wait = tokio::spawn(async move { waiter.call("news", json!({ "wait": 45 })).await });
    let redis = world.redis();
    eventually("the wait to begin", async || redis.watched_projects().await == 1).await;
    let mut rest = sam.follow("events").await;
    let events =
        r#"subscription { projectEvents(org: "acme", project: "ledger", after: 1) { type } }"#;
    let mut events = sam.subscribe(events).await;
    let mut audit =
        sam.subscribe(r#"subscription { auditLog(org: "acme", after: 0) { action } }"#).await;
    assert_eq!(events.next().await.unwrap()["data"]["projectEvents"]["type"], "claimed");
    assert_eq!(audit.next().await.unwrap()["data"]["auditLog"]["action"], "org.create");

    mutate(&dana, &mutation).await;
    assert_eq!(sam.get("items").await.status, then);
    assert_eq!(agent.try_call("list", json!({})).await.err().unwrap().status().unwrap(), then);
    assert!(
        soon("the wait to end", wait)
            .await
            .unwrap()
            .text
            .contains("access to this project has ended")
    );
    assert_eq!([rest.next().await, events.next().await], [None, None]);
    while let Some(entry) = audit.next().await {
        let action = &entry["data"]["auditLog"]["action"];
        assert!(action != "token.revoke" && action != "member.remove", "{entry}");
    }
    world.agent("claude").ok("claim", json!({ "key": key })).await;
    let claims = acme(&dana, r#"project(slug: "ledger") { claims { nodes { agent } } }"#).await;
    assert_eq!(claims["claims"]["nodes"], json!([{ "agent": "claude" }]));
}

#[tokio::test]
async fn shutting_a_token_out_ends_all_that_it_has_open() {
    let world = World::with().nodes(2).redis().start().await;
    cuts_sam_off(world, r#"revokeToken(org: "acme", id: TOKEN)"#, 404).await;
}

#[tokio::test]
async fn removing_a_member_ends_all_that_they_have_open() {
    let world = World::with().nodes(2).redis().start().await;
    cuts_sam_off(world, r#"removeMember(org: "acme", member: "SAM")"#, 404).await;
}

#[tokio::test]
async fn without_redis_a_revoked_token_still_hears_nothing_more() {
    let world = World::with().nodes(2).flags(["--poll=0.1"]).start().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let made = mutate(&dana, r#"createToken(name: "ci") { secret token { id } }"#).await;
    let ci = world.script_on(1, &text(&made["secret"]));
    let mut stream = ci.follow("events").await;

    mutate(&dana, &format!("revokeToken(id: {})", made["token"]["id"])).await;
    dana.add("After").await;
    assert_eq!(stream.next().await, None);
    assert_eq!(ci.get("items").await.outcome(), (401, "unauthenticated"));
}

#[tokio::test]
async fn without_redis_the_poll_ends_the_wait_of_a_revoked_token() {
    let world = World::with().nodes(2).flags(["--poll=0.1"]).start().await;
    let dana = world.script(&world.cast.dana.admin_token);
    let made = mutate(&dana, r#"createToken(name: "ci") { secret token { id } }"#).await;
    let waiter = world.agent_on(1, "codex").with_token(&text(&made["secret"]));
    let wait = soon("the wait to end", waiter.call("news", json!({ "wait": 45 })));
    let revoke = async {
        let bus = &world.nodes[1].services().bus;
        eventually("the wait to begin", async || !bus.watched().is_empty()).await;
        mutate(&dana, &format!("revokeToken(id: {})", made["token"]["id"])).await
    };
    tokio::join!(wait, revoke).0.says("access to this project has ended");
}
