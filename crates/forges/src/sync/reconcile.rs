//! Finds what no delivery has told of, a page at a time.

use chrono::TimeDelta;

use super::Sync;
use crate::{
    api::{
        Failure, Page,
        shapes::{link, name},
    },
    refresh::{self, Refresh, Rest},
};

/// A listing reaches so far back into the last one, for a change that was saved while that was read.
const OVERLAP: TimeDelta = TimeDelta::minutes(1);
/// No listing shows that an issue was deleted, so each round reads some of the open ones.
const ISSUES_IN_TURN: usize = 20;

impl Sync<'_, '_> {
    pub(super) async fn reconcile(&mut self) -> Result<(), Failure> {
        self.client.forget_token();
        self.follow_name().await?;
        let (mut tx, repository) = (self.open().await?, &self.repository);
        let mut all = vec![Refresh::Pulls(None)];
        all.extend(tx.unsettled_pulls(&repository.identity).await?.into_iter().map(Refresh::Pull));
        if let Some(label) = repository.issue_label.clone() {
            // The first listing has only open issues, and tasks may be left from an earlier mapping.
            if repository.issues_listed_at.is_none() {
                all.extend(
                    tx.followed_issues(&repository.identity).await?.into_iter().map(Refresh::Issue),
                );
            }
            all.push(Refresh::Issues(label, None));
            all.extend(
                tx.stalest_issues(repository.id, ISSUES_IN_TURN)
                    .await?
                    .into_iter()
                    .map(Refresh::Issue),
            );
        }
        refresh::queue(&mut tx, repository.id, all, true).await?;
        Ok(tx.commit().await?)
    }

    /// Whether the repository has a new one. Fails if it is no longer ours to follow.
    pub(super) async fn follow_name(&mut self) -> Result<bool, Failure> {
        let found = self.client.repository_by_id(self.repository.remote_id).await?;
        if !self.client.is_given(&found).await? {
            return Err(Failure::Gone);
        }
        let url = link(&found.html_url, &self.forge.url).ok_or(Failure::Unreadable)?;
        let now = (name(&found.full_name), url);
        let is_new = (&now.0, &now.1) != (&self.repository.name, &self.repository.url);
        if is_new {
            let mut tx = self.open().await?;
            tx.rename_repository(self.repository.id, &now.0, &now.1).await?;
            tx.commit().await?;
            (self.repository.name, self.repository.url) = now;
        }
        Ok(is_new)
    }

    /// The first listing has the open ones.
    pub(super) async fn list_pulls(&mut self, rest: Option<Rest>) -> Result<(), Failure> {
        let since = self.repository.pulls_listed_at;
        let state = if since.is_some() { "all" } else { "open" };
        let page =
            self.client.pulls(&self.repository.name, state, rest.map_or(1, |it| it.page)).await;
        // Gitea has none for a repository without a commit.
        let Some(page) = Failure::unless_gone(page)? else { return Ok(()) };
        let changed =
            page.entries.iter().filter(|pull| since.is_none_or(|since| pull.updated_at >= since));
        let mut all = Vec::from_iter(changed.map(|pull| Refresh::Pull(pull.number)));
        let (next, goes_on) =
            (after(rest, &page), page.has_more && all.len() == page.entries.len());
        all.extend(goes_on.then_some(Refresh::Pulls(Some(next))));
        let mut tx = self.open().await?;
        self.queue(&mut tx, all).await?;
        if !goes_on {
            tx.note_pulls_listed(self.repository.id, next.began - OVERLAP).await?;
        }
        Ok(tx.commit().await?)
    }

    pub(super) async fn list_issues(
        &mut self,
        label: &str,
        rest: Option<Rest>,
    ) -> Result<(), Failure> {
        let repository = &self.repository;
        if repository.issue_label.as_deref() != Some(label) {
            return Ok(());
        }
        let number = rest.map_or(1, |it| it.page);
        let page = self
            .client
            .issues(&repository.name, label, repository.issues_listed_at, number)
            .await?;
        let issues = || page.entries.iter().filter(|issue| issue.pull_request.is_none());
        let mut tx = self.open().await?;
        let known =
            tx.known_issues(repository.id, &Vec::from_iter(issues().map(|it| it.number))).await?;
        let ours = issues().filter(|issue| issue.has_label(label) || known.contains(&issue.number));
        let mut all = Vec::from_iter(ours.map(|issue| Refresh::Issue(issue.number)));
        let next = after(rest, &page);
        all.extend(page.has_more.then(|| Refresh::Issues(label.to_owned(), Some(next))));
        self.queue(&mut tx, all).await?;
        if !page.has_more {
            tx.note_issues_listed(repository.id, label, next.began - OVERLAP).await?;
        }
        Ok(tx.commit().await?)
    }
}

fn after<T>(rest: Option<Rest>, page: &Page<T>) -> Rest {
    let this = rest.unwrap_or(Rest { page: 1, began: page.read_at });
    Rest { page: this.page + 1, ..this }
}
