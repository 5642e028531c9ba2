//! Each stated limit holds exactly, and a large project still gives replies that fit.

use testkit::{Value, World, json};

#[tokio::test]
async fn each_limit_admits_its_number_and_refuses_one_more() {
    let world = World::new().await;
    let claude = world.agent("claude");
    world.agent("codex").ok("news", json!({})).await;
    let many =
        json!({ "title": "Many", "subtasks": Vec::from_iter((0..201).map(|n| n.to_string())) });
    let parent = claude.ok("add", many).await.key();
    let mut keys = claude.ok("list", json!({ "status": "ready", "limit": 201 })).await.keys();
    keys.retain(|key| *key != parent);

    let text = |n: usize| "é".repeat(n);
    let numbered = |n: usize| (0..n).map(|n| format!("n{n}"));
    let nested = |n: usize| {
        (0..n)
            .fold(json!({ "title": "x" }), |inner, _| json!({ "title": "x", "subtasks": [inner] }))
    };
    type Arguments<'a> = &'a dyn Fn(usize) -> Value;
    let limits: [(&str, usize, &str, Arguments<'_>); 8] = [
        ("add", 300, "300 characters", &|n| json!({ "title": text(n) })),
        ("add", 300, "300 characters", &|n| json!({ "title": "x", "summary": text(n) })),
        ("add", 65_536, "64 KB", &|n| json!({ "title": "x", "body": "x".repeat(n) })),
        ("message", 4_000, "4,000 characters", &|n| json!({ "to": "all", "text": text(n) })),
        (
            "add",
            40,
            "40 fields",
            &|n| json!({ "title": "x", "fields": Value::from_iter(numbered(n).map(|name| (name, "v"))) }),
        ),
        (
            "add",
            20,
            "20 options",
            &|n| json!({ "title": "x", "kind": "Q", "options": Vec::from_iter(numbered(n)) }),
        ),
        ("add", 200, "200 needs", &|n| json!({ "title": "x", "needs": keys[..n] })),
        ("add", 8, "8 levels", &nested),
    ];
    for (tool, most, named, arguments) in limits {
        claude.ok(tool, arguments(most)).await;
        let before = claude.ok("lists", json!({})).await;
        claude.refused(tool, arguments(most + 1)).await.says(named);
        assert_eq!(claude.ok("lists", json!({})).await, before);
    }
}

#[tokio::test]
async fn a_full_project_takes_more_once_something_is_deleted() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("The last one").await;
    let pretend =
        "UPDATE heads SET lists = jsonb_set(lists, '{0,done}', '99999'), stamp = new_id()";
    sqlx::query(pretend).execute(&mut world.database.connect().await).await.unwrap();

    claude.refused("add", json!({ "title": "One more" })).await.says("100,000 items");
    claude.refused("import", json!({ "text": "- [ ] One more" })).await.says("100,000 items");
    claude.ok("edit", json!({ "key": key, "delete": true })).await;
    claude.add("One more").await;
    claude.refused("edit", json!({ "key": key, "delete": false })).await.says("100,000 items");
}

#[tokio::test]
async fn five_thousand_tasks_and_two_thousand_unheard_events_fit_a_reply() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    claude.ok("news", json!({})).await;
    let text: String =
        (0..3_000).map(|n| format!("- [ ] Task {n} {}\n", "x".repeat(150))).collect();
    codex.ok("import", json!({ "text": text })).await;
    let steps = Vec::from_iter((1..2_000).map(|n| format!("Step {n}")));
    codex.ok("add", json!({ "title": "Many steps", "subtasks": steps })).await;
    codex.ok("add", json!({ "title": "Pay the bill", "kind": "request" })).await;
    codex.ok("add", json!({ "title": "Which colour?", "kind": "question" })).await;
    codex.ok("message", json!({ "to": "claude", "text": "Read me" })).await;
    world.agent("cursor").ok("claim", json!({})).await;

    let reply = claude.ok("list", json!({})).await;
    assert!(reply.text.chars().count() <= 10_000);
    for words in ["Pay the bill", "Which colour?", "Next up: ", "from: ", "4,9"] {
        assert!(reply.answer().contains(words), "no {words:?} in:\n{reply}");
    }
    assert!(reply.news().contains("Read me") && reply.news().contains("2,002"), "{}", reply.news());
    assert_eq!(claude.ok("lists", json!({})).await.news(), "");
}
