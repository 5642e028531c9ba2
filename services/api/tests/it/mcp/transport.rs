//! What a client meets before any tool: the challenge, origins, revisions, ids and limits.

use reqwest::{Method, Response, StatusCode};
use testkit::{Agent, Value, World, eventually, json, soon};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{anonymous, connect, delete, post};

/// A request in the revision that has no handshake.
async fn post_newest(client: &Agent, name: &str, method: &str, mut params: Value) -> Response {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": name, "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let client = client.with_header("mcp-protocol-version", "2026-07-28");
    post(&client.with_header("mcp-method", method), method, params).await
}

async fn error_of(response: Response) -> (u16, i64, String) {
    let status = response.status().as_u16();
    let error = response.json::<Value>().await.unwrap()["error"].take();
    (status, error["code"].as_i64().unwrap(), error["message"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn a_stranger_is_pointed_to_oauth_whatever_the_method() {
    let world = World::new().await;
    let stranger = anonymous(&world).without_header("authorization");
    let metadata = world.url("/.well-known/oauth-protected-resource");
    for path in ["/mcp", "/p/acme/ledger/mcp", "/p/no/such/mcp"] {
        for method in [Method::GET, Method::POST, Method::DELETE] {
            let request =
                stranger.at(path).request(method).header("x-forwarded-host", "other.test");
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), 401);
            let challenge = format!("Bearer resource_metadata=\"{metadata}{path}\"");
            assert_eq!(response.headers()["www-authenticate"], challenge);
        }
    }
    let stale = post(&stranger.with_token("crw_nothing"), "ping", json!({})).await;
    assert!(stale.headers()["www-authenticate"].to_str().unwrap().contains("invalid_token"));
}

#[tokio::test]
async fn another_tenants_address_answers_like_a_missing_one() {
    let world = World::new().await;
    let noor = world.outsider("claude");
    let hidden =
        error_of(post(&noor.at("/p/acme/ledger/mcp"), "tools/list", json!({})).await).await;
    let missing =
        error_of(post(&noor.at("/p/acme/nothing/mcp"), "tools/list", json!({})).await).await;
    assert_eq!((hidden.0, &hidden), (404, &missing));
}

#[tokio::test]
async fn only_our_own_hosts_and_origins_pass() {
    let world = World::with().flags(["--public-url=https://lists.example.com"]).start().await;
    for (name, value, status) in [
        ("host", "lists.example.com", 200),
        ("host", "LISTS.example.com:443", 200),
        ("host", "lists.example.com.rebound.test", 403),
        ("origin", "https://lists.example.com", 200),
        ("origin", "https://claude.ai", 200),
        ("origin", "https://chatgpt.com", 200),
        ("origin", "http://lists.example.com", 403),
        ("origin", "https://claude.ai.other.test", 403),
        ("origin", "http://localhost:6274", 403),
        ("origin", "null", 403),
    ] {
        let client = world.agent("claude").with_header(name, value);
        let response = post(&client, "tools/call", json!({"name": "list"})).await;
        assert_eq!(response.status(), status, "{name}: {value}");
    }
}

#[tokio::test]
async fn a_browser_may_ask_first_and_read_the_challenge() {
    let world = World::new().await;
    let page = anonymous(&world).without_header("authorization");
    let page = page.with_header("origin", "https://claude.ai");
    let preflight = (page.request(Method::OPTIONS).header("access-control-request-method", "POST"))
        .header("access-control-request-headers", "authorization,mcp-session-id");
    let preflight = preflight.send().await.unwrap();
    assert_eq!(preflight.status(), 200);
    assert_eq!(preflight.headers()["access-control-allow-origin"], "https://claude.ai");
    assert_eq!(preflight.headers()["access-control-allow-headers"], "authorization,mcp-session-id");

    let refused = post(&page, "ping", json!({})).await;
    let exposed = refused.headers()["access-control-expose-headers"].to_str().unwrap();
    assert_eq!(refused.status(), 401);
    assert!(exposed.contains("www-authenticate") && exposed.contains("mcp-session-id"));
}

#[tokio::test]
async fn each_revision_is_served_and_only_the_older_ones_get_an_id() {
    let world = World::new().await;
    let client = anonymous(&world).without_header("mcp-protocol-version");
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let info = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": info});
        let response = post(&client, "initialize", params).await;
        assert!(response.headers().contains_key("mcp-session-id"));
        assert_eq!(response.json::<Value>().await.unwrap()["result"]["protocolVersion"], revision);
    }
    assert_eq!(client.request(Method::GET).send().await.unwrap().status(), 405);

    let client = client.with_header("mcp-session-id", "never-read");
    let response = post_newest(&client, "test", "tools/list", json!({})).await;
    assert!(!response.headers().contains_key("mcp-session-id"));
    let body = response.bytes().await.unwrap();
    assert!(body.len() < 12_000, "{} bytes", body.len());
    let listed: Value = serde_json::from_slice(&body).unwrap();
    let mut tools = listed["result"]["tools"].clone();
    assert!(tools.to_string().len() < 9_000, "{} bytes", tools.to_string().len());
    tools
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| _ = it.as_object_mut().unwrap().remove("_meta"));
    assert_eq!(tools, json!(tools::definitions(tools::Address::Project)));

    let mismatched = client.with_header("mcp-name", "tick");
    let response = post_newest(&mismatched, "test", "tools/call", json!({"name": "list"})).await;
    let (status, code, _) = error_of(response).await;
    assert_eq!((status, code), (400, -32020));
}

