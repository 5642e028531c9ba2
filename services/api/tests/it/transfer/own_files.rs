//! Our own exports, after the project or the file has changed.

use testkit::{World, json};

use super::{counts, export, import};

#[tokio::test]
async fn a_row_that_was_added_to_an_export_is_all_that_comes_in() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let (renamed, deleted) = (claude.add("Dig").await, claude.add("Fax").await);
    let csv = export(&world, "ledger", "csv").await + ",Rake,open,backlog\r\n";
    let markdown = export(&world, "ledger", "markdown").await + "- [ ] Reap\n";
    claude.ok("edit", json!({ "key": renamed, "title": "Plough" })).await;
    claude.ok("edit", json!({ "key": deleted, "delete": true })).await;

    for file in [csv, markdown] {
        let answer = import(&world, "ledger", "", &file).await;
        assert_eq!(counts(&answer), [1, 2, 0], "{file}");
        assert!(
            answer["warnings"].to_string().contains("another title, state or field for 1"),
            "{answer}"
        );
    }
    claude.ok("list", json!({})).await.says("Plough").says("Rake").says("Reap").omits("Fax");
}

#[tokio::test]
async fn a_persons_note_is_still_theirs_after_a_move() {
    let world = World::new().await;
    let at = "2026-01-01T00:00:00Z";
    let notes =
        ["Dana", "claude for Dana"].map(|by| json!({ "summary": "Mind", "by": by, "at": at }));
    let item = json!({
        "key": "B-0001", "serial": 0, "version": 1, "title": "Dig", "notes": notes,
        "added_at": at, "changed_at": at,
    });
    import(&world, "ledger", "", &json!({ "crewlist": 1, "items": [item] }).to_string()).await;
    import(&world, "web", "", &export(&world, "ledger", "json").await).await;

    for project in ["ledger", "web"] {
        let claude = world.agent("claude").at(&format!("/p/acme/{project}/mcp"));
        let key = claude.ok("list", json!({ "find": "Dig" })).await.key();
        let refused = claude.call("edit", json!({ "key": key, "remove_note": 1 })).await;
        refused.says("only a person removes it");
        claude.ok("edit", json!({ "key": key, "remove_note": 2 })).await;
    }
}

#[tokio::test]
async fn an_export_that_was_mostly_added_to_doubles_nothing_and_an_edited_field_is_pointed_out() {
    let world = World::new().await;
    world.agent("claude").ok("add", json!({ "title": "Dig", "fields": { "area": "north" } })).await;
    let file = export(&world, "ledger", "markdown").await.replace("north", "south");
    let answer =
        import(&world, "ledger", "", &(file + "- [ ] Sow\n- [ ] Reap\n- [ ] Rest\n")).await;
    assert_eq!(counts(&answer), [3, 1, 0]);
    assert!(answer["warnings"].to_string().contains("or field for 1"), "{answer}");
}
