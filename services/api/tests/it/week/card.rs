//! What the card in a chat may see and do, and the prompts. `tests/clients/card.test.js` runs the card itself.

use testkit::{World, json};

use super::roaming;
use crate::handover::has;

#[tokio::test]
async fn the_card_uses_up_no_news_and_its_tap_is_never_a_persons() {
    let world = World::new().await;
    let claude = roaming(&world, "claude");
    let question = json!({ "project": "ledger", "kind": "question", "title": "Which?", "options": ["Left", "Right"] });
    let key = claude.ok("add", question).await.key();
    world.agent("codex").add("Something new").await;
    let drawn = claude.ok("list", json!({ "card": "" })).await;
    let shown = drawn.answer().split("data-shown=\"").nth(1).unwrap().split('"').next().unwrap();
    let tap =
        |option| json!({ "project": "acme/ledger", "key": key, "answer": option, "card": shown });

    for token in [&world.cast.noor.token, &world.cast.kim.token] {
        let stranger = claude.with_token(token);
        stranger.refused("answer", tap("1")).await.says("no such project");
        stranger.call("list", json!({ "card": "" })).await.omits("Which?");
        stranger
            .refused("list", json!({ "project": "acme/ledger", "card": "" }))
            .await
            .omits("Which?");
    }
    let reader = claude.with_token(&world.cast.dana.read_token);
    reader.ok("list", json!({ "card": "" })).await.omits("<button");
    reader.refused("answer", tap("1")).await.says("read-only");
    claude
        .refused("tick", json!({ "project": "ledger", "key": key, "card": shown }))
        .await
        .says("Leave it out");

    claude.ok("answer", tap("2")).await;
    claude.refused("answer", tap("1")).await.says("This tap changed nothing");
    let news = claude.ok("news", json!({})).await;
    news.says("Something new")
        .says("Dana's card in claude (not proved human) answered")
        .says(": Right")
        .omits("(human)");
}

#[tokio::test]
async fn only_a_host_of_apps_is_told_of_resources_and_all_get_the_prompts() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let offered = async |name: &str, capabilities| {
        let hello = json!({ "protocolVersion": "2025-11-25", "clientInfo": { "name": name, "version": "1" }, "capabilities": capabilities });
        let all = claude.rpc("initialize", hello).await.unwrap()["capabilities"].take();
        assert!(all["prompts"].is_object());
        all["resources"].is_object()
    };
    assert!(!offered("claude-code", json!({})).await);
    assert!(offered("claude-ai", json!({})).await);
    assert!(offered("goose", json!({ "extensions": { "io.modelcontextprotocol/ui": {} } })).await);

    let prompts = claude.rpc("prompts/list", json!({})).await.unwrap();
    assert_eq!(
        Vec::from_iter(prompts["prompts"].as_array().unwrap().iter().map(|it| &it["name"])),
        ["plan", "needs_me", "week"]
    );
    let week = claude
        .rpc("prompts/get", json!({ "name": "week", "arguments": { "since": "14d" } }))
        .await
        .unwrap();
    has(week["messages"][0]["content"]["text"].as_str().unwrap(), "since: \"14d\"");
    assert!(claude.rpc("prompts/get", json!({ "name": "other" })).await.is_err());
    assert!(claude.rpc("resources/read", json!({ "uri": "ui://crewlist/other" })).await.is_err());
}
