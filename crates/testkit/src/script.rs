//! A script with a token: REST, GraphQL and server-sent events.

use reqwest::{
    Client, Method, RequestBuilder, Response,
    header::{HeaderMap, HeaderName},
};
use serde_json::{Value, json};

use crate::{World, soon};

#[derive(Clone)]
pub struct Script {
    http: Client,
    node: String,
    headers: HeaderMap,
}

/// An HTTP response. A body that is not JSON is a JSON string here.
#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

/// An open stream of server-sent events.
pub struct Stream {
    response: Response,
    unread: Vec<u8>,
}

impl World {
    /// A script on the first node. With an empty token it sends none.
    pub fn script(&self, token: &str) -> Script {
        self.script_on(0, token)
    }

    pub fn script_on(&self, node: usize, token: &str) -> Script {
        let (http, node) = (self.http.clone(), self.nodes[node].url());
        let script = Script { http, node, headers: HeaderMap::new() };
        if token.is_empty() {
            script
        } else {
            script.with("authorization", &format!("Bearer {token}"))
        }
    }
}

impl Script {
    pub fn with(&self, header: &str, value: &str) -> Self {
        let mut script = self.clone();
        let header: HeaderName = header.parse().expect("a header's name");
        script.headers.insert(header, value.parse().expect("a header's value"));
        script
    }

    /// A path without a leading slash is under `/api/v1/projects/acme/ledger/`.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let under = if path.starts_with('/') { "" } else { "/api/v1/projects/acme/ledger/" };
        let method: Method = method.parse().expect("a method");
        self.http
            .request(method, format!("{}{under}{path}", self.node))
            .headers(self.headers.clone())
    }

    /// Sends no body for `null`.
    pub async fn send(&self, method: &str, path: &str, body: Value) -> Answer {
        let request = self.request(method, path);
        Answer::to(if body.is_null() { request } else { request.json(&body) }).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body).await
    }

    /// Adds a task, and gives its key.
    pub async fn add(&self, title: &str) -> String {
        let item = self.post("items", json!({ "title": title })).await.ok();
        item["key"].as_str().expect("a key").to_owned()
    }

    pub async fn graphql(&self, query: &str) -> Answer {
        self.post("/graphql", json!({ "query": query })).await
    }

    /// The data of an operation that must have no errors.
    pub async fn data(&self, query: &str) -> Value {
        let mut body = self.graphql(query).await.ok();
        assert!(body["errors"].is_null(), "{query}\n{body:#}");
        body["data"].take()
    }

    pub async fn follow(&self, path: &str) -> Stream {
        Stream::open(self.request("GET", path)).await
    }

    pub async fn subscribe(&self, query: &str) -> Stream {
        Stream::open(self.request("POST", "/graphql").json(&json!({ "query": query }))).await
    }
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.expect("a response");
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.expect("a body");
        Self { status, headers, body: serde_json::from_str(&text).unwrap_or(Value::String(text)) }
    }

    /// The body of a success.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {:#}", self.status, self.body);
        self.body
    }

    /// A problem's code, or the first GraphQL error's; empty if there is neither.
    pub fn code(&self) -> &str {
        let graphql = self.body["errors"][0]["extensions"]["code"].as_str();
        self.body["code"].as_str().or(graphql).unwrap_or_default()
    }

    pub fn outcome(&self) -> (u16, &str) {
        (self.status, self.code())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}

impl Stream {
    async fn open(request: RequestBuilder) -> Self {
        let response =
            request.header("accept", "text/event-stream").send().await.expect("a response");
        assert_eq!(response.status(), 200);
        Self { response, unread: Vec::new() }
    }

    /// The next event's JSON, or none when the server ends the stream.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(Ok(data)) = line.strip_prefix(b"data:").map(serde_json::from_slice) {
                    return Some(data);
                }
            }
            self.unread
                .extend(soon("an event", self.response.chunk()).await.expect("a whole stream")?);
        }
    }
}
