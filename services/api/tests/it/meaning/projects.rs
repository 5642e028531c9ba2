//! Projects: alike in name, many at once, and deleted under a call.

use std::collections::HashSet;

use sqlx::{Connection, Executor};
use testkit::{World, eventually, json};

use super::{add, browser, submit};

#[tokio::test]
async fn names_that_differ_only_beyond_latin_letters_can_all_exist() {
    let world = World::new().await;
    let (script, claude) = (world.script(&world.cast.dana.token), world.agent("claude").at("/mcp"));
    let mut paths = HashSet::new();
    for name in ["C#", "C++", "Бот 2", "Сайт 2", "Pebble App"] {
        let project = script.post("/api/v1/projects", json!({ "name": name })).await.ok();
        let path = project["path"].as_str().unwrap();
        claude.ok("lists", json!({ "project": name })).await.says(&format!("Project: {path}"));
        assert!(paths.insert(path.to_owned()));
    }
    for name in ["c++", "сайт 2", "pebble-app"] {
        assert_eq!(script.post("/api/v1/projects", json!({ "name": name })).await.status, 409);
    }
}

#[tokio::test]
async fn a_question_in_the_last_of_many_projects_is_seen() {
    let world = World::new().await;
    for n in 0..150 {
        world
            .accounts()
            .add_project("acme", &format!("Zone {n:03} of the far north"))
            .await
            .unwrap();
    }
    let (claude, dana) = (world.agent("claude").at("/mcp"), browser(&world).await);
    let question = json!({ "title": "Which colour?", "kind": "question", "project": "Zone 149 of the far north" });
    let key = add(&claude, question).await;

    let home = dana.get("/").await.ok().to_string();
    assert!(home.contains("Which colour?") && !home.contains("Nothing needs you"));
    let later = dana.get("/?from=40").await.ok().to_string();
    assert!(later.contains("More in Zone 149") && !later.contains("Nothing needs you"));
    let codex = world.agent("codex").at("/mcp");
    codex.ok("projects", json!({})).await.says("1 question for the human");
    let refused = codex.refused("list", json!({ "key": key, "project": "web" })).await;
    refused.says("Call again with project: acme/zone-149");
}

#[tokio::test]
async fn a_call_under_which_the_project_is_deleted_is_told_so() {
    for door in ["rest", "mcp", "first read", "account", "board"] {
        let world = World::new().await;
        let (claude, dana) = (world.agent("claude"), browser(&world).await);
        let mut connection = world.database.connect().await;
        let mut deletion = connection.begin().await.unwrap();
        deletion.execute("DELETE FROM projects WHERE slug = 'ledger'").await.unwrap();

        let new = json!({ "title": "Too late" });
        let status_of = async |tool, arguments| {
            claude.try_call(tool, arguments).await.unwrap_err().status().unwrap().as_u16()
        };
        let call = async {
            let status = match door {
                "rest" => world.script(&world.cast.dana.token).post("items", new).await.status,
                "mcp" => status_of("add", new).await,
                "first read" => status_of("list", json!({})).await,
                "board" => submit(&dana, "/items", &[("title", "Too late")]).await.status,
                _ => {
                    let new = json!({ "title": "Too late", "project": "ledger" });
                    claude.at("/mcp").refused("add", new).await.says("was deleted just now");
                    return;
                }
            };
            assert_eq!(status, 404, "{door}");
        };
        let commit = async {
            let mut observer = world.database.connect().await;
            eventually("the call to wait for the deletion", async || {
                let waits = "SELECT EXISTS (SELECT FROM pg_stat_activity
                             WHERE datname = current_database() AND wait_event_type = 'Lock')";
                sqlx::query_scalar(waits).fetch_one(&mut observer).await.unwrap()
            })
            .await;
            deletion.commit().await.unwrap();
        };
        tokio::join!(call, commit);
    }
}
