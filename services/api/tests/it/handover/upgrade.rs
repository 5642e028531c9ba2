//! What was stored before a project kept track of these things counts too.

use sqlx::AssertSqlSafe;
use testkit::{World, json};

use super::{Board, Watched, item};

const MIGRATION: &str = include_str!("../../../../../migrations/0008_handover.sql");

#[tokio::test]
async fn the_migration_finds_failed_ticks_peoples_notes_and_unheard_answers() {
    let world = World::new().await;
    let (claude, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let add = async |new| claude.agent.ok("add", new).await.key();
    let failed = add(json!({ "title": "Failed" })).await;
    let work = add(json!({ "title": "Built on it", "needs": failed })).await;
    let noted = add(json!({ "title": "Noted" })).await;
    let heard = add(json!({ "kind": "question", "title": "Heard?" })).await;
    let unheard = add(json!({ "kind": "question", "title": "Unheard?" })).await;
    dana.post(&format!("/items/{heard}/answer"), &[("answer", "Early")]).await;
    claude.agent.ok("tick", json!({ "key": failed })).await;
    dana.post(&format!("/items/{unheard}/answer"), &[("answer", "Late")]).await;
    dana.note(&noted, "STOP").await;

    // The migration's last statement, on rows as they were, and under row-level security.
    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    let sql = format!(
        "UPDATE items SET had_persons_note = false; DELETE FROM decisions;
         INSERT INTO ticks (org_id, project_id, item, seq, at, verdict, following, lost)
         SELECT org_id, project_id, id, 1, now(), 0, false, false FROM items WHERE title = 'Failed';
         SET ROLE crewlist_confined; {backfill}"
    );
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut world.database.connect().await).await.unwrap();

    let codex = world.agent("codex");
    codex.ok("list", json!({})).await.says("Answered by Dana (human): Late").omits("Early");
    codex.refused("tick", json!({ "key": noted })).await.says("STOP");
    dana.post("/rules/gate", &[("gate", "failed")]).await;
    codex.refused("claim", json!({ "key": work })).await.says("[done, but a check failed]");
    dana.post(&format!("/items/{failed}/review"), &[("accepted", "true")]).await;
    assert_eq!(item(&world, &work).await["ready"], true);
}
