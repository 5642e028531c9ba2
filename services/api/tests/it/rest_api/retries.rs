use futures::future::join_all;
use testkit::{Value, World, json};

#[tokio::test]
async fn a_write_with_a_key_happens_once_on_any_node() {
    let world = World::with().nodes(2).start().await;
    for (path, body, other) in [
        ("items", json!({ "title": "Once" }), json!({ "title": "Other" })),
        ("/api/v1/projects", json!({ "name": "Once" }), json!({ "name": "Other" })),
    ] {
        let on = |node| world.script_on(node, &world.cast.dana.token).with("idempotency-key", path);
        let scripts = [on(0), on(1), on(0), on(1)];
        let answers = join_all(scripts.iter().map(|script| script.post(path, body.clone()))).await;
        for answer in &answers {
            assert_eq!((answer.status, &answer.body), (201, &answers[0].body));
            assert_eq!(answer.header("location"), answers[0].header("location"));
        }
        assert_eq!(on(1).post(path, other).await.outcome(), (422, "idempotency_key_reused"));
    }
    let script = world.script(&world.cast.dana.token);
    assert_eq!(script.get("items").await.ok()["items"].as_array().unwrap().len(), 1);
    assert_eq!(script.get("/api/v1/projects").await.ok()["projects"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn ending_a_session_happens_once_and_is_audited() {
    let world = World::new().await;
    let (dana, job) =
        (world.script(&world.cast.dana.admin_token), world.script(&world.cast.sam.token));
    let item = format!("items/{}", job.add("Stuck").await);
    let claim = async || job.post("claim", json!({})).await.ok()["claim"]["session"].take();
    let session = format!("sessions/{}", claim().await.as_str().unwrap());
    let keyed = dana.with("idempotency-key", "once");
    assert_eq!(keyed.send("DELETE", &session, Value::Null).await.status, 204);
    assert_eq!(dana.send("DELETE", &session, Value::Null).await.status, 204);

    let holder = claim().await;
    assert_eq!(keyed.send("DELETE", &session, Value::Null).await.status, 204);
    assert_eq!(job.get(&item).await.ok()["claim"]["session"], holder);
    let other = keyed.send("DELETE", "sessions/00000000", Value::Null).await;
    assert_eq!(other.outcome(), (422, "idempotency_key_reused"));

    let log = r#"{ organization(slug: "acme") {
        auditLog(filter: { action: "session" }) { nodes { action actorName address } } } }"#;
    assert_eq!(
        dana.data(log).await["organization"]["auditLog"]["nodes"],
        json!([{ "action": "session.end", "actorName": "Dana", "address": "127.0.0.1" }])
    );
}
