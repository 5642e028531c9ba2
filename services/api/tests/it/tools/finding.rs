//! `list`: searches, filters and pages.

use std::collections::HashSet;

use testkit::{Agent, Value, World, json};

use super::from_of;

async fn found(agent: &Agent, filter: Value) -> Vec<String> {
    let reply = agent.ok("list", filter).await;
    let titles = reply.answer().lines().filter(|line| line.trim_start().starts_with('['));
    titles.map(|line| line.trim_start().split("  ").nth(1).unwrap().to_owned()).collect()
}

#[tokio::test]
async fn find_matches_all_its_words_wherever_they_stand() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let cafe = json!({ "title": "Café invoices", "body": "Mind the VAT", "fields": { "labels": "Bug, UI" } });
    let cafe = claude.ok("add", cafe).await.key();
    claude.add("請求書を出力する").await;
    claude.add("Authentication for invoices").await;
    let old = claude.add("Old invoice").await;
    claude.ok("tick", json!({ "key": old })).await;

    let find = async |words: &str| found(&claude, json!({ "find": words })).await;
    assert_eq!(find("INVOICE").await, ["Café invoices", "Authentication for invoices"]);
    assert_eq!(find("cafe vat ui").await, ["Café invoices"]);
    assert_eq!(find("請求書").await, ["請求書を出力する"]);
    assert_eq!(find("auth invoice").await, ["Authentication for invoices"]);
    assert!(find("cafe authentication").await.is_empty());
    assert!(find("'; DROP TABLE items; %\u{0}").await.is_empty());
    assert_eq!(
        found(&claude, json!({ "find": "invoice", "status": "done" })).await,
        ["Old invoice"]
    );
    assert_eq!(found(&claude, json!({ "fields": { "Labels": "bug" } })).await, ["Café invoices"]);
    assert!(found(&claude, json!({ "fields": { "labels": "bu" } })).await.is_empty());

    claude
        .ok("edit", json!({ "key": cafe, "title": "The bills", "fields": { "labels": "" } }))
        .await;
    assert!(find("cafe").await.is_empty() && find("ui").await.is_empty());
    assert_eq!(find("the vat bill").await, ["The bills"]);
    claude.ok("edit", json!({ "key": cafe, "remove_note": 1 })).await;
    assert!(find("vat").await.is_empty());
    assert_eq!(find("the bill").await, ["The bills"]);
}

#[tokio::test]
async fn pages_give_every_item_once() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let item = |n: usize| {
        let kind = ["task", "task", "task", "request", "question"][n % 5];
        let title = format!("Thing {n} {}", "long ".repeat(n % 50));
        json!({ "title": title, "kind": kind, "section": format!("S{}", n % 3), "done": n.is_multiple_of(10) })
    };
    claude.ok("import", json!({ "items": Vec::from_iter((0..300).map(item)) })).await;

    for (filter, expected) in [
        (json!({}), 270),
        (json!({ "limit": 70, "status": "all" }), 300),
        (json!({ "limit": 1000, "status": "ready" }), 150),
        (json!({ "limit": 7, "status": "done" }), 30),
        (json!({ "find": "thing", "status": "all" }), 300),
        (json!({ "limit": 9, "find": "thin", "section": "S1", "kind": "request" }), 20),
    ] {
        let (mut seen, mut next) = (HashSet::new(), Some(filter.clone()));
        while let Some(mut page) = next {
            let reply = claude.ok("list", page.clone()).await;
            assert!(reply.text.chars().count() <= 10_000);
            for line in reply.answer().lines().filter(|line| line.trim_start().starts_with('[')) {
                assert!(seen.insert(line.trim().to_owned()), "{filter} repeats {line}");
            }
            next = from_of(&reply).map(|from| {
                if expected - seen.len() < if filter["find"].is_null() { 1000 } else { 50 } {
                    reply.says(&format!("{} more", expected - seen.len()));
                }
                page["from"] = from.into();
                page
            });
        }
        assert_eq!(seen.len(), expected, "{filter}");
    }
    claude.refused("list", json!({ "from": "f-1-3" })).await.says("another kind of reply");
}

#[tokio::test]
async fn a_long_note_is_paged_whole() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let body: String = (0..2_500).map(|n| format!("line <{n}> é\n")).collect();
    let key =
        claude.ok("add", json!({ "title": "Long", "summary": "Lines", "body": body })).await.key();
    claude.ok("edit", json!({ "key": key, "add_note": "The last word" })).await;

    let (mut text, mut from) = (String::new(), None);
    loop {
        let reply = claude.ok("list", json!({ "key": key, "from": from })).await;
        assert!(reply.text.chars().count() <= 10_000);
        text += reply.answer();
        from = from_of(&reply);
        if from.is_none() {
            break;
        }
    }
    assert_eq!((0..2_500).find(|n| text.matches(&format!("<{n}>")).count() != 1), None);
    assert!(text.contains("The last word"));
}

#[tokio::test]
async fn prio_none_finds_what_has_no_priority() {
    let world = World::new().await;
    let claude = world.agent("claude");
    for (title, prio) in [("Red hen", "high"), ("Red fox", ""), ("Owl", "None"), ("Elk", "low")] {
        claude.ok("add", json!({ "title": title, "fields": { "prio": prio } })).await;
    }
    let none = json!({ "Prio": "NONE" });
    assert_eq!(found(&claude, json!({ "fields": none })).await, ["Red fox", "Owl"]);
    assert_eq!(found(&claude, json!({ "fields": none, "find": "red" })).await, ["Red fox"]);
    claude.ok("list", json!({ "fields": none, "limit": 1 })).await.says("1 more not shown");
}

#[tokio::test]
async fn a_search_for_a_key_points_to_the_item_and_imported_ids_are_no_field_words() {
    let world = World::new().await;
    let file = json!({ "text": "ID,Title,Labels\nX-9,Paint,home\n" });
    world.agent("codex").ok("import", file).await;
    let claude = world.agent("claude");
    let picture = claude.ok("list", json!({})).await;
    picture.says("to use again: labels (home).");
    claude.ok("list", json!({ "find": picture.key() })).await.says("Paint");
    let elsewhere = json!({ "find": picture.key(), "status": "done" });
    claude.ok("list", elsewhere).await.says("give it as key");
}
