//! What was said never queues behind routine news.

use testkit::{World, json};

use super::{add, browser, submit};

#[tokio::test]
async fn a_word_after_an_overturn_of_thousands_is_heard_on_the_next_call() {
    for (count, in_words) in [(40, "40"), (5_000, "5,000")] {
        let world = World::new().await;
        let (claude, dana) = (world.agent("claude"), browser(&world).await);
        let question = add(&claude, json!({ "title": "Which?", "kind": "question" })).await;
        claude.ok("assume", json!({ "key": question, "option": "This" })).await;
        let task = |n| json!({ "title": format!("Task {n} {}", "long ".repeat(20)), "needs": question, "done": true });
        claude.ok("import", json!({ "items": Vec::from_iter((0..count).map(task)) })).await;
        let mine = claude.add("Mine").await;
        let bystander = world.agent("codex").at("/mcp");
        bystander.ok("claim", json!({ "key": mine, "project": "ledger" })).await;

        let board = crate::handover::Board::of(&world).await;
        board.confirm(&format!("/items/{question}/answer"), &[("answer", "That")]).await;
        claude.ok("edit", json!({ "key": mine, "title": "Yours" })).await;
        claude.ok("message", json!({ "to": "all", "text": "STOP" })).await;
        submit(&dana, &format!("/items/{mine}/notes"), &[("body", "Wait for me")]).await.ok();

        bystander.ok("lists", json!({ "project": "web" })).await.says("1 message and");
        let heard = bystander.ok("list", json!({ "project": "ledger" })).await;
        heard.says("answered").says("STOP").says("Wait for me").says("title now \"Yours\"");
        heard.says(&format!("Dana (human) reopened {in_words} items: ")).omits("More news");
        bystander.ok("news", json!({})).await.says("No news");
    }
}

#[tokio::test]
async fn thousands_of_an_agents_changes_are_counted_whole() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    codex.ok("list", json!({})).await;
    let subtasks = Vec::from_iter((1..3_500).map(|n| format!("Step {n}")));
    claude.ok("add", json!({ "title": "Parent", "subtasks": subtasks })).await;
    claude.ok("message", json!({ "to": "codex", "text": "STOP" })).await;
    codex.ok("news", json!({})).await.says("added 3500").says("STOP").omits("More news");
}
