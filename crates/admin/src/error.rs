//! Errors, each with a stable `extensions.code`.

use accounts::{Fault, RateLimited};
use async_graphql::{ErrorExtensions, ServerError};
use axum::{
    Json,
    http::{
        StatusCode,
        header::{ALLOW, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use serde_json::json;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A field that is null when it fails, which leaves the rest of the answer standing.
pub(crate) type Fallible<T> = Result<Option<T>>;

/// It has no `Display`, or async-graphql's own conversion would drop the code.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    code: String,
    message: String,
    /// For when it turns a whole request away.
    status: StatusCode,
    retry_after: Option<u64>,
}

impl Error {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_uppercase(), message: message.into(), status, retry_after: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "BAD_REQUEST", message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        accounts::Refusal::invalid(message).into()
    }

    pub fn not_found(what: &'static str, asked: &str) -> Self {
        accounts::Refusal::not_found(what, asked).into()
    }

    pub fn unauthenticated() -> Self {
        let message =
            "Sign in, or send a working token with the admin scope as Authorization: Bearer.";
        Self::new(StatusCode::UNAUTHORIZED, "UNAUTHENTICATED", message)
    }
}

impl From<accounts::Refusal> for Error {
    fn from(refusal: accounts::Refusal) -> Self {
        Self::new(StatusCode::FORBIDDEN, refusal.code(), refusal.to_string())
    }
}

impl From<lists::Refusal> for Error {
    fn from(refusal: lists::Refusal) -> Self {
        Self::new(StatusCode::FORBIDDEN, refusal.code(), tools::explain(&refusal))
    }
}

impl From<accounts::Error> for Error {
    fn from(error: accounts::Error) -> Self {
        match error {
            accounts::Error::Refused(refusal) => refusal.into(),
            accounts::Error::Fault(fault) => fault.into(),
        }
    }
}

impl From<RateLimited> for Error {
    fn from(limited: RateLimited) -> Self {
        let error = Self::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", limited.to_string());
        Self { retry_after: Some(limited.retry_after), ..error }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        if fault.is_project_gone() {
            let message =
                "This project was deleted just now. Query the organisation for its others.";
            return Self::new(StatusCode::NOT_FOUND, "NOT_FOUND", message);
        }
        if fault.is_unavailable() {
            tracing::warn!(%fault, "a GraphQL request was turned away");
            let message = "The server is busy, or its database is away. Try again in a moment.";
            let error = Self::new(StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE", message);
            return Self { retry_after: Some(1), ..error };
        }
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", accounts::apologise(&fault))
    }
}

impl From<Error> for async_graphql::Error {
    fn from(error: Error) -> Self {
        Self::new(error.message).extend_with(|_, extensions| extensions.set("code", error.code))
    }
}

impl From<Error> for async_graphql::Response {
    fn from(error: Error) -> Self {
        let async_graphql::Error { message, extensions, .. } = error.into();
        Self::from_errors(vec![ServerError { extensions, ..ServerError::new(message, None) }])
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let header = match self.status {
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, "Bearer realm=\"Crewlist\"".into()))
            }
            StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, "POST".into())),
            _ => self.retry_after.map(|seconds| (RETRY_AFTER, seconds.to_string())),
        };
        let error = json!({ "message": self.message, "extensions": { "code": self.code } });
        (self.status, header.map(|header| [header]), Json(json!({ "errors": [error] })))
            .into_response()
    }
}
