//! What the program and the server say to each other, under `/api/v1/projects/{org}/{project}`.
//!
//! Programs in the field are older than the server, so fields are only ever added, with defaults.

mod imported;
mod limits;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub use self::imported::{Imported, Skipped};
pub use self::limits::breaks_line;
pub use self::limits::{
    MAX_CHECKS, MAX_COMMITS, MAX_CONTENTS, MAX_PATHS, MAX_REPORTS, MAX_TEXT, fits, is_commit,
};
use crate::{Diff, GitState, PullRequest, Seen};

/// The oldest program that knows which code a check ran on, and where a task's own changes are.
pub const OLDEST_PROGRAM: [u32; 2] = [0, 2];

/// What stands for the branch of a checkout that is on none.
pub const NO_BRANCH: &str = "a detached head";

/// The body of `POST reports`, sent under the session's `Crewlist-Session`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ReportBatch))]
#[serde(default)]
pub struct Batch {
    /// The `Crewlist-Session` of a subagent's parent.
    pub parent: Option<String>,
    pub place: Option<Workplace>,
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
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Place))]
#[serde(default)]
pub struct Workplace {
    /// The folder's own name, without its path.
    pub checkout: String,
    /// Tells two folders of the same name apart.
    pub checkout_id: String,
    /// The same for all worktrees of one clone.
    pub clone_id: String,
    /// Missing on a detached head, or without git.
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Some of the checkout's changes are not committed.
    pub uncommitted: bool,
    /// It is on the default branch, so a task that changed no file has nothing to follow.
    pub settled: bool,
    /// The same in every clone.
    pub repository: String,
    /// Digests of the code as it is now, to compare with what checks ran on.
    pub contents: Vec<String>,
    /// Names the program's own record of the files at the session's latest tick.
    pub snapshot: Option<String>,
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

/// The body of `POST wakes`, by which the program of an idle session waits for news for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Wait {
    /// The `through` of the last nudge that reached the agent.
    pub after: i64,
    /// A person has typed a prompt since the last wait.
    pub prompted: bool,
    /// The program has fetched news from this time on, and has not shown it.
    pub unshown_since: Option<DateTime<Utc>>,
    /// Who else may wake it, also through their agents: e-mail addresses, or `everyone`.
    pub trusts: Vec<String>,
}

/// Among those whom a [`Wait`] trusts, stands for all who may write to the project.
pub const EVERYONE: &str = "everyone";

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

/// A ticked task, and where its work is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = FollowedTask))]
pub struct Followed {
    /// Names the tick, so that a finding about it can't touch a later one of the same task.
    pub tick: i64,
    /// Where the session was at the tick.
    pub place: Workplace,
    /// The branch's name now.
    pub branch: String,
    pub state: GitState,
    /// With the state `lost`: it had been merged.
    #[serde(default)]
    pub reverted: bool,
    /// A commit known to hold all of the work.
    #[serde(default)]
    pub work: Option<String>,
    /// The default branch's commit that showed the work merged or reverted. A clone that lacks it
    /// is behind, and has nothing to add.
    #[serde(default)]
    pub proof: Option<String>,
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
    #[serde(default)]
    pub diff: Option<Diff>,
    #[serde(default)]
    pub changes: Changes,
    /// The task turned out to have changed nothing.
    #[serde(default)]
    pub empty: bool,
}

/// The ids of reports of changed files, oldest first. The computer that sent one has its lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TaskChanges))]
#[serde(default)]
pub struct Changes {
    /// Of those who had the task before. They count as far as the ticked files still have them.
    pub inherited: Vec<String>,
    pub own: Vec<String>,
    /// From before the claim, for a task that changed nothing after it.
    pub presumed: Vec<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Followed {
    pub fn new(tick: i64, place: Workplace, branch: String, changes: Changes) -> Self {
        Self {
            tick,
            place,
            branch,
            state: GitState::OnBranch,
            reverted: false,
            work: None,
            proof: None,
            pull_request: None,
            diff: None,
            changes,
            empty: false,
        }
    }

    pub fn words(&self) -> String {
        self.state.words(&self.branch, self.reverted)
    }
}
