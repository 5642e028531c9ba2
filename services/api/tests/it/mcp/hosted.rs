//! The hosted Claude and ChatGPT, whose transport ids mean nothing. Each test is a way in which
//! other servers have failed them.

use testkit::{World, json};

use super::{anonymous, connect, delete, handed_id};

#[tokio::test]
async fn a_claim_survives_a_new_initialize_before_every_call() {
    let world = World::new().await;
    let claude = async || connect(&anonymous(&world), "Anthropic/ClaudeAI").await;
    let key = claude().await.add("Dark theme").await;
    let session = handed_id(&claude().await.ok("claim", json!({"key": key})).await);
    let again = claude().await.ok("claim", json!({"key": key, "session": session})).await;
    again.says("was already yours");
    claude().await.ok("tick", json!({"key": key})).await.says("is done");
}

#[tokio::test]
async fn an_id_that_two_chats_share_makes_them_no_session() {
    let world = World::new().await;
    let chats = connect(&anonymous(&world), "claude-ai").await;
    let key = chats.add("Dark theme").await;
    chats.ok("claim", json!({"key": key})).await;
    chats.refused("claim", json!({"key": key})).await.says("is claimed by claude");
}

#[tokio::test]
async fn calls_work_with_the_id_left_out_or_unknown() {
    let world = World::new().await;
    let unechoed = anonymous(&world).with_header("user-agent", "Claude-User");
    let key = unechoed.add("Dark theme").await;
    connect(&unechoed, "Anthropic/ClaudeAI").await.ok("claim", json!({"key": key})).await;
    unechoed.with_header("mcp-session-id", "long-gone").ok("tick", json!({"key": key})).await;
}

#[tokio::test]
async fn claims_survive_a_delete_and_the_id_still_works() {
    let world = World::new().await;
    let chat = anonymous(&world).with_meta(json!({"openai/session": "one"}));
    let chat = connect(&chat, "openai-mcp").await;
    let key = chat.add("Dark theme").await;
    chat.ok("claim", json!({"key": key})).await;
    assert_eq!(delete(&chat).await, 200);
    world.agent("codex").refused("claim", json!({"key": key})).await.says("claimed by chatgpt");
    chat.ok("claim", json!({"key": key})).await.says("was already yours");
}
