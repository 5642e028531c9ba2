//! Several messages in one request, as revision 2025-03-26 allows.

use reqwest::Method;
use testkit::{Agent, Value, World, json};

fn call(id: u32, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

async fn send(client: &Agent, batch: &Value) -> (u16, Value) {
    let response = client.request(Method::POST).json(batch).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap_or_default())
}

fn oldest(client: Agent) -> Agent {
    client.without_header("mcp-protocol-version")
}

#[tokio::test]
async fn a_batch_is_done_in_order_and_once_and_a_bad_message_stops_no_other() {
    let world = World::new().await;
    let claude = oldest(world.agent("claude"));
    let note = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch = json!([
        call(1, "add", json!({"title": "Dark theme"})),
        note,
        7,
        call(2, "nothing", json!({})),
        call(3, "add", json!({"title": "Light theme"})),
        call(4, "list", json!({"find": "light"})),
    ]);
    for _ in 0..2 {
        let (status, answers) = send(&claude.with_header("idempotency-key", "once"), &batch).await;
        let outcome = |answer: &Value| {
            json!([answer["id"], answer["result"]["isError"], answer["error"]["code"]])
        };
        let outcomes: Value = answers.as_array().unwrap().iter().map(outcome).collect();
        let expected = json!([
            [1, false, null],
            [null, null, -32600],
            [2, null, -32602],
            [3, false, null],
            [4, false, null]
        ]);
        assert_eq!((status, outcomes), (200, expected), "{answers}");
        assert!(answers[4].to_string().contains("Light theme"), "{answers}");
    }
    assert_eq!(claude.ok("list", json!({"find": "theme"})).await.keys().len(), 2);
    assert_eq!(send(&claude, &json!([note])).await.0, 202);
}

#[tokio::test]
async fn a_batch_that_can_not_be_taken_is_refused_whole() {
    let world = World::new().await;
    let (claude, add) =
        (oldest(world.agent("claude")), call(1, "add", json!({"title": "Dark theme"})));
    let news = call(2, "news", json!({}));
    for (client, batch, status, words) in [
        (claude.with_header("mcp-protocol-version", "2025-06-18"), json!([add]), 400, "no batches"),
        (claude.clone(), json!([]), 400, "from 1 to 50"),
        (claude.clone(), json!(vec![&add; 51]), 400, "from 1 to 50"),
        (claude.clone(), json!([add, {"method": "initialize"}]), 400, "by itself"),
        (claude.clone(), json!([add, news, news]), 400, "news once"),
        (claude.with_header("mcp-session-id", "gone"), json!([add]), 404, "has ended"),
        (oldest(world.outsider("codex")).at("/p/acme/ledger/mcp"), json!([add]), 404, "no project"),
    ] {
        let (got, answer) = send(&client, &batch).await;
        assert!(got == status && answer.to_string().contains(words), "{got} {answer}");
    }
    claude.ok("list", json!({})).await.says("Nothing here yet");
}
