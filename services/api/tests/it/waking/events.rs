//! MCP Events by polling, and their refusals. `tests/waking` has a public client, with webhooks.

use std::time::Duration;

use testkit::{Script, Value, World, json};

use super::Sleeper;
use crate::{handover::Board, notices::settled};

const LEDGER: &str = "/p/acme/ledger/mcp";

async fn rpc(script: &Script, address: &str, method: &str, mut params: Value) -> Value {
    params["name"] = params.get("name").cloned().unwrap_or("news.for_you".into());
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    script.post(address, request).await.body
}

fn keys(polled: &Value) -> Vec<&str> {
    let events = polled["events"].as_array().unwrap().iter();
    events.map(|event| event["data"]["key"].as_str().unwrap_or("-")).collect()
}

#[tokio::test]
async fn a_poll_pages_through_what_people_did_for_this_credential_alone() {
    let world = World::new().await;
    let chat = Sleeper::of(&world, &world.cast.dana, "chatgpt").await;
    let bot = Sleeper::of(&world, &world.cast.sam, "bot").await;
    let (dana, sam) = (Board::of(&world).await, Board::as_member(&world, &world.cast.sam).await);
    let poll =
        async |params| rpc(&chat.program, LEDGER, "events/poll", params).await["result"].take();
    let start = poll(json!({ "cursor": null })).await["cursor"].take();
    let asked = [chat.ask("question").await, chat.ask("question").await, bot.ask("question").await];
    for key in &asked {
        dana.post(&format!("/items/{key}/answer"), &[("answer", "Secret words")]).await;
    }
    Sleeper::of(&world, &world.cast.dana, "claude").await.tell("chatgpt", "No event").await;
    sam.post("/messages", &[("to", "chatgpt"), ("text", "Secret words")]).await;
    settled(&world).await;

    let first = poll(json!({ "cursor": start, "maxEvents": 1 })).await;
    let second = poll(json!({ "cursor": first["cursor"] })).await;
    assert_eq!((keys(&first), &first["hasMore"]), (vec![&*asked[0]], &json!(true)));
    assert_eq!((keys(&second), &second["hasMore"]), (vec![&*asked[1]], &json!(false)));
    assert!(keys(&poll(json!({ "cursor": second["cursor"] })).await).is_empty());
    let one = poll(json!({ "cursor": start, "arguments": { "key": asked[1] } })).await;
    assert_eq!(keys(&one), [&asked[1]]);
    let all = poll(json!({ "cursor": start, "arguments": { "from": "anyone" } })).await;
    assert_eq!(keys(&all), [&asked[0], &asked[1], "-"]);
    assert!(!all.to_string().contains("Secret words"));

    world.advance(Duration::from_secs(120)).await;
    let recent = poll(json!({ "cursor": start, "maxAgeMs": 60_000 })).await;
    assert_eq!((keys(&recent).len(), &recent["truncated"]), (0, &json!(true)));
}

#[tokio::test]
async fn each_method_is_denied_to_outsiders_and_bad_input_says_what_to_mend() {
    let world = World::new().await;
    let secret = format!("whsec_{}", "A".repeat(32));
    let delivery =
        |url: &str, secret: &str| json!({ "mode": "webhook", "url": url, "secret": secret });
    let unused = format!("http://127.0.0.1:{}/events", testkit::free_port());
    let named = json!({ "arguments": { "project": "acme/ledger" }, "delivery": delivery(&unused, &secret) });
    for method in ["events/poll", "events/subscribe", "events/unsubscribe"] {
        for (token, words) in [
            ("", "Sign in"),
            (&world.cast.noor.token, "no project"),
            (&world.cast.kim.token, "no project"),
        ] {
            for address in [LEDGER, "/mcp"] {
                let answer = rpc(&world.script(token), address, method, named.clone()).await;
                assert!(answer["error"]["message"].as_str().unwrap().contains(words), "{answer}");
            }
        }
    }

    let dana = world.script(&world.cast.dana.token);
    for (address, method, params, code, words) in [
        ("/mcp", "events/poll", json!({}), -32602, "Give project"),
        (LEDGER, "events/poll", json!({ "name": "other" }), -32023, "news.for_you"),
        (LEDGER, "events/poll", json!({ "cursor": "-1" }), -32602, "no cursor of ours"),
        (LEDGER, "events/poll", json!({ "arguments": { "key": "x" } }), -32602, "arguments.key"),
        (LEDGER, "events/stream", json!({}), -32601, "events/poll"),
        ("/mcp", "events/subscribe", named.clone(), -32602, "private address"),
        (
            LEDGER,
            "events/subscribe",
            json!({ "delivery": delivery(&unused, "whsec_AAAA") }),
            -32602,
            "24 to 64",
        ),
        ("/mcp", "events/unsubscribe", named.clone(), -32023, "no such subscription"),
    ] {
        let error = rpc(&dana, address, method, params).await["error"].take();
        assert!(
            error["code"] == code && error["message"].as_str().unwrap().contains(words),
            "{error}"
        );
    }
}
