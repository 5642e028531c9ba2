//! `lists`, `section` and `view`.

use testkit::{World, json};

use super::Transcript;

#[tokio::test]
async fn lists_of_ones_own() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    t.ok("claude", "lists", json!({ "name": "ideas" })).await;
    t.ok("claude", "lists", json!({ "name": "bugs" })).await;
    t.ok("claude", "lists", json!({ "name": "Ideas" })).await;
    t.refused("claude", "lists", json!({ "name": "Crewlist news" })).await;
    let key = t.ok("claude", "add", json!({ "title": "A crash", "kind": "bug" })).await.key();
    t.refused("claude", "lists", json!({ "name": "bugs", "rename": "ideas" })).await;
    t.ok("claude", "lists", json!({ "name": "bugs", "rename": "faults" })).await;
    t.refused("claude", "lists", json!({ "name": "backlog", "remove": true })).await;
    t.refused("claude", "lists", json!({ "name": "faults", "remove": true })).await;
    t.ok("claude", "tick", json!({ "key": key })).await;
    t.ok("claude", "lists", json!({})).await;
    t.ok("claude", "lists", json!({ "name": "faults", "remove": true })).await;
    t.ok("claude", "list", json!({ "key": key })).await;
    t.ok("codex", "lists", json!({})).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn sections() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    for section in ["Now", "Soon", "Later", ""] {
        let new =
            json!({ "title": format!("In {section:?}"), "section": section, "subtasks": ["Step"] });
        t.agent("claude").ok("add", new).await;
    }
    t.ok("claude", "section", json!({ "name": "later", "before": "Now", "rename": "First" })).await;
    t.ok("claude", "section", json!({ "name": "Now", "after": "Soon" })).await;
    t.ok("claude", "section", json!({ "name": "Now", "after": "Soon" })).await;
    t.ok("claude", "list", json!({})).await;
    t.refused("claude", "section", json!({ "name": "Now", "rename": "soon" })).await;
    t.refused("claude", "section", json!({ "name": "Never", "remove": true })).await;
    t.refused("claude", "list", json!({ "section": "Never" })).await;
    t.ok("claude", "section", json!({ "name": "Soon", "remove": true })).await;
    t.ok("claude", "list", json!({})).await;
    t.ok("claude", "list", json!({ "section": "first" })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn views() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    t.ok("claude", "view", json!({})).await;
    let view = json!({
        "name": "By area", "layout": "board", "kind": "backlog", "status": "ready", "find": "login",
        "fields": { "prio": "high" }, "group_by": "Area", "sort": "-changed", "columns": ["ui", "api"],
    });
    t.ok("claude", "view", view).await;
    t.ok("claude", "view", json!({ "name": "by area", "layout": "table", "find": "" })).await;
    t.ok("claude", "view", json!({ "name": "All/sorts?" })).await;
    t.refused("claude", "view", json!({ "name": "By area", "rename": "all/sorts?" })).await;
    t.ok("claude", "view", json!({ "name": "By area", "rename": "Areas" })).await;
    t.refused("claude", "view", json!({ "name": "By area", "remove": true })).await;
    t.ok("claude", "view", json!({ "name": "All/sorts?", "remove": true })).await;
    t.ok("codex", "view", json!({})).await;
    insta::assert_snapshot!(t.text());
}
