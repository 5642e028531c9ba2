//! What the program saw of a ticked task.

use evidence::{GitState, Line, Outcome, Verdict};
use serde::Serialize;
use utoipa::ToSchema;

use super::all;

/// Where a ticked task's work is.
#[derive(Serialize, ToSchema)]
pub struct Git {
    branch: String,
    /// `on_branch`, `pushed`, `merged`, or `lost` when the work was deleted unmerged or reverted.
    #[schema(value_type = String)]
    state: GitState,
    #[schema(example = "done on feat/dark, pushed")]
    summary: String,
    /// Of lost work: it had been merged.
    reverted: bool,
    /// Null until the program has worked it out.
    diff: Option<Diff>,
}

impl Git {
    pub fn new(branch: &lists::Branch, diff: Option<&evidence::Diff>) -> Self {
        let diff = diff.map(|diff| Diff {
            commits: diff.commits.clone(),
            added: diff.added,
            removed: diff.removed,
            url: diff.link().map(str::to_owned),
            summary: diff.words(),
        });
        let lists::Branch { name, state, reverted } = branch.clone();
        Self { branch: name, state, summary: branch.words(), reverted, diff }
    }
}

/// A task's own changes.
#[derive(Serialize, ToSchema)]
struct Diff {
    /// The commits that made them, oldest first.
    commits: Vec<String>,
    /// Lines.
    added: u32,
    removed: u32,
    /// Their page on the remote.
    url: Option<String>,
    #[schema(example = "+12 −3 in 2 commits")]
    summary: String,
}

/// What was seen of the work on a task, as reported by the agent's own computer.
#[derive(Serialize, ToSchema)]
pub struct Evidence {
    /// `check_failed`, `changed_since`, `no_test_run_seen`, `nothing_reported` or `checks_passed`.
    #[schema(value_type = String)]
    verdict: Verdict,
    #[schema(example = "Checks passed")]
    summary: String,
    /// Why the checks did not pass, where none of them shows it.
    doubt: Option<String>,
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
            doubt: seen.doubt(),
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
    /// Where it ran, unless that is the repository's root.
    folder: Option<String>,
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
    /// It failed, and no pass has covered it since.
    failure_stands: bool,
}

impl From<&Line> for Check {
    fn from(line: &Line) -> Self {
        Self {
            command: line.command.clone(),
            folder: line.folder.clone(),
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
