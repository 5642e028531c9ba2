//! `add` and `edit`: content, versions, needs, places and deleting.

use testkit::{World, json};

use super::Transcript;

#[tokio::test]
async fn content_and_versions() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let new = json!({ "title": "Dark\ttheme\n", "fields": { "Prio": "High", "area": "ui" }, "body": "First\nSecond" });
    let first = t.ok("claude", "add", new).await;
    let (key, read) = (first.key(), first.versioned_key());
    t.ok("claude", "add", json!({ "title": "dark THEME" })).await;
    t.ok("claude", "edit", json!({ "key": read, "title": "Night theme" })).await;
    t.ok("claude", "edit", json!({ "key": read, "fields": { "area": "", "size": "s" } })).await;
    t.ok("claude", "edit", json!({ "key": key, "title": "Night theme" })).await;
    t.refused("codex", "edit", json!({ "key": read, "title": "Light theme" })).await;
    t.refused("codex", "tick", json!({ "key": read })).await;
    t.ok("codex", "edit", json!({ "key": key, "add_note": "Long\ntext", "summary": "Short" }))
        .await;
    t.ok("codex", "edit", json!({ "key": key, "remove_note": 1 })).await;
    t.refused("codex", "edit", json!({ "key": key, "remove_note": 1 })).await;
    t.refused("codex", "edit", json!({ "key": key, "title": "Lost", "needs": ["B-0000"] })).await;
    t.refused("codex", "edit", json!({ "key": key, "options": ["a"] })).await;
    t.refused("codex", "add", json!({ "title": " ", "section": "Never made" })).await;
    t.refused("codex", "add", json!({ "title": "Odd", "kind": "bug" })).await;
    t.ok("codex", "list", json!({ "key": key })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn loops_are_refused_and_shown() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let claude = t.agent("claude").clone();
    let keys = claude.ok("add", json!({ "title": "Parent", "subtasks": ["Child"] })).await.keys();
    let (parent, child) = (&keys[0], &keys[1]);
    let after = claude.ok("add", json!({ "title": "After", "needs": parent })).await.key();
    t.refused("claude", "edit", json!({ "key": after, "needs": after })).await;
    t.refused("claude", "edit", json!({ "key": parent, "needs": child })).await;
    t.refused("claude", "edit", json!({ "key": child, "needs": parent })).await;
    t.refused("claude", "edit", json!({ "key": child, "needs": after })).await;
    t.refused("claude", "edit", json!({ "key": parent, "parent": child })).await;
    t.refused("claude", "edit", json!({ "key": after, "parent": child })).await;
    t.refused("claude", "add", json!({ "title": "New", "parent": child, "needs": after })).await;
    t.ok("claude", "edit", json!({ "key": after, "needs": [], "parent": child })).await;
    t.ok("claude", "list", json!({})).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn moving_and_deleting() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let claude = t.agent("claude").clone();
    let family = json!({ "title": "Alpha", "section": "Now", "subtasks": ["One", "Two"] });
    let keys = claude.ok("add", family).await.keys();
    let (alpha, one, two) = (&keys[0], &keys[1], &keys[2]);
    let beta =
        claude.ok("add", json!({ "title": "Beta", "section": "now", "needs": alpha })).await.key();
    claude.ok("lists", json!({ "name": "ideas" })).await;

    t.ok("claude", "edit", json!({ "key": beta, "before": alpha })).await;
    t.ok("claude", "edit", json!({ "key": one, "after": two })).await;
    t.refused("claude", "edit", json!({ "key": alpha, "after": two })).await;
    t.ok("claude", "edit", json!({ "key": alpha, "kind": "ideas", "section": "Some day" })).await;
    t.ok("claude", "list", json!({})).await;
    t.ok("claude", "edit", json!({ "key": two, "delete": true })).await;
    t.ok("claude", "claim", json!({ "key": one })).await;
    t.ok("claude", "edit", json!({ "key": alpha, "delete": true })).await;
    t.ok("claude", "list", json!({ "status": "deleted" })).await;
    t.refused("claude", "edit", json!({ "key": one, "delete": false })).await;
    t.refused("claude", "tick", json!({ "key": alpha })).await;
    t.ok("claude", "edit", json!({ "key": alpha, "delete": false })).await;
    t.ok("claude", "edit", json!({ "key": one, "parent": "" })).await;
    t.ok("claude", "list", json!({})).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn what_a_reply_prints_is_taken_as_input() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let (list, section) = ("Élan & co", "Phase 1: C# / \"naïve\"");
    claude.ok("lists", json!({ "name": list })).await;
    let fields = json!({ "Due Date": "next Week, maybe" });
    let new = json!({ "title": "Printed", "kind": list, "section": section, "fields": fields });
    let key = claude.ok("add", new).await.versioned_key();

    let picture = claude.ok("list", json!({})).await;
    picture
        .says(&format!("{list}\"\n  ## {section}\n"))
        .says(&key)
        .says("due-date:next Week, maybe");
    for filter in [
        json!({ "kind": list }),
        json!({ "kind": &key[..1] }),
        json!({ "section": section }),
        json!({ "section": format!("## {section}") }),
        json!({ "fields": { "due-date": "next Week, maybe" } }),
        json!({ "key": key }),
    ] {
        claude.ok("list", filter).await.says("Printed");
    }
    claude.ok("add", json!({ "title": "Later", "needs": key, "parent": null })).await;
    claude.ok("tick", json!({ "key": key })).await.says("Later");
}

#[tokio::test]
async fn a_field_that_will_not_do_what_was_meant_is_kept_and_pointed_out() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Dark theme").await;
    for (fields, remark) in [
        (json!({ "priority": "high" }), Some("Only the field prio")),
        (json!({ "prio": "P0" }), Some("Only the field prio")),
        (json!({ "for": "Dnaa" }), Some("No member is called \"Dnaa\"")),
        (json!({ "size": "small" }), None),
        (json!({ "prio": "High", "for": "Codex" }), None),
        (json!({ "prio": "medium", "for": "sam" }), None),
    ] {
        let added =
            claude.ok("add", json!({ "title": fields.to_string(), "fields": fields })).await;
        let edited = claude.ok("edit", json!({ "key": key, "fields": fields })).await;
        for reply in [added, edited] {
            assert_eq!(
                reply.answer().lines().count(),
                1 + usize::from(remark.is_some()),
                "{reply}"
            );
            reply.says(remark.unwrap_or("@"));
        }
    }
}

#[tokio::test]
async fn a_repeated_tick_says_when_it_leaves_a_note_out() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Paint").await;
    for done in [true, false] {
        let tick = async |note: &str| {
            claude.ok("tick", json!({ "key": key, "note": note, "done": done })).await
        };
        tick("One coat").await.omits("not kept");
        tick("One coat").await.says("already").omits("not kept");
        tick("Two coats").await.says("Your note was not kept");
    }
}
