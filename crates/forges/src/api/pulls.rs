//! Reading pull requests, their checks and their reviews.

use std::collections::HashMap;

use lists::{CheckState, PullCheck, PullReview};

use super::{
    Client, Failure, Page,
    shapes::{self, CheckRun, Commit, Review, Status, link, name},
};
use crate::ForgeKind;

impl Client<'_> {
    pub async fn pull(&mut self, repository: &str, number: u32) -> Result<shapes::Pull, Failure> {
        self.get(&format!("repos/{repository}/pulls/{number}")).await
    }

    /// The last to have changed come first.
    pub async fn pulls(
        &mut self,
        repository: &str,
        state: &str,
        page: u32,
    ) -> Result<Page<shapes::Pull>, Failure> {
        let sort = if self.server.kind == ForgeKind::GitHub { "updated" } else { "recentupdate" };
        let query = [("state", state), ("sort", sort), ("direction", "desc")];
        self.page(&format!("repos/{repository}/pulls"), &query, page).await
    }

    /// Oldest first.
    pub async fn commits(&mut self, repository: &str, number: u32) -> Result<Vec<String>, Failure> {
        let query = [("verification", "false"), ("files", "false")];
        let mut commits = self
            .all::<Commit>(&format!("repos/{repository}/pulls/{number}/commits"), &query)
            .await?;
        if self.server.kind == ForgeKind::Gitea {
            commits.reverse();
        }
        Ok(commits.iter().map(|commit| name(&commit.sha)).collect())
    }

    /// Some CI posts statuses and some check runs, which only GitHub has.
    pub async fn checks(
        &mut self,
        repository: &str,
        commit: &str,
    ) -> Result<Vec<PullCheck>, Failure> {
        let (path, base) = (format!("repos/{repository}/commits/{commit}"), self.forge.url.clone());
        let check = |own: &str, state, url: &Option<String>| PullCheck {
            name: name(own),
            state,
            url: url.as_ref().and_then(|url| link(url, &base)),
        };
        let statuses = self.all::<Status>(&format!("{path}/status"), &[]).await?;
        let mut checks = Vec::from_iter(
            statuses.iter().map(|it| check(&it.context, state(&it.state), &it.target_url)),
        );
        if self.server.kind == ForgeKind::GitHub {
            let runs = self.all::<CheckRun>(&format!("{path}/check-runs"), &[]).await?;
            for run in &runs {
                let state = state(run.conclusion.as_deref().unwrap_or_default());
                // Two workflows may have jobs of one name, so only a cancelled run gives way to a later.
                let has_later =
                    || runs.iter().any(|other| other.name == run.name && other.id > run.id);
                if !(state == CheckState::Cancelled && has_later()) {
                    checks.push(check(&run.name, state, &run.html_url));
                }
            }
        }
        checks.sort();
        Ok(checks)
    }

    /// Anyone can review in a public repository, so only those who can write to it count.
    pub async fn review(
        &mut self,
        repository: &str,
        number: u32,
        head: &str,
    ) -> Result<Option<PullReview>, Failure> {
        let mut latest = HashMap::new();
        for review in
            self.all::<Review>(&format!("repos/{repository}/pulls/{number}/reviews"), &[]).await?
        {
            let says = match review.state.to_uppercase().as_str() {
                "APPROVED" => {
                    (review.commit_id.as_deref() == Some(head)).then_some(PullReview::Approved)
                }
                "CHANGES_REQUESTED" | "REQUEST_CHANGES" => Some(PullReview::ChangesRequested),
                "DISMISSED" => None,
                _ => continue,
            };
            if self.may_write(repository, review.user.as_ref()).await? {
                latest
                    .insert(review.user.map(|user| user.login), says.filter(|_| !review.dismissed));
            }
        }
        Ok(latest.into_values().flatten().max_by_key(|says| *says == PullReview::ChangesRequested))
    }
}

/// A word that we don't know is no result.
fn state(word: &str) -> CheckState {
    match word {
        "success" => CheckState::Passed,
        "failure" | "error" | "timed_out" | "startup_failure" | "warning" => CheckState::Failed,
        "cancelled" | "stale" => CheckState::Cancelled,
        "neutral" | "skipped" => CheckState::Skipped,
        _ => CheckState::Pending,
    }
}