#[tokio::test]
async fn claude_code_is_steered_to_a_revision_with_an_id() {
    let discover =
        async |client: Agent, name| post_newest(&client, name, "server/discover", json!({})).await;
    let world = World::new().await;
    let steered = discover(anonymous(&world), "claude-code").await;
    assert_eq!(steered.status(), 400);
    let error = steered.json::<Value>().await.unwrap()["error"].take();
    assert_eq!(error["code"], -32022);
    assert_eq!(error["data"]["supported"], json!(["2025-03-26", "2025-06-18", "2025-11-25"]));
    assert_eq!(discover(anonymous(&world), "other").await.status(), 200);
    assert_eq!(discover(world.agent("claude"), "claude-code").await.status(), 200);

    let unsteered = World::with().flags(["--steer-claude-code=off"]).start().await;
    assert_eq!(discover(anonymous(&unsteered), "claude-code").await.status(), 200);
}

#[tokio::test]
async fn an_id_holds_on_every_node_and_over_a_restart_until_it_is_deleted() {
    let mut world = World::with().nodes(2).start().await;
    let client = connect(&anonymous(&world), "claude-code").await;
    let key = client.add("Dark theme").await;
    client.ok("claim", json!({"key": key})).await;
    world.restart(0).await;
    client.ok("claim", json!({"key": key})).await.says("was already yours");

    let borrowed = client.with_token(&world.cast.sam.token);
    assert_eq!(post(&borrowed, "ping", json!({})).await.status(), 404);
    assert_eq!(delete(&borrowed).await, 404);

    assert_eq!(delete(&client.on(&world.nodes[1].url())).await, 200);
    assert_eq!(post(&client, "ping", json!({})).await.status(), 404);
    world.agent("codex").ok("claim", json!({"key": key})).await.says("is yours");
    assert_eq!(delete(&anonymous(&world)).await, 400);
}

#[tokio::test]
async fn plain_curl_works() {
    let world = World::new().await;
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list","arguments":null}}"#;
    let request = world.http.post(world.url("/p/acme/ledger/mcp/")).body(call);
    let request = request.header("content-type", "application/x-www-form-urlencoded");
    let response = request.bearer_auth(&world.cast.dana.token).send().await.unwrap();
    let result = response.json::<Value>().await.unwrap()["result"].take();
    assert!(result["content"][0]["text"].as_str().unwrap().starts_with("Crewlist · acme/ledger"));
    assert!(result.get("structuredContent").is_none());
}

#[tokio::test]
async fn a_broken_message_is_told_what_is_wrong() {
    let world = World::new().await;
    let client = world.agent("claude");
    for (body, code, words) in
        [("{\"jsonrpc\":", -32700, "not JSON"), ("7", -32600, "is an object")]
    {
        let error = error_of(client.request(Method::POST).body(body).send().await.unwrap()).await;
        assert!((error.0, error.1) == (400, code) && error.2.contains(words), "{error:?}");
    }
    for (params, words) in [
        (json!({"name": "projects"}), "Use one of: add, answer"),
        (json!({"name": "list", "arguments": [1]}), "are an object"),
    ] {
        let error = error_of(post(&client, "tools/call", params).await).await;
        assert!(error.1 == -32602 && error.2.contains(words), "{error:?}");
    }
    let unknown = client.with_header("mcp-protocol-version", "2020-01-01");
    let error = error_of(post(&unknown, "tools/list", json!({})).await).await;
    assert!(error.0 == 400 && error.2.contains("MCP-Protocol-Version: 2020-01-01"), "{error:?}");
}

