//! The ways in which a call finds its session, and is known as a repeat.

use testkit::{Agent, World, json};

use super::{anonymous, connect, delete, handed_id};

/// Whether two clients are one session: only then is the second's claim the first's.
async fn is_one_session(first: (&Agent, &str), second: (&Agent, &str)) -> bool {
    let key = first.0.add("A task").await;
    first.0.ok("claim", json!({"key": key, "session": first.1})).await;
    let again = second.0.call("claim", json!({"key": key, "session": second.1})).await;
    !again.says(if again.is_error { "is claimed by" } else { "was already yours" }).is_error
}

#[tokio::test]
async fn each_way_outranks_the_next() {
    let world = World::new().await;
    let bare = anonymous(&world);
    let handed = handed_id(&bare.ok("list", json!({})).await);
    let transport = connect(&bare, "test").await;
    let conversation = transport.with_meta(json!({"threadId": "one"}));
    let header = conversation.with_header("crewlist-session", "one");

    let only_header = bare.with_header("crewlist-session", "one");
    assert!(is_one_session((&header, &handed), (&only_header, "")).await);
    assert!(!is_one_session((&header, &handed), (&conversation, &handed)).await);
    let only_conversation = bare.with_meta(json!({"threadId": "one"}));
    assert!(is_one_session((&conversation, &handed), (&only_conversation, "")).await);
    assert!(!is_one_session((&conversation, &handed), (&transport, &handed)).await);
    assert!(is_one_session((&transport, &handed), (&bare, &handed)).await);
    assert!(!is_one_session((&transport, &handed), (&transport, "")).await);
    assert!(is_one_session((&transport, ""), (&transport, "")).await);
    assert!(!is_one_session((&transport, ""), (&connect(&bare, "test").await, "")).await);
}

#[tokio::test]
async fn chats_on_one_connection_are_told_apart_by_their_conversation_key() {
    let world = World::new().await;
    let window = connect(&anonymous(&world), "Visual Studio Code").await;
    for key in ["threadId", "openai/session", "vscode.conversationId"] {
        let [one, other] = ["one", "other"].map(|chat| window.with_meta(json!({key: chat})));
        assert!(is_one_session((&one, ""), (&one, "")).await, "{key}");
        assert!(!is_one_session((&one, ""), (&other, "")).await, "{key}");
    }
}

#[tokio::test]
async fn a_key_is_never_authority() {
    let world = World::new().await;
    let (bare, sam) = (anonymous(&world), &world.cast.sam.token);
    let handed = handed_id(&bare.ok("list", json!({})).await);
    assert!(!is_one_session((&bare, &handed), (&bare.with_token(sam), &handed)).await);
    for dana in [world.agent("claude"), bare.with_meta(json!({"threadId": "one"}))] {
        assert!(!is_one_session((&dana, ""), (&dana.with_token(sam), "")).await);
    }

    // Everyone can read a session's public id, so it must not work as the argument.
    let claude = world.agent("claude");
    let key = claude.add("Dark theme").await;
    claude.ok("claim", json!({"key": key})).await;
    let held = bare.refused("claim", json!({"key": key})).await;
    let public_id = &held.answer().split_once("(session ").unwrap().1[..8];
    bare.refused("tick", json!({"key": key, "session": public_id})).await.says("is claimed by");
}

#[tokio::test]
async fn an_agent_is_named_after_its_client() {
    let world = World::new().await;
    let (bare, reader) = (anonymous(&world), world.agent("reader"));
    reader.ok("list", json!({})).await;
    for (client, agent) in [
        ("claude-code", "claude"),
        ("Anthropic/ClaudeAI", "claude"),
        ("codex-mcp-client", "codex"),
        ("cursor-vscode", "cursor"),
        ("openai-mcp", "chatgpt"),
        ("Visual Studio Code", "vscode"),
        ("Dana (human)\n", "dana-human"),
    ] {
        connect(&bare, client).await.add("A task").await;
        reader.ok("news", json!({})).await.says(&format!("\n- {agent} (session "));
    }
    connect(&bare.with_header("crewlist-agent", "nightly"), "codex").await.add("A task").await;
    reader.ok("news", json!({})).await.says("\n- nightly (session ");
}

#[tokio::test]
async fn a_delete_lets_go_of_what_was_claimed_through_it() {
    let world = World::new().await;
    let other = world.agent("claude");
    let thread = anonymous(&world).with_meta(json!({"threadId": "one"}));
    for client in [world.agent("script"), connect(&thread, "codex-mcp-client").await] {
        let key = client.add("Dark theme").await;
        client.ok("claim", json!({"key": key})).await;
        assert_eq!(delete(&client).await, 200);
        other.ok("claim", json!({"key": key})).await.says("is yours");
    }
    let resumed = connect(&thread, "codex-mcp-client").await;
    resumed.ok("news", json!({})).await.says("Your claim on").omits("Crewlist rules");
}

#[tokio::test]
async fn a_clients_call_id_makes_a_retry_safe() {
    let world = World::new().await;
    for name in ["claudecode/toolUseId", "callId"] {
        let client = world.agent("claude").with_meta(json!({name: "call-1"}));
        let first = client.ok("add", json!({"title": name, "section": "Now"})).await;
        assert_eq!(client.ok("add", json!({"section": "Now", "title": name})).await, first);
        assert_ne!(client.add("Other arguments").await, first.key());
    }
}

#[tokio::test]
async fn an_idempotency_key_is_for_one_call_at_one_address() {
    let world = World::new().await;
    let client = world.agent("claude").with_header("idempotency-key", "one");
    let first = client.ok("add", json!({"title": "Dark theme"})).await;
    assert_eq!(client.ok("add", json!({"title": "Dark theme"})).await, first);
    client.refused("add", json!({"title": "Light theme"})).await.says("Idempotency-Key");
    let elsewhere = client.at("/p/acme/web/mcp");
    elsewhere.refused("add", json!({"title": "Dark theme"})).await.says("Idempotency-Key");
}
