//! Why a request was not done, in words for a person.

use accounts::Fault;
use axum::{
    http::{StatusCode, header::RETRY_AFTER},
    response::{IntoResponse, Response},
};

use super::{Reply, reply::Problem, wording};

#[derive(Debug)]
pub struct PageError(Box<Inner>);

#[derive(Debug)]
struct Inner {
    status: StatusCode,
    problem: Problem,
    /// Where a browser is sent instead of being told.
    go: Option<String>,
    retry_after: Option<u64>,
}

impl PageError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        let problem = Problem { message: message.into(), ..Problem::default() };
        Self(Box::new(Inner { status, problem, go: None, retry_after: None }))
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    /// What does not exist, and in the same words what belongs to somebody else.
    pub fn not_found() -> Self {
        let message = "There is no such page, or it is not shared with you. \
                       Check the address, or ask for an invitation.";
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// The same for every address, so that it tells nothing of the person's other orgs.
    pub(super) fn not_found_when_confined() -> Self {
        let message = "There is no such page, or it is not shared with you. Your single sign-on opens only its \
                       own organisation. For another, sign out and sign in another way.";
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(super) fn going(mut self, go: Option<String>) -> Self {
        self.0.go = go;
        self
    }

    /// Somebody else changed the text that the person was editing.
    pub fn collision(theirs: &str) -> Self {
        let message = "This was changed while you typed. Press Enter to keep yours, \
                       or Esc to keep theirs:";
        Self::collision_saying(message, theirs)
    }

    /// For a field in which Enter does not send the form.
    pub fn collision_saying(message: &str, theirs: &str) -> Self {
        let mut error = Self::new(StatusCode::CONFLICT, message);
        error.0.problem.theirs = Some(theirs.to_owned());
        error
    }

    /// The item is no longer what the person was shown, but `now`.
    pub(super) fn overtaken(message: String, theirs: Option<String>, now: lists::Shown) -> Self {
        let mut error = Self::new(StatusCode::CONFLICT, message);
        (error.0.problem.theirs, error.0.problem.shown) = (theirs, Some(now.to_string()));
        error
    }

    pub(super) fn signed_out(go: Option<String>) -> Self {
        let message = "You are signed out. Sign in again in another tab, then send this again.";
        let mut error = Self::new(StatusCode::UNAUTHORIZED, message);
        error.0.go = go;
        error
    }

    /// Names the field that the message belongs beside, unless one is named already.
    pub fn at(mut self, field: &str) -> Self {
        self.0.problem.field.get_or_insert_with(|| field.to_owned());
        self
    }

    pub fn status(&self) -> StatusCode {
        self.0.status
    }

    pub fn message(&self) -> &str {
        &self.0.problem.message
    }

    pub fn field(&self) -> Option<&str> {
        self.0.problem.field.as_deref()
    }

    pub fn retry_after(&self) -> Option<u64> {
        self.0.retry_after
    }

    fn for_now(mut self, seconds: u64) -> Self {
        self.0.retry_after = Some(seconds);
        self
    }
}

/// [`PageError::at`] for a result.
pub trait AtField<T> {
    fn at(self, field: &str) -> Result<T, PageError>;
}

impl<T, E: Into<PageError>> AtField<T> for Result<T, E> {
    fn at(self, field: &str) -> Result<T, PageError> {
        self.map_err(|error| error.into().at(field))
    }
}

impl From<Fault> for PageError {
    fn from(fault: Fault) -> Self {
        if fault.is_project_gone() {
            return Self::not_found();
        }
        if fault.is_unavailable() {
            tracing::warn!(%fault, "a request was turned away");
            let message = "The server is busy or restarting. Try again in a moment.";
            return Self::new(StatusCode::SERVICE_UNAVAILABLE, message).for_now(1);
        }
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, accounts::apologise(&fault))
    }
}

impl From<accounts::RateLimited> for PageError {
    fn from(limited: accounts::RateLimited) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, wording::too_fast(&limited))
            .for_now(limited.retry_after)
    }
}

impl From<lists::Refusal> for PageError {
    fn from(refusal: lists::Refusal) -> Self {
        use lists::Refusal::{ReadOnly, Stale, UnknownKey, UnknownList, UnknownView};
        let status = match refusal {
            ReadOnly(_) => StatusCode::FORBIDDEN,
            UnknownKey { .. } | UnknownList { .. } | UnknownView { .. } => StatusCode::NOT_FOUND,
            Stale { .. } => StatusCode::CONFLICT,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let mut error = Self::new(status, wording::for_people(&refusal));
        if let lists::Refusal::Unconfirmed(effects) = &refusal {
            error.0.problem.choices = super::confirmation::choices(effects);
        }
        error
    }
}

impl From<accounts::Refusal> for PageError {
    fn from(refusal: accounts::Refusal) -> Self {
        use accounts::Refusal::{
            Confined, DeadLink, Forbidden, Held, NoOrg, NotFound, Revoked, Stale, StaleAtProvider,
            Throttled, WrongFactor, WrongPassword,
        };
        let of = |status| Self::new(status, wording::about_accounts(&refusal));
        match &refusal {
            NotFound { .. } => of(StatusCode::NOT_FOUND),
            Forbidden(_) | NoOrg | Revoked | Confined | Held(_) => of(StatusCode::FORBIDDEN),
            Stale | StaleAtProvider => {
                let mut error = of(StatusCode::FORBIDDEN);
                error.0.problem.is_stale = true;
                error
            }
            WrongFactor(_) => of(StatusCode::UNPROCESSABLE_ENTITY).at("factor"),
            DeadLink => of(StatusCode::GONE),
            WrongPassword => of(StatusCode::UNAUTHORIZED),
            Throttled { retry_after } => {
                of(StatusCode::TOO_MANY_REQUESTS).for_now(retry_after.as_secs().max(1))
            }
            _ => of(StatusCode::UNPROCESSABLE_ENTITY),
        }
    }
}

impl From<accounts::Error> for PageError {
    fn from(error: accounts::Error) -> Self {
        match error {
            accounts::Error::Refused(refusal) => refusal.into(),
            accounts::Error::Fault(fault) => fault.into(),
        }
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let Inner { status, problem, go, retry_after } = *self.0;
        let mut reply = Reply::done();
        (reply.go, reply.problem) = (go, Some(problem));
        let retry_after = retry_after.map(|seconds| [(RETRY_AFTER, seconds.to_string())]);
        (status, retry_after, reply).into_response()
    }
}
