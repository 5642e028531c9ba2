//! A parent is never done over an open subtask, and no subtask leaves its parent unasked.

use testkit::{Agent, World, json};

use super::{add, browser, item, submit};

/// A ticked grandparent, parent and subtask, and a release that needs the first.
async fn finished_family(agent: &Agent) -> [String; 4] {
    let new = json!({ "title": "Epic", "subtasks": [{ "title": "Story", "subtasks": ["Step"] }] });
    let [epic, story, step] = agent.ok("add", new).await.keys()[..3].to_vec().try_into().unwrap();
    agent.ok("tick", json!({ "key": epic, "force": true })).await;
    let release = add(agent, json!({ "title": "Release", "needs": epic })).await;
    [epic, story, step, release]
}

#[tokio::test]
async fn every_road_to_an_open_subtask_opens_its_parents() {
    let world = World::new().await;
    let claude = world.agent("claude");
    for road in ["reopen", "add", "move under", "move beside", "restore", "overturn"] {
        let [epic, story, step, release] = finished_family(&claude).await;
        let other = claude.add("Other").await;
        let close = async || claude.ok("tick", json!({ "key": epic, "force": true })).await;
        let (tool, arguments) = match road {
            "reopen" => ("tick", json!({ "key": step, "done": false })),
            "add" => ("add", json!({ "title": "More", "parent": story })),
            "move under" => ("edit", json!({ "key": other, "parent": story })),
            "move beside" => ("edit", json!({ "key": other, "after": step })),
            "restore" => {
                claude.ok("edit", json!({ "key": other, "parent": story })).await;
                claude.ok("edit", json!({ "key": other, "delete": true })).await;
                close().await;
                ("edit", json!({ "key": other, "delete": false }))
            }
            _ => {
                let question = add(&claude, json!({ "title": "Which?", "kind": "question" })).await;
                claude.ok("assume", json!({ "key": question, "option": "This" })).await;
                claude
                    .ok("edit", json!({ "key": other, "parent": story, "needs": question }))
                    .await;
                close().await;
                ("answer", json!({ "key": question, "answer": "That" }))
            }
        };
        assert_eq!(item(&world, &release).await["ready"], true, "{road}");
        let reply = claude.ok(tool, arguments).await;
        reply.says("These parents are open again").says(&story).says(&epic);
        assert_eq!(item(&world, &epic).await["done"], false, "{road}");
        assert_eq!(item(&world, &release).await["ready"], false, "{road}");
    }
}

#[tokio::test]
async fn scripts_and_people_are_told_too_and_built_work_is_flagged() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let [epic, _, _, release] = finished_family(&claude).await;
    claude.ok("claim", json!({ "key": release })).await;
    let script = world.script(&world.cast.dana.token);
    let added = script.post("items", json!({ "title": "More", "parent": epic })).await.ok();
    assert_eq!(added["reopened_parents"][0]["key"], epic);
    claude.ok("news", json!({})).await.says(&format!("was built on {epic}, which is open again"));

    claude.ok("tick", json!({ "key": epic, "force": true })).await;
    let form = [("title", "Yet more"), ("parent", epic.as_str())];
    let toast = submit(&browser(&world).await, "/items", &form).await.ok().to_string();
    assert!(toast.contains("“Epic” is open again"), "{toast}");
}

#[tokio::test]
async fn an_import_reopens_nothing_and_such_parents_are_pointed_out() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let here = claude.add("Was here").await;
    claude.ok("tick", json!({ "key": here })).await;
    let items = json!([
        { "title": "Came in", "done": true, "subtasks": ["Left over"] },
        { "title": "Joins", "parent": here },
    ]);
    let imported = claude.ok("import", json!({ "items": items })).await;
    imported.says("\"Came in\" is done, but has open").says("\"Was here\" is done, but has open");
    assert_eq!(item(&world, &here).await["done"], true);

    claude.ok("list", json!({})).await.says(&format!("Done, but with open subtasks: {here}"));
    let page = browser(&world).await.get("/p/acme/ledger").await.ok().to_string();
    assert!(page.contains("Done, but with open subtasks") && page.contains("Came in"));
    world.outsider("codex").ok("list", json!({})).await.omits("open subtasks");
    claude.ok("tick", json!({ "key": here, "force": true })).await.says("with 1 subtask");
    claude.ok("list", json!({})).await.omits("Was here").says("Came in");
}

#[tokio::test]
async fn a_subtask_leaves_its_parent_only_when_asked() {
    let world = World::new().await;
    let claude = world.agent("claude");
    claude.ok("lists", json!({ "name": "ideas" })).await;
    let new = json!({ "title": "Release", "section": "Now", "subtasks": ["Notes", "Tag"] });
    let keys = claude.ok("add", new).await.keys();
    let (parent, subtask, other) = (&keys[0], &keys[1], &claude.add("Other").await);
    for (name, value) in
        [("section", "Later"), ("section", ""), ("kind", "ideas"), ("after", other)]
    {
        let refused = claude.refused("edit", json!({ "key": subtask, name: value })).await;
        refused.says(&format!("is a subtask of {parent}"));
    }
    let dana = browser(&world).await;
    let path = format!("/items/{subtask}/move");
    assert_eq!(submit(&dana, &path, &[("section", "Later")]).await.status, 422);
    claude.ok("edit", json!({ "key": subtask, "section": "now" })).await.says("unchanged");
    assert_eq!(item(&world, subtask).await["parent"], *parent);

    let left = claude.ok("edit", json!({ "key": subtask, "parent": "", "after": other })).await;
    left.says(&format!("It no longer has the parent {parent}"));
    let path = format!("/items/{}/move", keys[2]);
    let toast = submit(&dana, &path, &[("after", other)]).await.ok().to_string();
    assert!(toast.contains(&format!("no longer a subtask of {parent}")), "{toast}");
}

#[tokio::test]
async fn lost_work_is_in_the_picture_until_it_is_opened_again() {
    let world = World::new().await;
    let claude = world.agent("claude").with_header("crewlist-session", "one");
    let program = world.script(&world.cast.dana.token).with("crewlist-session", "one");
    let place =
        json!({ "checkout": "ledger", "checkout_id": "a", "clone_id": "a", "branch": "feat/csv" });
    program.post("reports", json!({ "place": place })).await.ok();
    let key = claude.add("Export").await;
    claude.ok("tick", json!({ "key": key })).await;
    let mut branches = program.get("branches").await.ok();
    branches["tasks"][0]["state"] = "lost".into();
    program.post("branches", branches).await.ok();

    let codex = world.agent("codex");
    let picture = codex.ok("list", json!({})).await;
    picture.says(&format!("Lost work, which does not count as done: {key}")).says("feat/csv");
    let home = browser(&world).await.get("/").await.ok().to_string();
    assert!(!home.contains("Nothing needs you"));
    codex.ok("tick", json!({ "key": key, "done": false })).await;
    codex.ok("list", json!({})).await.omits("Lost work");
}
