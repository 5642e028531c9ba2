//! Why the forge gave no answer to work with. Each is worded for the board.

use std::time::Duration;

use accounts::Refusal;
use outbound::{Reply, StatusCode};
use store::Fault;

use super::{number, until_reset};

/// GitHub's advice for a limit that does not say how long it lasts.
const USUAL_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(
        "The forge can't be reached. {0} Check that it runs, and whether its address starts with http or https."
    )]
    Unreachable(#[from] outbound::Failure),
    #[error(
        "The forge turns the connection away ({0}). Its token or App is revoked, or lacks a right."
    )]
    Denied(StatusCode),
    #[error(
        "Issue #{0} can't be closed: the token or App may not write issues. Give it that right, or stop closing issues."
    )]
    MayNotClose(u32),
    #[error("The App is suspended, or no longer installed. Restore it on GitHub, or connect anew.")]
    Uninstalled,
    #[error(
        "The forge does not show the repository. It is deleted, or the connection has lost access to it."
    )]
    Gone,
    #[error("The forge's rate limit is used up. Try again in {} min.", .0.as_secs().div_ceil(60))]
    Limited(Duration),
    #[error("The forge answered {0}.")]
    Broken(StatusCode),
    #[error("The answer is not one of GitHub's or Gitea's. Check the forge's address.")]
    Unreadable,
    #[error("The App is not installed yet. Finish setting it up first.")]
    NotSetUp,
    #[error("Something went wrong in Crewlist, and has been logged.")]
    Fault(#[from] Fault),
}

impl Failure {
    pub fn unless_ok(reply: Reply) -> Result<Reply, Self> {
        let is_used_up = number(&reply, "x-ratelimit-remaining") == Some(0);
        let asked = number(&reply, "retry-after")
            .map(|seconds| Duration::from_secs(seconds.clamp(1, 3600)));
        let wait = asked.or(until_reset(&reply).filter(|_| is_used_up));
        Err(match (reply.status.as_u16(), wait) {
            _ if reply.status.is_success() => return Ok(reply),
            (429, _) | (403, Some(_)) => Self::Limited(wait.unwrap_or(USUAL_WAIT)),
            (401 | 403, _) => Self::Denied(reply.status),
            // What was renamed or transferred has moved.
            (301 | 307 | 404 | 410, _) => Self::Gone,
            _ => Self::Broken(reply.status),
        })
    }

    pub fn unless_gone<T>(found: Result<T, Self>) -> Result<Option<T>, Self> {
        match found {
            Err(Self::Gone) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Whether the next request would fare no better.
    pub fn is_general(&self) -> bool {
        match self {
            Self::Denied(status) => *status == StatusCode::UNAUTHORIZED,
            Self::Broken(status) => *status > StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unreadable | Self::MayNotClose(_) | Self::Fault(_) => false,
            _ => true,
        }
    }
}

impl From<Failure> for accounts::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Fault(fault) => fault.into(),
            failure => Refusal::Invalid(failure.to_string()).into(),
        }
    }
}
