//! What the program and the server say to each other, under `/api/v1/projects/{org}/{project}`.
//!
//! Programs in the field are older than the server, so fields are only ever added, with defaults.

mod imported;
mod limits;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub use self::imported::{Imported, Skipped};
pub(crate) use self::limits::breaks_line;
pub use self::limits::{MAX_CHECKS, MAX_PATHS, MAX_REPORTS, MAX_TEXT, fits, is_commit};
use crate::{GitState, PullRequest, Seen};

/// The body of `POST reports`, sent under the session's `Crewlist-Session`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ReportBatch))]
#[serde(default)]
pub struct Batch {
    /// The `Crewlist-Session` of a subagent's parent.
    pub parent: Option<String>,
    pub place: Option<Place>,
    /// The agent's hooks run, so that no check in the reports means that none was seen.
    pub watching: bool,
    pub reports: Vec<Report>,
    pub want: Want,
    /// The session is over, and its claims are to be let go or handed to its parent.
    pub ended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    /// A second report with this id replaces the first: a retry, or the end of a background run.
    pub id: String,
    /// When it happened, by the server's clock as the program knows it.
    pub at: DateTime<Utc>,
    pub seen: Seen,
}

/// What the sender can put in front of the agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Want {
    #[default]
    Nothing,
    News,
    Brief,
}

/// Where a session works.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Place {
    /// The folder's own name, without its path.
    pub checkout: String,
    /// Tells two folders of the same name apart.
    pub checkout_id: String,
    /// The same for all worktrees of one clone.
    pub clone_id: String,
    /// Missing on a detached head, or without git.
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Some of the session's changes are not committed.
    pub uncommitted: bool,
    /// The default branch of a repository with no remote: the work has nowhere further to go.
    pub settled: bool,
}

/// The answer to `POST reports`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    pub now: DateTime<Utc>,
    /// The brief or the news, worded for the agent.
    #[serde(default)]
    pub text: Option<String>,
}

/// The answer to `GET status`, for the status line. Asking does not keep a claim alive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = StatusLine))]
#[serde(default)]
pub struct Status {
    /// The key and title of each item that the session holds.
    pub holds: Vec<(String, String)>,
    /// Open questions and requests.
    pub needs_you: u32,
    pub to_review: u32,
}

/// The answer to `GET branches` and the body of `POST branches`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Branches {
    pub tasks: Vec<Followed>,
}

/// A ticked task whose work is not yet known to be on the default branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = FollowedTask))]
pub struct Followed {
    /// Names the tick, so that a finding about it can't touch a later one of the same task.
    pub tick: i64,
    /// Where the session was at the tick.
    pub place: Place,
    /// The branch's name now.
    pub branch: String,
    pub state: GitState,
    /// The newest commit known to hold the work.
    #[serde(default)]
    pub work: Option<String>,
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
}
