//! `import` with a plan that the agent wrote, and with a checklist.

use testkit::{World, json};

use super::Transcript;

#[tokio::test]
async fn a_plan_comes_in_whole_and_once() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let stored = t.agent("claude").add("Already here").await;
    let items = json!([
        { "title": "Schema", "parent": "api", "done": true },
        { "ref": "api", "title": "Build the API", "section": "Back end", "needs": ["db", stored] },
        { "ref": "db", "title": "Which database?", "kind": "question", "options": ["A", "B"] },
        { "ref": "egg", "title": "Egg", "needs": ["hen", "nowhere"], "subtasks": ["Shell"] },
        { "ref": "hen", "title": "Hen", "needs": "egg", "fields": { "prio": "high" }, "body": "Why" },
    ]);
    t.ok("claude", "import", json!({ "items": items, "dry_run": true })).await;
    t.ok("claude", "lists", json!({})).await;
    t.agent("claude").ok("import", json!({ "items": items })).await;
    t.ok("codex", "list", json!({})).await;
    t.agent("claude").ok("import", json!({ "items": items, "source": "named now" })).await;
    t.ok("codex", "lists", json!({})).await;
    t.refused(
        "claude",
        "import",
        json!({ "items": [{ "title": "Kept out" }, { "title": "x", "kind": "odd" }] }),
    )
    .await;
    t.refused("claude", "import", json!({ "text": " \n" })).await;
    t.ok("claude", "list", json!({ "find": "kept out" })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn importing_an_old_file_again_undoes_nothing() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let file = json!({ "text": "- [ ] One\n- [ ] Two\n- [ ] Two\n- [ ] Three\n  - [ ] Part\n", "source": "TODO.md" });
    claude.ok("import", file.clone()).await;
    let keys = claude.ok("list", json!({ "status": "open" })).await.keys();
    claude.ok("tick", json!({ "key": keys[0] })).await;
    claude.ok("claim", json!({ "key": keys[1] })).await;
    claude.ok("edit", json!({ "key": keys[2], "title": "Renamed" })).await;
    claude.ok("edit", json!({ "key": keys[3], "delete": true })).await;

    let before = claude.ok("list", json!({ "status": "all" })).await;
    claude.ok("import", file).await;
    assert_eq!(claude.ok("list", json!({ "status": "all" })).await, before);
}
