//! Several items in one call, and questions that no slip in `for` can hide.

use lists::{Bulk, Change, Edit, Fields, KeyAt};
use sqlx::AssertSqlSafe;
use testkit::{Agent, Value, World, json};
use work::Whose;

use super::{Transcript, board, on_the_board};

async fn add_all(agent: &Agent, titles: &[&str]) -> Vec<String> {
    let mut keys = Vec::new();
    for title in titles {
        keys.push(agent.add(title).await);
    }
    keys
}

#[tokio::test]
async fn edit_and_tick_take_several_keys() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let keys = add_all(t.agent("claude"), &["Export", "Import", "Search"]).await;
    let after = json!({ "title": "Announce", "needs": keys });
    let after = t.agent("claude").ok("add", after).await.key();
    t.agent("codex").ok("claim", json!({ "key": keys[2] })).await;
    t.agent("claude").ok("news", json!({})).await;
    let all = keys.join(", ");

    t.ok("claude", "edit", json!({ "key": all, "section": "Later" })).await;
    t.ok("codex", "edit", json!({ "key": keys[0], "fields": { "prio": "high" } })).await;
    let read = json!([format!("{}@1", keys[1]), format!("{}@1", keys[0])]);
    t.refused("claude", "edit", json!({ "key": read, "fields": { "prio": "low" } })).await;
    t.ok("claude", "edit", json!({ "key": keys, "fields": { "prio": "high" } })).await;
    t.refused("claude", "edit", json!({ "key": all, "title": "Same" })).await;
    t.refused("claude", "edit", json!({ "key": all, "needs": [after] })).await;
    t.refused("claude", "tick", json!({ "key": format!("{all}, export") })).await;
    t.refused("claude", "tick", json!({ "key": all })).await;
    t.ok("claude", "list", json!({ "status": "done" })).await.omits("Export");
    t.ok("claude", "tick", json!({ "key": keys[..2], "note": "Shipped" })).await;
    t.ok("codex", "tick", json!({ "key": all, "note": "Indexed" })).await;
    t.ok("claude", "tick", json!({ "key": all, "done": false })).await;
    t.ok("claude", "edit", json!({ "key": all, "fields": { "prio": "" } })).await;
    t.ok("claude", "edit", json!({ "key": all, "delete": true })).await;
    t.ok("claude", "edit", json!({ "key": all, "delete": false })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn a_persons_change_to_many_is_one_line_of_news_and_in_each_history() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), board(&world).await);
    let items: Vec<_> = (0..150).map(|n| format!("Task {n}")).collect();
    claude.ok("import", json!({ "items": items })).await;
    let listed = world.script(&world.cast.dana.token).get("items?limit=200").await.ok();
    let listed = listed["items"].as_array().unwrap().iter();
    let keys: Vec<KeyAt> = listed.map(|it| it["key"].as_str().unwrap().parse().unwrap()).collect();
    let (last, fields) = (keys[149].to_string(), Fields::from([("prio".into(), "low".into())]));
    let edit = Box::new(Edit { fields, ..Edit::of(keys[0]) });
    on_the_board(&world, &dana, Change::Bulk(Bulk::Edit { keys, edit })).await;

    let news = claude.ok("news", json!({})).await;
    news.says("- Dana (human) edited 150 items: prio now \"low\" (B-").says("and 142 more)");
    assert_eq!(news.answer().lines().filter(|line| line.starts_with("- ")).count(), 1);
    claude.ok("list", json!({ "key": last, "history": true })).await.says("prio now \"low\"");
}

#[tokio::test]
async fn rest_changes_all_of_several_items_or_none() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let keys = add_all(&world.agent("claude"), &["One", "Two"]).await;
    let patch = async |body: Value| script.send("PATCH", "items", body).await;
    let elsewhere = world.agent("claude").at("/p/acme/web/mcp").add("Not ours").await;

    for (more, outcome) in [
        (format!("{}@7", keys[1]), (412, "stale_version")),
        (elsewhere, (422, "unknown_key")),
        ("two".to_owned(), (422, "invalid")),
    ] {
        let refused = patch(json!({ "keys": [keys[0], more], "section": "Later" })).await;
        assert_eq!(refused.outcome(), outcome);
    }
    assert_eq!(patch(json!({ "keys": [], "section": "Later" })).await.status, 422);
    assert_eq!(script.get(&format!("items/{}", keys[0])).await.ok()["section"], Value::Null);

    patch(json!({ "keys": [keys[1]], "fields": { "prio": "high" } })).await.ok();
    let changed = patch(json!({ "keys": keys, "fields": { "prio": "high" } })).await.ok();
    let item = |at: usize, title, changed| json!({ "key": keys[at], "version": "2", "title": title, "changed": changed });
    assert_eq!(changed["items"], json!([item(0, "One", true), item(1, "Two", false)]));

    script.post("tick", json!({ "keys": keys, "note": "Both" })).await.ok();
    let done = script.get("items?status=done").await.ok();
    assert_eq!(done["items"].as_array().unwrap().len(), 2);
}

async fn waiting_for_dana(world: &World) -> Vec<String> {
    let needs = world.nodes[0].work().needs_you(&board(world).await, Whose::Mine).await.unwrap();
    let mut titles: Vec<_> = needs.waiting.into_iter().map(|it| it.item.title).collect();
    titles.sort();
    titles
}

#[tokio::test]
async fn a_question_for_no_member_waits_for_its_asker_by_every_door() {
    const MIGRATION: &str = include_str!("../../../../../migrations/0015_askers.sql");
    let mut world = World::new().await;
    let (claude, script) = (world.agent("claude"), world.script(&world.cast.dana.token));
    let ask =
        |title, name| json!({ "title": title, "kind": "question", "fields": { "for": name } });
    let pointed_out = "No one member who can answer is called \"Smaa\"";

    claude.ok("add", ask("Added", "Smaa")).await.says(pointed_out);
    claude.ok("add", ask("Agent's", "codex")).await.says("needs a person");
    let edited = claude.ok("add", ask("Edited", "Sam")).await.omits("No one").key();
    claude.ok("add", ask("Sam's", "Sam")).await;
    let slip = json!({ "key": edited, "fields": { "for": "Smaa" } });
    claude.ok("edit", slip.clone()).await.says(pointed_out);
    claude.ok("edit", slip).await.says("already so");
    claude.ok("import", json!({ "items": [ask("Imported", "Smaa")] })).await.says("no member");
    let task = json!({ "title": "Moved", "fields": { "for": "Smaa" } });
    let task = claude.ok("add", task).await.key();
    claude.ok("edit", json!({ "key": task, "kind": "request" })).await;
    script.post("items", ask("Posted", "Smaa")).await.ok();

    let expected = ["Added", "Agent's", "Edited", "Imported", "Moved", "Posted"];
    assert_eq!(waiting_for_dana(&world).await, expected);
    claude.ok("list", json!({ "fields": { "for": "smaa" } })).await.says("Posted").omits("Sam's");

    // As they were stored before, and under row-level security.
    let sql = format!(
        "UPDATE items SET assignee = 'name:smaa' WHERE fields ->> 'for' = 'Smaa'; DELETE FROM terms;
         SET ROLE crewlist_confined; {MIGRATION} RESET ROLE"
    );
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut world.database.connect().await).await.unwrap();
    world.restart(0).await;
    assert_eq!(waiting_for_dana(&world).await, expected);
    claude.ok("list", json!({ "fields": { "for": "you" } })).await.says("Posted");
}