#[tokio::test]
async fn only_an_import_may_pass_a_megabyte() {
    let world = World::new().await;
    let client = world.agent("claude");
    let padding = " ".repeat(1 << 20);
    for (tool, arguments, limit) in [
        ("add", json!({"title": "Dark theme", "body": padding}), "at most 1 MB"),
        ("import", json!({"items": vec![0; 1_000_001]}), "a million values"),
    ] {
        let call = json!({"name": tool, "arguments": arguments});
        let (status, _, message) = error_of(post(&client, "tools/call", call).await).await;
        assert!(status == 413 && message.contains(limit), "{status}: {message}");
    }
    // The declared length is enough, so nothing of the body is sent.
    let mut stream = TcpStream::connect(world.url("").trim_start_matches("http://")).await.unwrap();
    let head = format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\
         Connection: close\r\nContent-Length: {}\r\n\r\n",
        world.cast.dana.token,
        (20 << 20) + 1
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut refusal = String::new();
    soon("the refusal", stream.read_to_string(&mut refusal)).await.unwrap();
    assert!(refusal.starts_with("HTTP/1.1 413") && refusal.contains("20 MB"), "{refusal}");

    let text = format!("- [ ] Dark theme\n{padding}");
    client.ok("import", json!({"text": text, "format": "markdown"})).await.says("Added 1 item");
}

#[tokio::test]
async fn a_wait_that_hangs_up_uses_up_no_news() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    claude.ok("list", json!({})).await;
    let waiters = async |count| world.bus().watched().len() == count;
    tokio::select! {
        reply = claude.call("news", json!({"wait": 45})) => panic!("answered at once: {reply}"),
        () = eventually("the wait to begin", async || waiters(1).await) => {}
    }
    eventually("the wait to end", async || waiters(0).await).await;
    codex.add("Dark theme").await;
    claude.ok("news", json!({})).await.says("Dark theme");
}

#[tokio::test]
async fn a_wait_that_is_cancelled_ends_and_uses_up_nothing() {
    cancel_on_last_node(World::new().await).await;
    let mut world = World::with().nodes(2).redis().start().await;
    let both = async || world.redis().ask("PUBSUB NUMSUB crewlist:0:cancel").await.contains(":2\r");
    eventually("both nodes to listen", both).await;
    cancel_on_last_node(world).await;
}

async fn cancel_on_last_node(world: World) {
    let claude = connect(&anonymous(&world), "claude-code").await;
    let waiters = async |count| world.bus().watched().len() == count;
    let wait = post(&claude, "tools/call", json!({"name": "news", "arguments": {"wait": 45}}));
    let cancel = async {
        eventually("the wait to begin", async || waiters(1).await).await;
        let method = "notifications/cancelled";
        let message = json!({"jsonrpc": "2.0", "method": method, "params": {"requestId": 7}});
        let far = claude.on(&world.nodes.last().unwrap().url());
        far.request(Method::POST).json(&message).send().await.unwrap().status()
    };
    let (cancelled, status) = tokio::join!(wait, cancel);
    assert_eq!(status, 202);
    assert_eq!(error_of(cancelled).await.2, "The call was cancelled.");
    eventually("the wait to end", async || waiters(0).await).await;
    claude.ok("list", json!({})).await.says("Crewlist rules");
}

#[tokio::test]
async fn without_postgres_a_call_is_told_to_try_again() {
    let world = World::with().proxy().start().await;
    let client = world.agent("claude");
    world.proxy().cut();
    let response = post(&client, "tools/call", json!({"name": "list"})).await;
    assert_eq!(response.status(), StatusCode::SERVICE_UNAVAILABLE);
    assert!(response.headers().contains_key("retry-after"));
    assert!(error_of(response).await.2.starts_with("Crewlist can't reach its database"));
}

#[tokio::test]
async fn a_fault_is_told_by_an_id_alone_and_changes_nothing() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let sabotage = "ALTER TABLE notes ADD CONSTRAINT out_of_order CHECK (false)";
    sqlx::query(sabotage).execute(&mut world.database.connect().await).await.unwrap();

    let reply = claude.call("add", json!({"title": "Dark theme", "body": "A note"})).await;
    let (_, id) = reply.answer().split_once("this id: ").expect("an id");
    let id = id.trim_end_matches('.');
    assert!(reply.is_error && id.len() == 16 && u64::from_str_radix(id, 16).is_ok(), "{reply}");
    reply.omits("out_of_order");
    claude.ok("list", json!({})).await.says("Nothing here yet");
}
