//! Events that can be acted on, their filters, and the audit log on its way out.

use testkit::{Script, Value, World, json};

use super::{Browser, DAY};
use crate::{
    admin_api::{acme, id_of, mutate, refusal, text, webhooks::Receiver},
    handover::{Board, Watched},
};

async fn events(script: &Script, query: &str) -> Vec<Value> {
    script.get(&format!("events?{query}")).await.ok()["events"].as_array().unwrap().clone()
}

fn gist(event: &Value) -> String {
    format!("{} {}", text(&event["type"]), text(&event["item"]["title"]))
}

fn create(receiver: &Receiver, arguments: &str) -> String {
    format!(
        r#"createWebhook(org: "acme", url: "{}", {arguments}) {{ webhook {{ id lists }} }}"#,
        receiver.url
    )
}

#[tokio::test]
async fn an_event_has_all_that_a_bot_needs() {
    let world = World::new().await;
    let (script, codex) =
        (world.script(&world.cast.dana.admin_token), Watched::new(&world, "codex"));
    let question = codex.agent.ok("add", json!({ "title": "Which?", "kind": "question", "options": ["A", "B"], "recommended": 2 })).await.key();
    Board::as_member(&world, &world.cast.sam)
        .await
        .post(&format!("/items/{question}/answer"), &[("answer", "A")])
        .await;
    let task = codex
        .agent
        .ok("add", json!({ "title": "Old", "fields": { "prio": "low", "area": "tax" } }))
        .await
        .key();
    codex.agent.ok("edit", json!({ "key": task, "title": "New", "fields": { "prio": "high", "area": "", "for": "Dana" } })).await;
    codex.is_on("fix-tax").await;
    codex.agent.ok("claim", json!({ "key": task, "force": true })).await;
    codex.tests(&world, "failed").await;
    codex.agent.ok("tick", json!({ "key": task })).await;

    let lines = events(&script, "")
        .await
        .into_iter()
        .map(|it| format!("{} {} {}", it["type"], it["item"], it["details"]));
    insta::assert_snapshot!(world.redact(Vec::from_iter(lines).join("\n")));
    let done = acme(&script, r#"project(slug: "ledger") { items(list: "backlog", status: DONE) { nodes { verdict doneAt addedAt } } }"#).await;
    let done = &done["items"]["nodes"][0];
    assert!(
        done["verdict"] == "CHECK_FAILED" && text(&done["doneAt"]) > text(&done["addedAt"]),
        "{done}"
    );
}

#[tokio::test]
async fn ready_is_told_once_by_whatever_frees_a_task_and_is_no_news() {
    let world = World::new().await;
    let (script, claude, codex) =
        (world.script(&world.cast.dana.token), world.agent("claude"), world.agent("codex"));
    let add = async |item: Value| claude.ok("add", item).await.key();
    let (one, two) = (add(json!({ "title": "One" })).await, add(json!({ "title": "Two" })).await);
    add(json!({ "title": "Needs both", "needs": [one, two] })).await;
    let parent = add(json!({ "title": "Parent", "needs": one })).await;
    let subtask = add(json!({ "title": "Subtask", "parent": parent })).await;
    add(json!({ "title": "Deferred", "fields": { "start": "tomorrow" } })).await;
    codex.ok("news", json!({})).await;
    for key in [one, two, subtask] {
        claude.ok("tick", json!({ "key": key })).await;
    }
    world.advance(2 * DAY).await;
    codex.ok("news", json!({})).await.omits("became ready");

    let ready = [
        "added One",
        "added Two",
        "ready Subtask",
        "ready Needs both",
        "ready Parent",
        "ready Deferred",
    ];
    assert_eq!(Vec::from_iter(events(&script, "type=ready").await.iter().map(gist)), ready);
    let page = script.get("events?type=READY,&limit=3").await.ok();
    assert_eq!(
        gist(&events(&script, &format!("type=ready&after={}", page["next"])).await[0]),
        ready[3]
    );
    let mut stream = script.follow("events?after=0&type=ticked").await;
    assert_eq!(gist(&stream.next().await.unwrap()), "ticked One");
    let dropped = add(json!({ "title": "Dropped" })).await;
    claude.ok("claim", json!({ "key": dropped })).await;
    claude.ok("claim", json!({ "key": dropped, "release": true })).await;
    assert_eq!(events(&script, "type=ready").await.last().unwrap()["type"], "released");
    assert_eq!(script.get("events?type=redy").await.outcome(), (422, "invalid"));
    assert_eq!(script.get("events?list=nowhere").await.code(), "unknown_list");
}

#[tokio::test]
async fn a_webhook_gets_only_its_types_and_lists_also_after_a_list_is_renamed() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (script, claude, mut receiver) = (
        world.script(&world.cast.dana.admin_token),
        world.agent("claude"),
        Receiver::start().await,
    );
    claude.ok("lists", json!({ "name": "bugs" })).await;
    for (wrong, code) in [
        (r#"types: ["tick"]"#, "INVALID"),
        (r#"lists: ["bgus"]"#, "NOT_FOUND"),
        (r#"auditLog: true, types: ["added"]"#, "INVALID"),
    ] {
        assert_eq!(refusal(&script, &create(&receiver, wrong)).await, code);
    }
    mutate(&script, &create(&receiver, r#"project: "ledger", types: ["ticked"], lists: ["Bugs"]"#))
        .await;
    script.send("PATCH", "lists/bugs", json!({ "rename": "faults" })).await.ok();
    for (title, kind) in [("Elsewhere", "task"), ("Crash", "faults")] {
        let key = claude.ok("add", json!({ "title": title, "kind": kind })).await.key();
        claude.ok("tick", json!({ "key": key })).await;
    }
    assert_eq!(gist(&receiver.answer(200).await.1["data"]["event"]), "ticked Crash");
    let queued = acme(&script, "webhooks { nodes { deliveries { nodes { seq } } } }").await;
    assert_eq!(queued["nodes"][0]["deliveries"]["nodes"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_audit_log_goes_to_a_webhook_and_to_a_file() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    let (script, mut receiver) =
        (world.script(&world.cast.dana.admin_token), Receiver::start().await);
    mutate(&script, &create(&receiver, "auditLog: true")).await;
    assert_eq!(receiver.answer(200).await.1["type"], "webhook.create");
    script.add("No audit entry").await;
    mutate(
        &world.script(&world.cast.noor.admin_token),
        r#"renameOrganization(org: "globex", name: "Other") { id }"#,
    )
    .await;
    world.advance(DAY).await;
    let since = world.db().now().await.unwrap();
    mutate(&world.script(&world.cast.sam.admin_token), r#"createToken(name: "=1+1") { secret }"#)
        .await;
    let (_, body) = receiver.answer(200).await;
    let entry = &body["data"]["entry"];
    assert_eq!(
        (&body["data"]["org"], &entry["action"], &entry["actor"]["name"]),
        (&json!("acme"), &json!("token.create"), &json!("Sam"))
    );

    let file = async |query: String| {
        let response = script
            .request("GET", &format!("/api/v1/orgs/acme/audit?{query}"))
            .send()
            .await
            .unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    };
    let sam = id_of(&world, &world.cast.sam.admin_token).await;
    for query in [
        format!("after=0&actor={sam}"),
        format!("after=0&since={}", text(&json!(since))),
        format!("after={}", entry["seq"].as_i64().unwrap() - 1),
    ] {
        assert_eq!(file(query).await, format!("{entry}\n"));
    }
    assert!(file("format=csv&action=token".into()).await.contains(",token.create,'=1+1,Sam,"));
    assert_eq!(receiver.answer(200).await.1["type"], "audit.export");

    let browser = Browser::of(&world, &world.cast.dana).await;
    let (today, yesterday) = (since.date_naive(), since.date_naive().pred_opt().unwrap());
    browser.get(&format!("/o/acme/audit?first={today}&last={today}")).await.says(200, "=1+1");
    assert!(!browser.get(&format!("/o/acme/audit?last={yesterday}")).await.text.contains("=1+1"));
}
