//! What was stored before urgency spread, and under the old search terms, works after an upgrade.

use sqlx::AssertSqlSafe;
use testkit::{World, json};

use super::{add, next_up, titles};

const MIGRATION: &str = include_str!("../../../../../migrations/0010_urgency_and_search.sql");

#[tokio::test]
async fn the_migration_works_out_what_the_rules_would_have() {
    let mut world = World::new().await;
    let claude = world.agent("claude");
    claude.add("Plain").await;
    let low = json!({ "prio": "low" });
    let need = json!({ "title": "Groundwork", "fields": low, "subtasks": ["Dig"], "body": "A refreshToken" });
    let need = add(&claude, need).await;
    let hot = json!({ "title": "Hot", "fields": { "prio": "urgent" } });
    let feature = json!({ "title": "Feature", "needs": need, "fields": { "prio": "high" }, "subtasks": ["Calm", hot] });
    add(&claude, feature).await;
    let normal = json!({ "title": "As ever", "fields": { "prio": "normal" } });
    add(&claude, json!({ "title": "Polish", "fields": low, "subtasks": ["Icons", normal] })).await;

    let mut db = world.database.connect().await;
    let stored = "SELECT (SELECT array_agg((id, urgency, urgent_waiters, high_waiters) ORDER BY id) FROM items)::text,
                         (SELECT array_agg(t ORDER BY t) FROM terms t)::text";
    let before: (String, String) = sqlx::query_as(stored).fetch_one(&mut db).await.unwrap();
    // The migration's last statement, on rows as they were, and under row-level security.
    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    let sql = format!(
        "UPDATE items SET urgency = 2, urgent_waiters = 0, high_waiters = 0;
         DELETE FROM terms; UPDATE heads SET terms_outdated = true;
         SET ROLE crewlist_confined; {backfill} RESET ROLE"
    );
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut db).await.unwrap();
    world.restart(0).await;

    assert_eq!(
        sqlx::query_as::<_, (String, String)>(stored).fetch_one(&mut db).await.unwrap(),
        before
    );
    assert_eq!(next_up(&claude).await, "Dig");
    assert_eq!(titles(&claude, json!({ "find": "tok" })).await, ["Groundwork"]);
}
