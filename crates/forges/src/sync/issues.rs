//! Reads an issue into its task, and closes it when that is finished.

use evidence::Verdict;
use futures::FutureExt;
use lists::{
    Issue, IssueState, Item,
    rules::{IssueSighting, origin_of_issue},
};
use store::Fault;

use super::Sync;
use crate::api::{
    Failure,
    shapes::{self, link, name},
};

impl Sync<'_, '_> {
    pub(super) async fn issue(&mut self, number: u32) -> Result<(), Failure> {
        let Some(label) = self.repository.issue_label.clone() else { return Ok(()) };
        let read =
            self.find(move |client, name| async move { client.issue(&name, number).await }.boxed());
        let given = read.await?.filter(|issue| issue.pull_request.is_none());
        let labelled = given.as_ref().filter(|issue| issue.has_label(&label));

        let mut tx = self.open().await?;
        let is_known = !tx.known_issues(self.repository.id, &[number]).await?.is_empty();
        tx.commit().await?;
        if labelled.is_none() && !is_known {
            return Ok(());
        }
        if given.is_none() {
            // One that is gone with all the others, as when issues are switched off, was not withdrawn.
            self.client.issues(&self.repository.name, &label, None, 1).await?;
        }
        let mut seen = self.sight_issue(number, labelled).await?;
        self.take_in(&seen).await?;

        let may_close = self.forge.may_write && seen.issue.state == IssueState::Open;
        if may_close && let Some((task, tick)) = self.finished_task(number).await? {
            let (words, mark) = (
                format!("Done in Crewlist, as {}.", task.key()),
                format!("crewlist {} {tick}", task.key()),
            );
            match self.client.close_issue(&self.repository.name, number, &words, &mark).await {
                Err(Failure::Denied(outbound::StatusCode::FORBIDDEN)) => {
                    Err(Failure::MayNotClose(number))
                }
                closed => closed,
            }?;
            (seen.issue.state, seen.is_echo) = (IssueState::Completed, true);
            self.take_in(&seen).await?;
        }
        Ok(())
    }

    async fn sight_issue(
        &mut self,
        number: u32,
        given: Option<&shapes::Issue>,
    ) -> Result<IssueSighting, Failure> {
        let state = match given.map(|it| (it.state.as_str(), it.state_reason.as_deref())) {
            Some(("open", _)) => IssueState::Open,
            Some((_, Some("not_planned" | "duplicate"))) | None => IssueState::Withdrawn,
            Some(_) => IssueState::Completed,
        };
        let (title, body) = given
            .map(|it| (it.title.clone(), it.body.clone().unwrap_or_default()))
            .unwrap_or_default();
        let author = given.and_then(|it| it.user.as_ref());
        let is_recent = given
            .and_then(|it| it.closed_at)
            .is_some_and(|at| at.timestamp() >= self.repository.labelled_at.timestamp());
        let issue = Issue {
            forge: self.forge.kind.name().into(),
            repository: self.repository.identity.clone(),
            number,
            url: given.and_then(|it| link(&it.html_url, &self.forge.url)).unwrap_or_default(),
            author: author.map_or("a deleted user".into(), |user| name(&user.login)),
            is_outsiders: !self.client.may_write(&self.repository.name, author).await?,
            state,
            words: [&title, &body].map(|text| Issue::digest(text)),
            accepted: None,
        };
        let is_wanted = state == IssueState::Open || (state == IssueState::Completed && is_recent);
        Ok(IssueSighting { issue, title, body, is_wanted, is_echo: false })
    }

    async fn take_in(&self, seen: &IssueSighting) -> Result<(), Fault> {
        let mut tx = self.open().await?;
        tx.know_issue(self.repository.id, seen.issue.number, seen.issue.state == IssueState::Open)
            .await?;
        tx.commit().await?;
        self.forges.work.see_issue(self.open().await?, seen).await
    }

    /// With the number of its tick. Work that waits to be merged, or has failed a check, is not finished.
    async fn finished_task(&self, number: u32) -> Result<Option<(Item, i64)>, Fault> {
        let mut tx = self.open().await?;
        let found = tx.origins(&[&origin_of_issue(&self.repository.identity, number)]).await?;
        let task = tx.items(&Vec::from_iter(found.into_iter().map(|(_, id)| id))).await?.pop();
        tx.commit().await?;
        let is_finished = |task: &Item| {
            let has_failed =
                task.branch().is_none() && task.verdict() == Some(Verdict::CheckFailed);
            task.deleted_with.is_none() && task.unmerged().is_none() && !has_failed
        };
        Ok(task
            .filter(is_finished)
            .and_then(|task| task.done.as_ref().map(|done| done.seq).map(|tick| (task, tick))))
    }
}
