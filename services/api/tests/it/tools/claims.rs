//! `claim` and `tick`: who may take what, and what is offered next.

use testkit::{World, json};

use super::Transcript;

#[tokio::test]
async fn held_work_is_refused_until_forced() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let key = t.agent("claude").add("Dark theme").await;
    t.agent("claude").add("Export invoices").await;
    t.ok("claude", "claim", json!({ "key": key })).await;
    t.ok("claude", "claim", json!({ "key": key })).await;
    t.agent("claude").ok("claim", json!({ "key": key.to_uppercase() })).await.says(&key);
    t.refused("codex", "claim", json!({ "key": key })).await;
    t.refused("codex", "tick", json!({ "key": key })).await;
    t.refused("codex", "edit", json!({ "key": key, "delete": true })).await;
    t.refused("codex", "claim", json!({ "key": key, "release": true })).await;
    t.ok("codex", "claim", json!({ "key": key, "force": true })).await;
    t.ok("claude", "list", json!({ "status": "claimed" })).await;
    t.ok("codex", "claim", json!({ "key": key, "release": true })).await;
    t.ok("codex", "claim", json!({ "key": key, "release": true })).await;
    t.ok("codex", "tick", json!({ "key": key })).await;
    t.ok("codex", "tick", json!({ "key": key })).await;
    t.refused("claude", "claim", json!({ "key": key })).await;
    t.ok("claude", "tick", json!({ "key": key, "done": false, "note": "Contrast is too low" }))
        .await;
    t.ok("claude", "claim", json!({})).await;
    t.ok("claude", "claim", json!({ "release": true })).await;
    t.ok("claude", "list", json!({ "key": key, "history": true })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn work_for_others_and_work_that_waits() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    t.join("sam's claude", world.agent("claude").with_token(&world.cast.sam.token));
    let claude = t.agent("claude").clone();
    let add = async |arguments| claude.ok("add", arguments).await.key();
    let danas = add(json!({ "title": "Call the bank", "fields": { "For": "you" } })).await;
    let sams = add(json!({ "title": "Sign off", "fields": { "for": "sam" } })).await;
    let codexs = add(json!({ "title": "Port the parser", "fields": { "for": "Codex" } })).await;
    let request = add(json!({ "title": "Buy the domain", "kind": "request" })).await;
    let waits = add(json!({ "title": "Launch", "needs": request, "subtasks": ["Announce"] })).await;
    for key in [&danas, &sams, &codexs, &request, &waits] {
        t.refused("claude", "claim", json!({ "key": key })).await;
    }
    t.ok("claude", "claim", json!({})).await;
    t.ok("claude", "list", json!({ "fields": { "for": "you" } })).await;
    t.ok("claude", "list", json!({ "status": "waiting" })).await;
    t.ok("sam's claude", "list", json!({})).await;
    t.refused("sam's claude", "claim", json!({ "key": request })).await;
    t.ok("codex", "list", json!({ "status": "mine" })).await;
    t.ok("codex", "claim", json!({})).await.says(&codexs);
    t.refused("claude", "tick", json!({ "key": waits })).await;
    t.ok("claude", "tick", json!({ "key": request, "note": "Dana bought it" })).await;
    t.ok("claude", "tick", json!({ "key": waits, "force": true })).await;
    t.ok("claude", "list", json!({ "status": "review" })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn next_up_goes_by_priority_then_order() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    claude.ok("lists", json!({ "name": "ideas" })).await;
    claude
        .ok("add", json!({ "title": "An idea", "kind": "ideas", "fields": { "prio": "urgent" } }))
        .await;
    let given = [
        ("Sixth", "low", ""),
        ("Fourth", "", "A"),
        ("Second", "High", "A"),
        ("Fifth", "odd", "B"),
        ("First", "urgent", "B"),
        ("Third", "", ""),
    ];
    for (title, prio, section) in given {
        claude
            .ok("add", json!({ "title": title, "section": section, "fields": { "prio": prio } }))
            .await;
    }
    for title in ["First", "Second", "Third", "Fourth", "Fifth", "Sixth"] {
        assert!(claude.ok("claim", json!({})).await.answer().contains(title), "{title}");
    }

    let plan =
        json!({ "title": "Big", "subtasks": [{ "title": "Middle", "subtasks": ["Small"] }] });
    let big = claude.ok("add", plan).await.key();
    claude.ok("claim", json!({ "key": big })).await;
    codex.ok("claim", json!({})).await.omits("Small");
    claude.ok("claim", json!({})).await.says("Small");
}

#[tokio::test]
async fn a_claim_brings_what_the_work_needs() {
    let world = World::new().await;
    let mut t = Transcript::new(&world).await;
    let codex = t.agent("codex").clone();
    let add = async |arguments| codex.ok("add", arguments).await.key();
    let question =
        add(json!({ "title": "Which host?", "kind": "Q", "options": ["Ours", "Theirs"] })).await;
    let request = add(json!({ "title": "Get a key", "kind": "R", "body": "Ask for one" })).await;
    let parent =
        add(json!({ "title": "Deploy", "needs": question, "body": "Staging first\nThen live" }))
            .await;
    let key = add(
        json!({ "title": "Upload", "parent": parent, "needs": request, "summary": "Use rsync" }),
    )
    .await;
    codex.ok("answer", json!({ "key": question, "answer": "theirs" })).await;
    codex.ok("tick", json!({ "key": request, "note": "It is in DEPLOY_KEY" })).await;
    t.agent("claude").ok("news", json!({})).await;
    t.ok("claude", "claim", json!({})).await;
    t.ok("claude", "list", json!({ "key": key })).await;
    t.ok("claude", "list", json!({ "key": parent })).await;
    t.ok("claude", "list", json!({ "key": question })).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn subtasks_are_for_whom_their_parent_is() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let port = json!({ "title": "Port", "fields": { "for": "Codex" }, "subtasks": ["Lexer"] });
    let port = claude.ok("add", port).await.key();
    let parser = claude.ok("add", json!({ "title": "Parser", "parent": port })).await.key();
    claude.ok("claim", json!({})).await.says("Nothing to claim");
    claude.refused("claim", json!({ "key": parser })).await.says("is for Codex");
    codex.ok("list", json!({})).await.says("Lexer. Take it with claim");

    claude.ok("edit", json!({ "key": port, "fields": { "for": "you" } })).await;
    codex.ok("claim", json!({})).await.says("Nothing to claim");
    let overview = world.nodes[0].work().overview(&super::board(&world).await).await.unwrap();
    assert_eq!(overview.waiting.mine, 1);

    claude.ok("claim", json!({ "key": port, "force": true })).await;
    claude.ok("claim", json!({})).await.says("is yours: Lexer");
}
