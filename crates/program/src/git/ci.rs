//! What the jobs on a pull request's last commit add up to.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use evidence::Ci;
use evidence::wire::{self, MAX_CHECKS};
use serde::Deserialize;

/// One of GitHub's check runs, or a commit status, whose names are the aliases.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Job {
    #[serde(alias = "context")]
    name: String,
    workflow_name: String,
    /// Empty while a check run has not ended.
    #[serde(alias = "state")]
    conclusion: String,
    started_at: DateTime<Utc>,
    completed_at: Option<DateTime<Utc>>,
}

#[derive(PartialEq)]
enum Standing {
    Passed,
    Failed,
    Skipped,
    Pending,
}

impl Job {
    fn standing(&self) -> Standing {
        match self.conclusion.as_str() {
            "SUCCESS" => Standing::Passed,
            "NEUTRAL" | "SKIPPED" => Standing::Skipped,
            "FAILURE" | "ERROR" | "CANCELLED" | "TIMED_OUT" | "ACTION_REQUIRED"
            | "STARTUP_FAILURE" => Standing::Failed,
            _ => Standing::Pending,
        }
    }

    /// A job that was run again is listed twice. Runs that overlap, as for a push and for its pull
    /// request, both count, unless the earlier was cancelled.
    fn replaces(&self, earlier: &Self) -> bool {
        let had_ended = !earlier.conclusion.is_empty()
            && earlier.completed_at.is_some_and(|end| end <= self.started_at);
        (&self.workflow_name, &self.name) == (&earlier.workflow_name, &earlier.name)
            && self.started_at > earlier.started_at
            && self.standing() != Standing::Skipped
            && (had_ended || earlier.conclusion == "CANCELLED")
    }

    fn shown_name(&self) -> String {
        Some(self.name.clone()).filter(|name| wire::fits(name)).unwrap_or_else(|| "a check".into())
    }
}

/// Green takes a success and nothing undecided.
pub(super) fn of(jobs: &[Job]) -> Ci {
    let latest: Vec<&Job> =
        jobs.iter().filter(|job| !jobs.iter().any(|other| other.replaces(job))).collect();
    let any = |standing| latest.iter().any(|job| job.standing() == standing);
    let failed = latest.iter().filter(|job| job.standing() == Standing::Failed);
    // Sorted, so that the same failures in another order are no news.
    let failing: BTreeSet<String> = failed.map(|job| job.shown_name()).collect();
    if !failing.is_empty() {
        Ci::Red { failing: failing.into_iter().take(MAX_CHECKS).collect() }
    } else if any(Standing::Pending) {
        Ci::Pending
    } else if any(Standing::Passed) {
        Ci::Green
    } else {
        Ci::None
    }
}
