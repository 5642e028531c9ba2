//! A search finds an item however its words are spelled, and by its key or its `ref`.

use testkit::{World, json};

use super::{add, titles};

#[tokio::test]
async fn hyphens_apostrophes_and_thousands_match_both_ways_and_signs_do_not() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let (parted, whole) = ("Don't e-mail 1,000 log-in links", "Dont email 1000 login links");
    claude.ok("import", json!({ "items": [parted, whole, "Port to C#", "Port to C++"] })).await;
    for find in ["e-mail", "email", "don't", "dont", "log-in", "login", "1,000", "1000"] {
        assert_eq!(titles(&claude, json!({ "find": find })).await, [parted, whole], "{find}");
    }
    assert_eq!(titles(&claude, json!({ "find": "c#" })).await, ["Port to C#"]);
    assert_eq!(titles(&claude, json!({ "find": "C++" })).await, ["Port to C++"]);
}

#[tokio::test]
async fn a_key_finds_its_item_first_and_once() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let earlier = claude.add("Mentions it").await;
    let key = claude.add("Has the key").await;
    for noted in [&earlier, &key] {
        claude.ok("edit", json!({ "key": noted, "add_note": format!("See {key}") })).await;
    }
    let expected = ["Has the key", "Mentions it"];
    assert_eq!(titles(&claude, json!({ "find": key.to_lowercase() })).await, expected);

    let script = world.script(&world.cast.dana.read_token);
    let first = script.get(&format!("items?find={key}&limit=1")).await.ok();
    let from = first["next"].as_str().unwrap();
    let second = script.get(&format!("items?find={key}&limit=1&from={from}")).await.ok();
    assert_eq!([&first["items"][0]["title"], &second["items"][0]["title"]], expected);
    assert!(second["next"].is_null());

    assert!(titles(&claude, json!({ "find": key, "status": "done" })).await.is_empty());
    assert!(titles(&world.outsider("codex"), json!({ "find": key })).await.is_empty());
}

#[tokio::test]
async fn a_ref_finds_its_item_and_priority_stands_for_prio() {
    let world = World::new().await;
    let claude = world.agent("claude");
    add(&claude, json!({ "title": "After PLAN-7", "fields": { "prio": "high" } })).await;
    claude.ok("import", json!({ "items": [{ "ref": "PLAN-7", "title": "Paint" }] })).await;
    assert_eq!(titles(&claude, json!({ "find": "plan-7" })).await, ["Paint", "After PLAN-7"]);
    for (value, title) in [("High", "After PLAN-7"), ("normal", "Paint")] {
        assert_eq!(titles(&claude, json!({ "fields": { "Priority": value } })).await, [title]);
    }
}
