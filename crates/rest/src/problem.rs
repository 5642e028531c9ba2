//! Errors, as RFC 9457 problems.

use accounts::{Caller, Fault, RateLimited, Scope, bearer::NEEDS_WRITE};
use axum::{
    Json,
    http::{
        HeaderName, StatusCode,
        header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use lists::Refusal;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Why a request was not done. Nothing was changed.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: `code` tells problems apart.
    #[serde(rename = "type")]
    kind: String,
    title: String,
    status: u16,
    /// A stable word for programs, such as `held` or `stale_version`.
    code: String,
    /// The cause and the next step, for people.
    detail: String,
    #[serde(skip)]
    header: Option<Box<(HeaderName, String)>>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        Self {
            kind: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            code: code.into(),
            detail: detail.into(),
            header: None,
        }
    }

    pub fn with(self, header: HeaderName, value: String) -> Self {
        Self { header: Some(Box::new((header, value))), ..self }
    }

    /// For a refused write: tells an OAuth client when the scope is what it lacks (RFC 6750).
    pub fn of_write_by(self, caller: &Caller) -> Self {
        let lacks_scope =
            self.status == StatusCode::FORBIDDEN.as_u16() && caller.scope == Scope::Read;
        if lacks_scope { self.with(WWW_AUTHENTICATE, NEEDS_WRITE.into()) } else { self }
    }

    /// A request that can't be read.
    pub fn malformed(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "malformed", detail)
    }

    /// A value that can't be used.
    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", detail)
    }

    /// Something that the address names, and that is not there.
    pub fn missing(refusal: &Refusal) -> Self {
        Self::new(StatusCode::NOT_FOUND, refusal.code(), tools::explain(refusal))
    }
}

impl From<&Refusal> for Problem {
    fn from(refusal: &Refusal) -> Self {
        let status = match refusal {
            Refusal::Invalid(_)
            | Refusal::BadInput(_)
            | Refusal::TooLarge(_)
            | Refusal::UnknownKey { .. }
            | Refusal::UnknownList { .. }
            | Refusal::UnknownSection { .. }
            | Refusal::UnknownView { .. }
            | Refusal::UnknownOption { .. }
            | Refusal::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            Refusal::Stale { .. } => StatusCode::PRECONDITION_FAILED,
            Refusal::ReadOnly(_) => StatusCode::FORBIDDEN,
            _ => StatusCode::CONFLICT,
        };
        let mut detail = tools::explain(refusal);
        if let Refusal::UnheardNotes { notes, .. } = refusal {
            detail = format!("{detail}\n{}", tools::notes_in_full(notes));
        }
        Self::new(status, refusal.code(), detail)
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::from(&refusal)
    }
}

impl From<accounts::Refusal> for Problem {
    fn from(refusal: accounts::Refusal) -> Self {
        use accounts::Refusal::{Forbidden, Held, Invalid, NoOrg, NotFound, Revoked, WhichOrg};
        let status = match refusal {
            Invalid(_) | WhichOrg(_) => StatusCode::UNPROCESSABLE_ENTITY,
            NotFound { .. } => StatusCode::NOT_FOUND,
            Forbidden(_) | Held(_) | NoOrg | Revoked => StatusCode::FORBIDDEN,
            _ => StatusCode::CONFLICT,
        };
        Self::new(status, refusal.code(), refusal.to_string())
    }
}

impl From<accounts::Error> for Problem {
    fn from(error: accounts::Error) -> Self {
        match error {
            accounts::Error::Refused(refusal) => refusal.into(),
            accounts::Error::Fault(fault) => fault.into(),
        }
    }
}

impl From<RateLimited> for Problem {
    fn from(limited: RateLimited) -> Self {
        let problem = Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", limited.to_string());
        problem.with(RETRY_AFTER, limited.retry_after.to_string())
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        if fault.is_project_gone() {
            let detail = "This project was deleted just now. GET /projects lists your others.";
            return Self::new(StatusCode::NOT_FOUND, "not_found", detail);
        }
        if fault.is_unavailable() {
            tracing::warn!(%fault, "a request was turned away");
            let detail = "The server is busy, or its database is away. Try again in a moment.";
            let problem = Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail);
            return problem.with(RETRY_AFTER, "1".into());
        }
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", accounts::apologise(&fault))
    }
}

impl IntoResponse for Problem {
    fn into_response(mut self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let media = [(CONTENT_TYPE, "application/problem+json")];
        let header = self.header.take().map(|header| [*header]);
        (status, media, header, Json(self)).into_response()
    }
}
