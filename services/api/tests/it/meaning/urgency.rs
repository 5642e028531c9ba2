//! Urgency reaches what an urgent task can't end without.

use testkit::{World, json};

use super::{add, next_up};

#[tokio::test]
async fn a_subtask_of_an_urgent_task_goes_before_plain_work() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.add("Plain").await;
    let urgent = add(&claude, json!({ "title": "Outage", "fields": { "prio": "urgent" } })).await;
    let subtask = add(&claude, json!({ "title": "Find the cause", "parent": urgent })).await;
    assert_eq!(claude.ok("claim", json!({})).await.key(), subtask);

    claude.ok("claim", json!({ "release": true })).await;
    claude.ok("edit", json!({ "key": subtask, "parent": "" })).await;
    claude.ok("tick", json!({ "key": urgent })).await.says("Plain. Take it");
}

#[tokio::test]
async fn what_urgent_work_needs_goes_first_for_as_long_as_it_waits() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.add("Plain").await;
    let mut need =
        add(&claude, json!({ "title": "First step", "fields": { "prio": "low" } })).await;
    for step in 0..7 {
        let new = json!({ "title": format!("Step {step}"), "needs": need, "subtasks": ["Part"] });
        need = add(&claude, new).await;
    }
    let urgent = add(&claude, json!({ "title": "Ship", "needs": need })).await;
    assert_eq!(next_up(&claude).await, "Plain");

    for (change, offered) in [
        (json!({ "key": urgent, "fields": { "prio": "urgent" } }), "First step"),
        (json!({ "key": urgent, "delete": true }), "Plain"),
        (json!({ "key": urgent, "delete": false }), "First step"),
        (json!({ "key": need, "needs": [] }), "Part"),
    ] {
        claude.ok("edit", change).await;
        assert_eq!(next_up(&claude).await, offered);
    }
    claude.ok("list", json!({ "key": need })).await.says("(urgent work waits on it)");
}

#[tokio::test]
async fn an_urgent_subtask_hurries_its_parents_needs_but_not_its_siblings() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.add("Plain").await;
    let need = claude.add("Groundwork").await;
    let subtasks = json!(["Calm", { "title": "Hot", "fields": { "prio": "high" } }]);
    add(&claude, json!({ "title": "Feature", "needs": need, "subtasks": subtasks })).await;
    for title in ["Groundwork", "Hot", "Plain", "Calm"] {
        let claimed = claude.ok("claim", json!({})).await;
        claimed.says(&format!("is yours: {title}"));
        claude.ok("tick", json!({ "key": claimed.key() })).await;
    }
}

#[tokio::test]
async fn subtasks_of_a_low_task_wait_their_turn() {
    let world = World::new().await;
    let claude = world.agent("claude");
    add(&claude, json!({ "title": "Polish", "fields": { "prio": "low" }, "subtasks": ["Icons"] }))
        .await;
    claude.add("Plain").await;
    assert_eq!(next_up(&claude).await, "Plain");
}

#[tokio::test]
async fn an_imported_high_parent_puts_its_subtask_first() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let outage =
        json!({ "title": "Outage", "fields": { "prio": "high" }, "subtasks": ["Find the cause"] });
    let imported = claude.ok("import", json!({ "items": ["Tidy the footer", outage] })).await;
    imported.says("Find the cause. Take it with claim.");
}
