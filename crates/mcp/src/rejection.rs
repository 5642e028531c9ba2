//! A request that is turned away before any tool answers it: an HTTP status, and a JSON-RPC error.

use std::fmt::Display;

use accounts::{RateLimited, bearer::challenge};
use axum::{
    Json,
    http::{HeaderName, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use rmcp::model::ErrorCode;
use serde_json::{Value, json};
use work::Fault;

#[derive(Clone, Debug)]
pub struct Rejection(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    status: StatusCode,
    code: ErrorCode,
    message: String,
    id: Value,
    header: Option<(HeaderName, HeaderValue)>,
}

impl Rejection {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let code = match status.is_server_error() {
            true => ErrorCode::INTERNAL_ERROR,
            false => ErrorCode::INVALID_REQUEST,
        };
        Self(Box::new(Parts {
            status,
            code,
            message: message.into(),
            id: Value::Null,
            header: None,
        }))
    }

    pub fn with_code(mut self, code: ErrorCode) -> Self {
        self.0.code = code;
        self
    }

    pub fn with_header(mut self, name: HeaderName, value: &str) -> Self {
        self.0.header = value.parse().ok().map(|value| (name, value));
        self
    }

    /// Names the request, so that a client can hand the message to whoever made it.
    pub fn answering(mut self, id: &Value) -> Self {
        self.0.id = id.clone();
        self
    }

    /// The JSON-RPC error.
    pub fn error(&self) -> Value {
        let Parts { code, message, id, .. } = &*self.0;
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
    }

    pub fn unauthenticated(public_url: &str, path: &str, had_token: bool) -> Self {
        let message = if had_token {
            "This token is unknown, expired or revoked. Sign in again, or make a new token."
        } else {
            "Sign in through your MCP client, or send Authorization: Bearer TOKEN."
        };
        Self::new(StatusCode::UNAUTHORIZED, message)
            .with_header(header::WWW_AUTHENTICATE, &challenge(public_url, path, had_token))
    }
}

impl From<RateLimited> for Rejection {
    fn from(limited: RateLimited) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, limited.to_string())
            .with_header(header::RETRY_AFTER, &limited.retry_after.to_string())
    }
}

pub const PROJECT_GONE: &str =
    "This project was deleted just now. To see your others, call projects on /mcp.";

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        if fault.is_project_gone() {
            return Self::new(StatusCode::NOT_FOUND, PROJECT_GONE);
        }
        if !fault.is_unavailable() {
            return Self::new(StatusCode::INTERNAL_SERVER_ERROR, report(&fault));
        }
        tracing::warn!(%fault, "the database is unavailable");
        let message = "Crewlist can't reach its database just now. Try again in a few seconds; \
            if this was a change, look with list whether it was made.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message).with_header(header::RETRY_AFTER, "1")
    }
}

/// Logs a fault under a fresh id, and gives the words for the caller, which hold only that id.
pub fn report(fault: &dyn Display) -> String {
    let id = format!("{:016x}", rand::random::<u64>());
    tracing::error!(fault.id = id, %fault, "an MCP call failed");
    format!(
        "Crewlist failed on this call through no fault of yours. Try once more; if it fails \
         again, ask the human to give the server's operator this id: {id}."
    )
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let error = self.error();
        (self.0.status, self.0.header.map(|header| [header]), Json(error)).into_response()
    }
}
