use testkit::{Value, World, json};

use super::each;

#[tokio::test]
async fn a_script_works_an_item_from_start_to_end_and_agents_hear_of_it() {
    let world = World::new().await;
    let (script, claude) = (world.script(&world.cast.dana.token), world.agent("claude"));
    claude.ok("list", json!({})).await;

    let new = json!({ "title": "Export invoices", "section": "This week", "fields": { "Prio": "high" },
        "summary": "For the accountant", "body": "Dates in **ISO**.", "subtasks": ["Pick the columns"] });
    let added = script.post("items", new).await;
    let key = added.body["key"].as_str().unwrap();
    assert_eq!(added.status, 201);
    assert_eq!(added.header("location"), format!("/api/v1/projects/acme/ledger/items/{key}"));
    let later = script.post("items", json!({ "title": "Publish", "needs": [key] })).await.ok();
    assert_eq!((&later["ready"], &later["waits_on"]), (&json!(false), &json!([key])));

    let subtask = script.post("claim", Value::Null).await.ok();
    assert_eq!(subtask["title"], "Pick the columns");
    assert_eq!(subtask["claim"]["agent"], "command-line");
    assert_eq!(script.post("claim", Value::Null).await.status, 204);
    claude.refused("claim", json!({ "key": subtask["key"] })).await;

    let tick = format!("items/{key}/tick");
    assert_eq!(script.post(&tick, Value::Null).await.outcome(), (409, "open_subtasks"));
    let ticked = script.post(&tick, json!({ "force": true, "note": "Shipped" })).await.ok();
    assert_eq!(each(&ticked["made_ready"], "title"), ["Publish"]);
    assert_eq!(script.post(&tick, Value::Null).await.ok()["changed"], false);
    assert!(claude.ok("news", json!({})).await.text.contains("ticked"));

    let item = script.get(&format!("items/{}", key.to_lowercase())).await.ok();
    insta::assert_snapshot!(world.redact(format!("{item:#}")));
    let history = script.get(&format!("items/{key}/history")).await.ok();
    assert_eq!(each(&history["events"], "type"), ["ticked", "added"]);
}

#[tokio::test]
async fn a_stale_tag_is_refused_even_after_the_scripts_own_change() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let item = format!("items/{}", script.add("First").await);
    let guarded = script.with("if-match", script.get(&item).await.header("etag"));

    script.send("PATCH", &item, json!({ "title": "Second" })).await.ok();
    let stale = guarded.send("PATCH", &item, json!({ "title": "Third" })).await;
    assert_eq!(stale.outcome(), (412, "stale_version"));
    assert_eq!(guarded.send("DELETE", &item, Value::Null).await.status, 412);
    assert_eq!(
        script.with("if-match", "\"!\"").send("DELETE", &item, Value::Null).await.status,
        412
    );

    let fresh = script.with("if-match", "W/\"2\"");
    let changed = fresh.send("PATCH", &item, json!({ "title": "Third" })).await;
    assert_eq!((changed.status, changed.header("etag")), (200, "\"3\""));
    assert_eq!(fresh.send("PATCH", &item, json!({ "title": "Fourth" })).await.status, 412);
    assert_eq!(script.get(&item).await.ok()["title"], "Third");
}

#[tokio::test]
async fn null_clears_and_a_deleted_item_comes_back() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let new = json!({ "title": "Task", "section": "Later", "fields": { "a": "1", "b": "2" } });
    let item = format!("items/{}", script.post("items", new).await.ok()["key"].as_str().unwrap());

    let cleared =
        script.send("PATCH", &item, json!({ "section": null, "fields": { "a": null } })).await.ok();
    assert_eq!((&cleared["section"], &cleared["fields"]), (&Value::Null, &json!({ "b": "2" })));
    let noted = script.post(&format!("{item}/notes"), json!({ "summary": "Seen" })).await.ok();
    assert_eq!(noted["notes"], json!([{ "summary": "Seen" }]));

    assert_eq!(script.send("DELETE", &item, Value::Null).await.ok()["deleted"], true);
    assert_eq!(script.get("items").await.ok(), json!({ "items": [], "next": null }));
    assert_eq!(
        script.send("PATCH", &item, json!({ "delete": false })).await.ok()["deleted"],
        false
    );
}

#[tokio::test]
async fn pages_hold_each_matching_item_once() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    for n in 0..9 {
        let kind = ["task", "request", "task"][n % 3];
        let new = json!({ "title": format!("Café {n}"), "kind": kind, "fields": { "odd": (n % 2).to_string() } });
        script.post("items", new).await.ok();
    }
    for (filter, expected) in
        [("", 9), ("find=cafe", 9), ("fields=odd:1", 4), ("list=requests", 3), ("kind=request", 3)]
    {
        let (mut titles, mut from) = (Vec::new(), String::new());
        loop {
            let page = script.get(&format!("items?limit=2&from={from}&{filter}")).await.ok();
            titles.extend(each(&page["items"], "title").into_iter().map(str::to_owned));
            let Some(next) = page["next"].as_str() else { break };
            from = next.to_owned();
        }
        assert_eq!(titles.len(), expected, "{filter}: {titles:?}");
        titles.sort();
        titles.dedup();
        assert_eq!(titles.len(), expected, "{filter}");
    }
}

#[tokio::test]
async fn a_token_relays_and_assumes_but_is_never_a_person() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.admin_token);
    let new = json!({ "title": "Which database?", "kind": "question", "recommended": 2,
        "options": ["Postgres: scales", "SQLite: simple"] });
    let question =
        format!("items/{}", script.post("items", new).await.ok()["key"].as_str().unwrap());

    let assumed = script.post(&format!("{question}/assume"), Value::Null).await.ok();
    assert_eq!(assumed["question"]["choice"]["text"], "SQLite");
    let answered = script.post(&format!("{question}/answer"), json!({ "answer": 1 })).await.ok();
    let choice = &answered["question"]["choice"];
    assert_eq!(
        [&choice["text"], &choice["source"], &choice["by"]["type"]],
        ["Postgres", "relayed", "agent"]
    );
}

#[tokio::test]
async fn named_sessions_hold_claims_apart_and_can_be_messaged_and_ended() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let run = |name| script.with("crewlist-session", name).with("crewlist-agent", "ci");
    let key = script.add("Deploy").await;
    let claim = format!("items/{key}/claim");

    let held = run("one").post(&claim, Value::Null).await.ok();
    let session = held["claim"]["session"].as_str().unwrap();
    assert_eq!(run("two").post(&claim, Value::Null).await.outcome(), (409, "held"));
    let sent = run("two").post("messages", json!({ "to": key, "text": "Soon?" })).await.ok();
    assert_eq!(each(&sent["to"], "session"), [session]);
    let sessions = script.get("sessions").await.ok();
    let holder =
        sessions["sessions"].as_array().unwrap().iter().find(|it| it["session"] == session);
    assert_eq!(each(&holder.unwrap()["claims"], "key"), [key.as_str()]);

    assert_eq!(
        script.send("DELETE", &format!("sessions/{session}"), Value::Null).await.status,
        204
    );
    run("two").post(&claim, Value::Null).await.ok();
    assert_eq!(
        run("two").post(&claim, json!({ "release": true })).await.ok()["claim"],
        Value::Null
    );
}
