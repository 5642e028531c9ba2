use testkit::{Answer, World, json};

#[tokio::test]
async fn the_log_reads_as_pages_and_as_a_stream_that_resumes_without_a_gap() {
    let world = World::with().nodes(2).redis().start().await;
    let [near, far] = [0, 1].map(|node| world.script_on(node, &world.cast.dana.token));
    for title in ["One", "Two", "Three"] {
        near.add(title).await;
    }
    assert_eq!(far.get("events?limit=2").await.ok()["next"], 2);
    let page = far.get("events?limit=2&after=2").await.ok();
    assert_eq!(
        (&page["events"][0]["item"]["title"], &page["next"]),
        (&json!("Three"), &json!(null))
    );

    let mut from_now = far.follow("events").await;
    let mut resumed = far.with("last-event-id", "2").follow("events?after=0").await;
    near.add("Four").await;
    assert_eq!(from_now.next().await.unwrap()["seq"], 4);
    assert_eq!(resumed.next().await.unwrap(), page["events"][0]);
    assert_eq!(resumed.next().await.unwrap()["item"]["title"], "Four");
}

#[tokio::test]
async fn a_credential_has_a_hundred_streams_on_a_node_and_a_drain_ends_them() {
    let mut world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let mut streams = Vec::new();
    for _ in 0..100 {
        streams.push(script.follow("events").await);
    }
    let one_more =
        Answer::to(script.request("GET", "events").header("accept", "text/event-stream"));
    assert_eq!(one_more.await.outcome(), (429, "rate_limited"));
    world.script(&world.cast.sam.token).follow("events").await;

    world.nodes[0].drain().await;
    assert_eq!(streams[0].next().await, None);
}

#[tokio::test]
async fn an_events_details_show_an_agent_as_a_claim_does_and_say_what_was_arranged() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let claim = format!("items/{}/claim", script.add("Deploy").await);
    let mut holder = script.post(&claim, json!({})).await.ok()["claim"].take();
    holder.as_object_mut().unwrap().remove("since");
    script.with("crewlist-session", "other").post(&claim, json!({ "force": true })).await.ok();
    script.post("views", json!({ "name": "Hot" })).await.ok();

    let events = script.get("events?after=2").await.ok()["events"].take();
    assert_eq!(events[0]["details"], json!({ "taken_from": holder }));
    assert_eq!(events[1]["details"], json!({ "what": "view", "name": "Hot", "how": "added" }));
}
