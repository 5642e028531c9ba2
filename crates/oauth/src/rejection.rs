//! OAuth's error response.

use accounts::{Error, Fault, Refusal};
use axum::{
    Json,
    http::{
        StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use grants::{Code, Denial, Failure};

pub struct Rejection {
    status: StatusCode,
    body: Denial,
    retry_after: Option<u64>,
}

impl Rejection {
    pub fn new(status: StatusCode, error: &'static str, description: impl Into<String>) -> Self {
        let body = Denial { error, error_description: description.into() };
        Self { status, body, retry_after: None }
    }

    fn for_now(status: StatusCode, description: impl Into<String>, seconds: u64) -> Self {
        Self {
            retry_after: Some(seconds),
            ..Self::new(status, "temporarily_unavailable", description)
        }
    }
}

impl From<Denial> for Rejection {
    fn from(body: Denial) -> Self {
        let is_unknown = body.error == Code::InvalidClient.as_str();
        let status = if is_unknown { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_REQUEST };
        Self { status, body, retry_after: None }
    }
}

/// Always 5xx: a client takes a 4xx to mean that its tokens are dead, and throws them away.
impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        if fault.is_unavailable() {
            tracing::warn!(%fault, "an OAuth request was turned away");
            let description = "The server is busy or restarting. Try again in a moment.";
            return Self::for_now(StatusCode::SERVICE_UNAVAILABLE, description, 1);
        }
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "server_error", accounts::apologise(&fault))
    }
}

impl From<Failure> for Rejection {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Denied(denial) => denial.into(),
            Failure::Other(Error::Fault(fault)) => fault.into(),
            Failure::Other(Error::Refused(refusal @ Refusal::Throttled { retry_after })) => {
                Self::for_now(
                    StatusCode::TOO_MANY_REQUESTS,
                    refusal.to_string(),
                    retry_after.as_secs(),
                )
            }
            Failure::Other(Error::Refused(refusal)) => {
                Code::InvalidRequest.because(refusal.to_string()).into()
            }
        }
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let retry_after = self.retry_after.map(|seconds| [(RETRY_AFTER, seconds.to_string())]);
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(WWW_AUTHENTICATE, "Basic realm=\"Crewlist\"")]);
        (self.status, retry_after, challenge, Json(self.body)).into_response()
    }
}
