//! What the program and the server say to each other, under `/api/v1/projects/{org}/{project}`.
//!
//! Programs in the field are older than the server, so fields are only ever added, with defaults.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Ci, GitState, PullRequest, Seen};

pub const MAX_REPORTS: usize = 100;
pub const MAX_PATHS: usize = 200;
pub const MAX_CHECKS: usize = 20;
/// In characters, for any one text: a command, a path, a branch's name.
pub const MAX_TEXT: usize = 300;

/// The body of `POST reports`, sent under the session's `Crewlist-Session`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
pub struct Report {
    /// A second report with this id replaces the first: a retry, or the end of a background run.
    pub id: String,
    /// When it happened, by the server's clock as the program knows it.
    pub at: DateTime<Utc>,
    pub seen: Seen,
}

/// What the sender can put in front of the agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Want {
    #[default]
    Nothing,
    News,
    Brief,
}

/// Where a session works.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The folder's own name, without its path.
    pub checkout: String,
    /// Tells two folders of the same name apart.
    pub checkout_id: String,
    /// The same for all worktrees of one clone.
    pub clone_id: String,
    /// `None` on a detached head, or without git.
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Some of the session's changes are not committed.
    pub uncommitted: bool,
    /// The default branch of a repository with no remote: the work has nowhere further to go.
    pub settled: bool,
}

/// The answer to a [`Batch`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub now: DateTime<Utc>,
    /// The brief or the news, worded for the agent.
    #[serde(default)]
    pub text: Option<String>,
}

/// The answer to `GET status`, for the status line. Asking does not keep a claim alive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
pub struct Branches {
    pub tasks: Vec<Followed>,
}

/// A ticked task whose work is not yet known to be on the default branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// Whether `text` is one line within [`MAX_TEXT`], as every text on the wire must be.
pub fn fits(text: &str) -> bool {
    text.chars().count() <= MAX_TEXT && !text.contains(breaks_line)
}

pub(crate) fn breaks_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}')
}

fn text(what: &str, text: &str) -> Result<(), String> {
    fits(text).then_some(()).ok_or_else(|| {
        format!("A {what} must be one line of at most {MAX_TEXT} characters. Shorten it.")
    })
}

fn count(what: &str, count: usize, most: usize) -> Result<(), String> {
    (count <= most).then_some(()).ok_or_else(|| format!("Send at most {most} {what} at a time."))
}

/// Whether `text` is a commit's full id, and so safe to give to git as an argument.
pub fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn commit(id: Option<&str>) -> Result<(), String> {
    id.is_none_or(is_commit).then_some(()).ok_or_else(|| "Give a commit by its full id.".to_owned())
}

impl Batch {
    /// Says which limit the batch passes, if any.
    pub fn validate(&self) -> Result<(), String> {
        count("reports", self.reports.len(), MAX_REPORTS)?;
        text("parent", self.parent.as_deref().unwrap_or_default())?;
        if let Some(place) = &self.place {
            for name in [&place.checkout, &place.checkout_id, &place.clone_id] {
                text("checkout's name", name)?;
            }
            text("branch", place.branch.as_deref().unwrap_or_default())?;
            commit(place.head.as_deref())?;
        }
        self.reports.iter().try_for_each(Report::validate)
    }
}

impl Report {
    fn validate(&self) -> Result<(), String> {
        text("report's id", &self.id)?;
        match &self.seen {
            Seen::Run(run) if run.checks.is_empty() => Err("A run needs a check.".to_owned()),
            Seen::Run(run) => {
                count("checks", run.checks.len(), MAX_CHECKS)?;
                text("counting line", run.counting_line.as_deref().unwrap_or_default())?;
                run.checks.iter().try_for_each(|check| text("command", &check.command))
            }
            Seen::Edited { paths } | Seen::Changed { paths } => {
                count("paths", paths.len(), MAX_PATHS)?;
                paths.iter().try_for_each(|path| text("path", path))
            }
        }
    }
}

impl Branches {
    /// Says which limit the findings pass, if any.
    pub fn validate(&self) -> Result<(), String> {
        count("tasks", self.tasks.len(), MAX_REPORTS)?;
        for task in &self.tasks {
            text("branch", &task.branch)?;
            commit(task.work.as_deref())?;
            let Some(pull) = &task.pull_request else { continue };
            text("pull request's address", pull.url.as_deref().unwrap_or_default())?;
            if let Ci::Red { failing } = &pull.ci {
                count("failing names", failing.len(), MAX_CHECKS)?;
                failing.iter().try_for_each(|name| text("CI check's name", name))?;
            }
        }
        Ok(())
    }
}
