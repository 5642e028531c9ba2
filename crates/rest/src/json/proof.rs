//! What the program saw of a ticked task.

use evidence::{GitState, Line, Outcome, Verdict};
use serde::Serialize;
use utoipa::ToSchema;

use super::all;

/// Where a ticked task's work is.
#[derive(Serialize, ToSchema)]
pub struct Git {
    branch: String,
    /// `on_branch`, `pushed`, `merged`, or `lost` when the branch was deleted unmerged.
    #[schema(value_type = String)]
    state: GitState,
    #[schema(example = "done on feat/dark, pushed")]
    summary: String,
}

impl From<&lists::Branch> for Git {
    fn from(branch: &lists::Branch) -> Self {
        Self { branch: branch.name.clone(), state: branch.state, summary: branch.words() }
    }
}

/// What happened between a task's claim and its tick, as reported by the agent's own computer.
#[derive(Serialize, ToSchema)]
pub struct Evidence {
    /// `check_failed`, `no_test_run_seen` or `checks_passed`.
    #[schema(value_type = String)]
    verdict: Verdict,
    #[schema(example = "Checks passed")]
    summary: String,
    /// It came in with an import, and nobody here saw it.
    imported: bool,
    checks: Vec<Check>,
    files: Vec<String>,
    /// Those of `files` that changed after the last passing check.
    changed_after_pass: Vec<String>,
    pull_request: Option<PullRequest>,
}

impl Evidence {
    pub fn new(seen: &evidence::Evidence, imported: bool) -> Self {
        let mark = if imported { " (imported)" } else { "" };
        let pull_request = seen.pull_request.as_ref().map(|pull| PullRequest {
            number: pull.number,
            url: pull.link().map(str::to_owned),
            summary: pull.words(),
        });
        Self {
            verdict: seen.verdict(),
            summary: format!("{}{mark}", seen.verdict().title()),
            imported,
            checks: all(&seen.lines),
            files: all(&seen.files),
            changed_after_pass: all(&seen.changed_after_pass),
            pull_request,
        }
    }
}

/// The runs of one command.
#[derive(Serialize, ToSchema)]
struct Check {
    command: String,
    /// Of the latest run: `passed`, `failed`, or `ran` when its end is not known.
    #[schema(value_type = String)]
    outcome: Outcome,
    #[schema(example = "passed after 1 failed run")]
    summary: String,
    /// The runner's own summary.
    #[schema(example = "8 passed")]
    counting_line: Option<String>,
    runs: u32,
    failures: u32,
    /// It failed, and no check of its kind has passed since.
    failure_stands: bool,
}

impl From<&Line> for Check {
    fn from(line: &Line) -> Self {
        Self {
            command: line.command.clone(),
            outcome: line.outcome,
            summary: line.words(),
            counting_line: line.counting_line.clone(),
            runs: line.runs,
            failures: line.failures,
            failure_stands: line.failure_stands(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct PullRequest {
    number: u32,
    url: Option<String>,
    #[schema(example = "draft, CI red: test")]
    summary: String,
}
