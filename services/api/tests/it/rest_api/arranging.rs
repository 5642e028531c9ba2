use testkit::{Value, World, json};

use super::each;

#[tokio::test]
async fn the_caller_sees_themselves_and_starts_a_project() {
    let world = World::new().await;
    let script = world.script(&world.cast.kim.token);
    let me = script.get("/api/v1/me").await.ok();
    assert_eq!(
        [&me["name"], &me["credential"]["scope"], &me["orgs"][0]["role"]],
        ["Kim", "write", "member"]
    );
    assert_eq!(script.get("/api/v1/projects").await.ok(), json!({ "projects": [] }));

    assert_eq!(script.post("/api/v1/projects", json!({ "name": "Pebble App" })).await.status, 201);
    assert_eq!(
        each(&script.get("/api/v1/projects").await.ok()["projects"], "path"),
        ["acme/pebble-app"]
    );
    let again = script.post("/api/v1/projects", json!({ "name": "pebble app" })).await;
    assert_eq!(again.outcome(), (409, "name_taken"));
}

#[tokio::test]
async fn lists_sections_and_views_are_added_changed_and_removed() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let delete = async |path| script.send("DELETE", path, Value::Null).await;

    assert_eq!(script.post("lists", json!({ "name": "ideas" })).await.status, 201);
    script.send("PATCH", "lists/ideas", json!({ "rename": "someday" })).await.ok();
    let item = script.post("items", json!({ "title": "Fly", "list": "someday" })).await.ok();
    assert_eq!([&item["list"], &item["kind"]], ["someday", "task"]);
    let both = script.post("items", json!({ "title": "Swim", "list": "someday", "kind": "task" }));
    assert!(both.await.body["detail"].as_str().unwrap().contains("Give `list` alone"));
    assert_eq!(delete("lists/someday").await.outcome(), (409, "list_not_empty"));
    assert_eq!(delete("lists/ideas").await.outcome(), (404, "unknown_list"));
    assert_eq!(script.get("lists").await.ok()["lists"][3]["open"], 1);

    for name in ["Now", "In/Out"] {
        assert_eq!(script.post("sections", json!({ "name": name })).await.status, 201);
    }
    script.send("PATCH", "sections/In%2FOut", json!({ "before": "Now" })).await.ok();
    assert_eq!(each(&script.get("sections").await.ok()["sections"], "name"), ["In/Out", "Now"]);
    assert_eq!(delete("sections/now").await.status, 204);

    let hot = json!({ "name": "Hot", "list": "someday", "status": "ready" });
    assert_eq!(script.post("views", hot).await.status, 201);
    assert_eq!(script.post("views", json!({ "name": "Hot", "layout": "table" })).await.status, 200);
    let view = &script.get("views").await.ok()["views"][0];
    assert_eq!([&view["list"], &view["status"], &view["layout"]], ["someday", "ready", "table"]);
    assert_eq!(delete("views/Hot").await.status, 204);
    assert_eq!(delete("views/Hot").await.outcome(), (404, "unknown_view"));
}
