//! Editing and erasing notes.

use sqlx::AssertSqlSafe;
use testkit::{World, json};

use crate::handover::{Board, has, item, lacks};

#[tokio::test]
async fn only_its_author_edits_a_note_and_the_holder_has_to_hear_it_again() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let sam = Board::as_member(&world, &world.cast.sam).await;
    let key = claude.add("Export").await;
    let notes = format!("/items/{key}/notes");
    dana.note(&key, "Use commas").await;
    claude.ok("claim", json!({})).await.says("Use commas");

    let edit = [("edit", "1"), ("was", "Use commas"), ("body", "Use tabs")];
    has(&sam.send(&notes, &edit).await.body.to_string(), "Only its author edits a note");
    dana.post(&notes, &edit).await;
    let stale = [("edit", "1"), ("was", "Use commas"), ("body", "Use pipes")];
    assert_eq!(dana.send(&notes, &stale).await.body["problem"]["theirs"], "Use tabs");
    claude.refused("tick", json!({ "key": key })).await.says("Use tabs");

    claude.ok("list", json!({ "find": "tabs" })).await.says(&key);
    claude.ok("list", json!({ "find": "commas" })).await.omits(&key);
    has(&dana.page(&format!("/items/{key}")).await, ">Edited</a>");
    has(&dana.page(&format!("/lists/backlog?item={key}&versions=1")).await, "<p>Use commas</p>");
    dana.undo().await;
    assert_eq!(item(&world, &key).await["notes"][0]["summary"], "Use commas");
}

#[tokio::test]
async fn an_erased_note_is_in_no_table() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.ok("add", json!({ "title": "Get a key", "kind": "request" })).await.key();
    let notes = format!("/items/{key}/notes");
    dana.post(&format!("/items/{key}/tick"), &[("note", "It is hunter2")]).await;
    dana.post(&notes, &[("edit", "1"), ("was", "It is hunter2"), ("body", "Key: hunter2")]).await;
    dana.post(&notes, &[("remove", "1")]).await;
    dana.undo().await;

    let mut database = world.database.connect().await;
    let mut holding = async || {
        let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1";
        let mut holding: Vec<String> = Vec::new();
        for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&mut database).await.unwrap()
        {
            let sql =
                format!("SELECT EXISTS (SELECT FROM {table} t WHERE t::text LIKE '%hunter2%')");
            let has_it = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut database).await;
            holding.extend(bool::then_some(has_it.unwrap(), table));
        }
        holding
    };
    assert_eq!(
        holding().await,
        ["events", "items", "note_versions", "notes", "terms", "undo_steps"]
    );
    dana.post(&notes, &[("erase", "1")]).await;
    assert_eq!(holding().await, [""; 0]);
    has(&dana.undo().await, "can't be taken back");
    lacks(&claude.ok("news", json!({})).await.text, "hunter2");
}
