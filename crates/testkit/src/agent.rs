//! A small MCP client that sends each call as one plain request.

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use reqwest::{
    Client, RequestBuilder, StatusCode, Url,
    header::{HeaderMap, HeaderName, RETRY_AFTER},
    redirect::Policy,
};
use serde_json::{Value, json};

use crate::Reply;

/// An HTTP client that follows no redirect and uses no proxy. It has no TLS roots, which spares
/// each test the loading of them.
pub fn http() -> Client {
    let client = Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]);
    client.timeout(Duration::from_secs(90)).build().expect("an HTTP client")
}

/// One session of one agent. A clone is the same session, and so is what the `with_`, `on` and
/// `at` methods give.
#[derive(Clone)]
pub struct Agent {
    http: Client,
    url: Url,
    headers: HeaderMap,
    meta: Value,
}

/// A call that got no reply from a tool.
#[derive(Debug)]
pub enum Failure {
    Connection(reqwest::Error),
    Http { status: StatusCode, retry_after: Option<u64>, body: String },
}

impl Agent {
    /// A new session at an MCP address, under an agent's name such as `claude`.
    pub fn new(http: &Client, url: &str, token: &str, name: &str) -> Self {
        static SESSIONS: AtomicU64 = AtomicU64::new(1);
        let url = url.parse().expect("an MCP address");
        Self { http: http.clone(), url, headers: HeaderMap::new(), meta: json!({}) }
            .with_header("accept", "application/json, text/event-stream")
            .with_header("mcp-protocol-version", "2025-11-25")
            .with_header("crewlist-session", &format!("test-{}", SESSIONS.fetch_add(1, Relaxed)))
            .with_header("crewlist-agent", name)
            .with_token(token)
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut agent = self.clone();
        let name: HeaderName = name.parse().expect("a header's name");
        agent.headers.insert(name, value.parse().expect("a header's value"));
        agent
    }

    pub fn without_header(&self, name: &str) -> Self {
        let mut agent = self.clone();
        agent.headers.remove(name);
        agent
    }

    /// Sends this as the `_meta` of its tool calls.
    pub fn with_meta(&self, meta: Value) -> Self {
        Self { meta, ..self.clone() }
    }

    /// The same path on another node, given by its address.
    pub fn on(&self, node: &str) -> Self {
        let url = format!("{node}{}", self.url.path()).parse().expect("a node's address");
        Self { url, ..self.clone() }
    }

    /// Another path on the same node: `/mcp`, or `/p/acme/web/mcp`.
    pub fn at(&self, path: &str) -> Self {
        Self { url: self.url.join(path).expect("a path"), ..self.clone() }
    }

    /// A request to the agent's address with its headers, for tests of the transport.
    pub fn request(&self, method: reqwest::Method) -> RequestBuilder {
        self.http.request(method, self.url.clone()).headers(self.headers.clone())
    }

    /// The result of any JSON-RPC method.
    pub async fn rpc(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let request = self.request(reqwest::Method::POST).json(&message);
        let response = request.send().await.map_err(Failure::Connection)?;
        let status = response.status();
        let retry_after =
            response.headers().get(RETRY_AFTER).and_then(|after| after.to_str().ok()?.parse().ok());
        let body = response.text().await.map_err(Failure::Connection)?;
        match serde_json::from_str::<Value>(&body) {
            Ok(mut reply) if status.is_success() && reply["result"].is_object() => {
                Ok(reply["result"].take())
            }
            _ => Err(Failure::Http { status, retry_after, body }),
        }
    }

    pub async fn try_call(&self, tool: &str, arguments: Value) -> Result<Reply, Failure> {
        let result = self
            .rpc("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": self.meta }))
            .await?;
        Ok(Reply::from_result(&result).unwrap_or_else(|| panic!("not text blocks: {result}")))
    }

    /// The tool's answer or refusal.
    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.try_call(tool, arguments).await.unwrap_or_else(|failure| panic!("{tool}: {failure}"))
    }

    /// A call that must not be refused.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments).await;
        assert!(!reply.is_error, "{tool} was refused:\n{reply}");
        reply
    }

    /// A call that must be refused.
    pub async fn refused(&self, tool: &str, arguments: Value) -> Reply {
        let reply = self.call(tool, arguments).await;
        assert!(reply.is_error, "{tool} was not refused:\n{reply}");
        assert!(reply.text.starts_with("Refused:"), "{tool} failed without a refusal:\n{reply}");
        reply
    }

    /// Adds a task, and gives its bare key.
    pub async fn add(&self, title: &str) -> String {
        self.ok("add", json!({ "title": title })).await.key()
    }
}

impl Failure {
    pub fn status(&self) -> Option<StatusCode> {
        match self {
            Self::Connection(_) => None,
            Self::Http { status, .. } => Some(*status),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connection(error) => write!(f, "{error:?}"),
            Self::Http { status, body, .. } => write!(f, "{status}: {body}"),
        }
    }
}
