//! The MCP door: its transport, how a call finds its session, and how it finds its project.

mod batches;
mod hosted;
mod projects;
mod sessions;
mod shared;
mod transport;

use reqwest::{Method, Response, StatusCode};
use testkit::{Agent, Reply, Value, World, json};

/// A client on Dana's token that says nothing of its session or its name.
fn anonymous(world: &World) -> Agent {
    world.agent("").without_header("crewlist-session").without_header("crewlist-agent")
}

async fn post(client: &Agent, method: &str, params: Value) -> Response {
    let message = json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params});
    client.request(Method::POST).json(&message).send().await.unwrap()
}

async fn delete(client: &Agent) -> StatusCode {
    client.request(Method::DELETE).send().await.unwrap().status()
}

/// Sends `initialize` under a client's name, and keeps the transport id that comes back.
async fn connect(client: &Agent, name: &str) -> Agent {
    let info = json!({"name": name, "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info});
    let response = post(client, "initialize", params).await;
    client.with_header("mcp-session-id", response.headers()["mcp-session-id"].to_str().unwrap())
}

/// The id that a reply tells its reader to pass as `session`.
#[track_caller]
fn handed_id(reply: &Reply) -> String {
    let (_, rest) = reply.answer().split_once("Pass session: \"").expect("a session id");
    rest[..8].to_owned()
}
