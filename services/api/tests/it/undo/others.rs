//! Undo among others: what they hear, and what of theirs it leaves alone.

use testkit::{World, json};

use super::export;
use crate::handover::{Board, Watched, has, item};

#[tokio::test]
async fn it_refuses_to_overwrite_a_later_change_and_then_goes_to_the_one_before() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.add("Export").await;
    dana.post(&format!("/items/{key}/field"), &[("name", "prio"), ("value", "high")]).await;
    dana.post(&format!("/items/{key}/title"), &[("title", "Export as CSV")]).await;
    claude
        .ok("edit", json!({ "key": key, "title": "Export as TSV", "fields": { "size": "s" } }))
        .await;

    has(&dana.undo().await, "“Export as TSV” has been renamed since");
    has(&dana.undo().await, "Undid changing “Export”");
    has(&dana.undo().await, "Nothing to undo");
    let now = item(&world, &key).await;
    assert_eq!((&now["title"], &now["fields"]), (&json!("Export as TSV"), &json!({ "size": "s" })));
}

#[tokio::test]
async fn it_takes_no_ground_from_under_work_that_came_after() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let question = claude.ok("add", json!({ "title": "Which?", "kind": "question" })).await.key();
    let work = claude.ok("add", json!({ "title": "Schema", "needs": question })).await.key();
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Postgres")]).await;
    claude.ok("tick", json!({ "key": work })).await;
    has(&dana.undo().await, "“Schema” has been finished on that answer since");

    dana.post(&format!("/items/{work}/reopen"), &[("reason", "No index")]).await;
    claude.ok("claim", json!({ "key": work })).await;
    has(&dana.undo().await, "“Schema” has been claimed since");

    let subtask = claude.ok("add", json!({ "title": "Index", "parent": work })).await.key();
    dana.post(&format!("/items/{subtask}/tick"), &[]).await;
    claude.ok("tick", json!({ "key": work })).await;
    has(&dana.undo().await, "“Schema” has been ticked since");

    dana.post("/items", &[("title", "Docs")]).await;
    claude.ok("claim", json!({})).await.says("Docs");
    has(&dana.undo().await, "“Docs” has been changed or begun since");
}

#[tokio::test]
async fn what_an_agent_has_heard_is_corrected() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let question = claude.ok("add", json!({ "title": "Drop it?", "kind": "question" })).await.key();
    let work = claude.ok("add", json!({ "title": "Drop", "needs": question })).await.key();
    dana.post(&format!("/items/{question}/answer"), &[("answer", "Yes")]).await;
    claude.ok("claim", json!({ "key": work })).await.says("Yes");
    dana.note(&work, "Skip the backup").await;
    claude.ok("news", json!({})).await.says("Skip the backup");
    dana.post(&format!("/items/{work}/tick"), &[]).await;

    has(&dana.undo().await, "Undid ticking “Drop”");
    claude.ok("news", json!({})).await.says(&format!("You hold {work}"));
    assert_eq!(item(&world, &work).await["claim"]["agent"], "claude");
    dana.undo().await;
    claude.ok("news", json!({})).await.says("so it no longer holds: Skip the backup");
    dana.undo().await;
    let news = claude.ok("news", json!({})).await;
    news.says("The answer \"Yes\" is taken back").says(&format!("was built on {question}"));
    world.agent("codex").ok("list", json!({})).await.omits("Decided while");
}

#[tokio::test]
async fn a_claim_that_comes_back_after_its_holder_has_gone_lapses() {
    let world = World::new().await;
    let (claude, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    let key = claude.agent.add("Export").await;
    claude.agent.ok("claim", json!({})).await;
    dana.post(&format!("/items/{key}/delete"), &[]).await;
    claude.end().await;
    dana.undo().await;
    let now = item(&world, &key).await;
    assert_eq!((&now["claim"], &now["dropped"]), (&json!(null), &json!(true)));
}

#[tokio::test]
async fn work_that_was_opened_again_comes_back_with_its_evidence() {
    let world = World::new().await;
    let (claude, dana) = (Watched::new(&world, "claude"), Board::of(&world).await);
    claude.is_on("csv").await;
    let key = claude.agent.add("Export").await;
    claude.agent.ok("tick", json!({ "key": key, "note": "Dates are ISO" })).await;
    let before = item(&world, &key).await;
    assert!(before["evidence"].is_object(), "{before}");

    dana.post(&format!("/items/{key}/reopen"), &[("reason", "Wrong card")]).await;
    dana.undo().await;
    let now = item(&world, &key).await;
    for part in ["evidence", "git", "review", "done_by", "notes", "reopened"] {
        assert_eq!(now[part], before[part], "{part}");
    }
}

#[tokio::test]
async fn an_import_that_was_undone_can_be_made_again() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let access = crate::tools::board(&world).await;
    let work = world.nodes[0].work();
    let file = "# Now\n- [ ] Export\n  - [x] Header\n- [ ] Import\n";
    for _ in 0..2 {
        let plan = work.read_file(file.into(), None).await.unwrap().unwrap();
        let import = lists::Change::Import(lists::Import { plan, ..Default::default() });
        work.act(&access, import).await.unwrap().unwrap();
        claude.ok("list", json!({})).await.says("Export");
        has(&dana.undo().await, "Undid importing 3 items");
        claude.ok("list", json!({})).await.says("undid importing 3 items").omits("Export");
        assert_eq!(export(&world).await["lists"][0]["sections"], json!([]));
    }
}

#[tokio::test]
async fn nobody_undoes_anothers_change_or_a_message() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let sam = Board::as_member(&world, &world.cast.sam).await;
    let key = claude.add("Export").await;
    dana.post(&format!("/items/{key}/tick"), &[]).await;
    has(&sam.undo().await, "Nothing to undo");
    has(&sam.send("/undo", &[("change", "2")]).await.body.to_string(), "can’t be undone");

    dana.post("/messages", &[("to", "claude"), ("text", "Stop")]).await;
    has(&dana.undo().await, "Could not undo sending a message");
    assert_eq!(item(&world, &key).await["done"], true);
    dana.send("/undo", &[("change", "2")]).await.ok();
    assert_eq!(item(&world, &key).await["done"], false);
}
