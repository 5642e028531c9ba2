//! What the program saw of a tick, on its way out and in again.

use testkit::{Agent, Script, Value, World, json};

use super::{export, import};

/// A session whose program is watching on the branch `feat/csv`.
async fn on_a_branch(world: &World, project: &str) -> (Agent, Script) {
    let agent = world.agent("claude").at(&format!("/p/acme/{project}/mcp"));
    let script = world.script(&world.cast.dana.token).with("crewlist-session", project);
    let checks = json!([{ "command": "pytest", "kind": "test", "outcome": "passed" }]);
    let run = json!({ "type": "run", "checks": checks, "counting_line": "8 passed" });
    let batch = json!({
        "watching": true,
        "place": { "checkout": "ledger", "branch": "feat/csv" },
        "reports": [{ "id": "a", "at": "2999-01-01T00:00:00Z", "seen": run }],
    });
    script.post(&format!("/api/v1/projects/acme/{project}/reports"), batch).await.ok();
    (agent.with_header("crewlist-session", project), script)
}

fn first_item(export: &str) -> Value {
    serde_json::from_str::<Value>(export).unwrap()["items"][0].take()
}

#[tokio::test]
async fn evidence_moves_with_its_task_and_is_shown_as_imported() {
    let world = World::new().await;
    let (claude, script) = on_a_branch(&world, "ledger").await;
    let key = claude.add("Export").await;
    claude.ok("tick", json!({ "key": key })).await;
    let file = export(&world, "ledger", "json").await;
    import(&world, "web", "", &file).await;

    let there = world.agent("codex").at("/p/acme/web/mcp");
    let shown = there.ok("list", json!({ "key": key })).await;
    shown.says("Evidence, as imported: Checks passed").says("pytest: passed (8 passed)");
    let item = script.get(&format!("/api/v1/projects/acme/web/items/{key}")).await.ok();
    assert_eq!((&item["evidence"]["imported"], &item["review"]), (&json!(true), &Value::Null));
    assert_eq!(first_item(&export(&world, "web", "json").await), first_item(&file));

    there.ok("tick", json!({ "key": key, "done": false })).await;
    there.ok("tick", json!({ "key": key })).await;
    there.ok("list", json!({ "key": key })).await.omits("pytest");
}

#[tokio::test]
async fn edited_evidence_is_one_line_or_left_out() {
    let world = World::new().await;
    let (claude, _) = on_a_branch(&world, "ledger").await;
    let key = claude.add("Export").await;
    claude.ok("tick", json!({ "key": key })).await;
    let file = export(&world, "ledger", "json").await;

    import(&world, "web", "", &file.replace("pytest", r"pytest\u0000\n-q")).await;
    let there = world.agent("codex").at("/p/acme/web/mcp");
    there.ok("list", json!({ "key": key })).await.says("pytest -q: passed");
    for broken in [file.replace("\"passed\"", "7"), file.replace("pytest", &"x".repeat(1 << 20))] {
        let answer = import(&world, "web", "dry_run=true", &broken).await;
        assert!(answer["warnings"][0].as_str().unwrap().contains("has evidence that"), "{answer}");
    }
}

#[tokio::test]
async fn imported_ticks_are_not_the_work_of_the_session_that_imports_them() {
    let world = World::new().await;
    let codex = world.agent("codex");
    let key = codex.add("Ticked twice").await;
    for done in [true, false, true] {
        codex.ok("tick", json!({ "key": key, "done": done })).await;
    }
    let (claude, script) = on_a_branch(&world, "web").await;
    claude.ok("import", json!({ "text": export(&world, "ledger", "json").await })).await;
    claude.ok("list", json!({ "key": key })).await.omits("Evidence");
    let followed = script.get("/api/v1/projects/acme/web/branches").await.ok();
    assert_eq!(followed["tasks"], json!([]));
}

#[tokio::test]
async fn work_whose_branch_was_lost_is_done_nowhere() {
    let world = World::new().await;
    let (claude, script) = on_a_branch(&world, "ledger").await;
    let key = claude.add("Export").await;
    claude.ok("tick", json!({ "key": key })).await;
    let mut branches = script.get("branches").await.ok();
    branches["tasks"][0]["state"] = "lost".into();
    script.post("branches", branches).await.ok();

    let item = script.get(&format!("items/{key}")).await.ok();
    assert_eq!([&item["done"], &item["lost"]], [false, true]);
    let query = r#"{ organization(slug: "acme") { project(slug: "ledger") {
        items(status: ALL) { nodes { done lost } } } } }"#;
    let data = world.script(&world.cast.dana.admin_token).data(query).await;
    let nodes = &data["organization"]["project"]["items"]["nodes"];
    assert_eq!(nodes, &json!([{ "done": false, "lost": true }]));

    let checklist = export(&world, "ledger", "markdown").await;
    assert!(checklist.contains("- [ ] Export") && checklist.contains("deleted unmerged"));
    assert!(export(&world, "ledger", "csv").await.contains(",Export,open,"));
    let answer = import(&world, "web", "", &export(&world, "ledger", "json").await).await;
    assert_eq!((&answer["added"], &answer["done"]), (&json!(1), &json!(0)));
    let warning = "\"Export\" is open, since work on feat/csv was deleted unmerged";
    assert_eq!(answer["warnings"], json!([warning]));
}
