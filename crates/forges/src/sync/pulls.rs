//! Reads a pull request, and finds the tasks that it belongs to.

use std::collections::HashMap;

use chrono::TimeDelta;
use evidence::{PullState, wire::Followed};
use futures::FutureExt;
use lists::{
    Actor, Item, ItemId, Pull, Tie, Time, What, linked_numbers, named_in, rules::Sighting,
};
use store::{Fault, KnownPull, ProjectTx};

use super::Sync;
use crate::{
    ForgeKind,
    api::{
        Failure,
        shapes::{self, link, name},
    },
    refresh::Refresh,
};

/// A merge and the deletion of its branch take about this long. Any later change may be an edit.
const OF_THE_MERGE: TimeDelta = TimeDelta::seconds(10);
/// Among how many of a task's newest notes the one left with its tick is looked for.
const NOTES: usize = 5;

impl Sync<'_, '_> {
    pub(super) async fn pull(&mut self, number: u32) -> Result<(), Failure> {
        let read =
            self.find(move |client, name| async move { client.pull(&name, number).await }.boxed());
        let Some(given) = read.await? else { return Ok(()) };
        // Another repository may have taken the name.
        let base = given.base.repo.as_ref().filter(|repo| repo.id == self.repository.remote_id);
        let (default_branch, name) =
            (&base.ok_or(Failure::Gone)?.default_branch, self.repository.name.clone());
        let is_own =
            given.head.repo.as_ref().is_some_and(|repo| repo.id == self.repository.remote_id);

        let mut tx = self.open().await?;
        let mut seen = self.sight(&mut tx, &given, default_branch, is_own).await?;
        let concerns_none = tx.items(&seen.items()).await?.is_empty();
        tx.commit().await?;
        if concerns_none {
            return Ok(());
        }

        // An App is no collaborator, but only one that may write has a branch here.
        let is_app =
            is_own && given.user.as_ref().is_some_and(|user| user.kind.as_deref() == Some("Bot"));
        if !(is_app || self.client.may_write(&name, given.user.as_ref()).await?) {
            distrust(&mut seen, &given);
        }
        if seen.items().is_empty() {
            return Ok(());
        }
        let pull = &mut seen.pull;
        if pull.state == PullState::Merged {
            pull.commits = self.client.commits(&name, number).await?;
            // Gitea goes on following the branch after the merge.
            if let Some(last) = pull.commits.last().filter(|_| self.forge.kind == ForgeKind::Gitea)
            {
                pull.head.clone_from(last);
            }
        }
        pull.checks = self.client.checks(&name, &pull.head).await?;
        pull.review = self.client.review(&name, number, &pull.head).await?;
        Ok(self.forges.work.see_pull(self.open().await?, &seen).await?)
    }

    /// All but what takes further requests.
    async fn sight(
        &self,
        tx: &mut ProjectTx,
        given: &shapes::Pull,
        default_branch: &str,
        is_own: bool,
    ) -> Result<Sighting, Fault> {
        let (id, identity, base) =
            (self.repository.id, &self.repository.identity, given.base.name());
        let has_landed = match given.merged_at {
            Some(at) => base == default_branch || tx.has_branch_landed(id, &base, at).await?,
            None => false,
        };
        let pull = self.read_pull(given, has_landed);
        let known = KnownPull {
            number: pull.number,
            head: &pull.head,
            branch: &pull.branch,
            merged_into: given.merged_at.filter(|_| !has_landed).map(|_| base.as_str()),
            landed_at: given.merged_at.filter(|_| has_landed && is_own),
            reverts: pull.reverts(),
        };
        // Before the row below is locked, since the repository's lock comes first.
        if has_landed {
            let resting =
                tx.pulls_resting_on(id, pull.number, is_own.then_some(&pull.branch)).await?;
            self.queue(tx, resting.into_iter().filter(|&it| it != pull.number).map(Refresh::Pull))
                .await?;
        }
        let tie = |since| if pull.ended_before(since) { Tie::Mention } else { Tie::Work };
        let mut ties: HashMap<_, _> = tx
            .know_pull(id, known)
            .await?
            .into_iter()
            .map(|(task, since)| (task, tie(since)))
            .collect();
        for tick in
            tx.ticks_on(&pull.branch).await?.iter().filter(|_| pull.branch != default_branch)
        {
            let since = tick.stint.as_ref().map_or(tick.at, |stint| stint.since);
            if tick.followed.as_ref().is_some_and(|it| self.is_here(it)) && tie(since) == Tie::Work
            {
                ties.insert(tick.item, Tie::Work);
            }
        }
        if let Some(reverted) = pull.reverts() {
            ties.extend(
                tx.tasks_of_pull(identity, reverted)
                    .await?
                    .into_iter()
                    .map(|task| (task, Tie::Mention)),
            );
        }
        let named = named_in(&pull.branch, &given.title, given.body.as_deref().unwrap_or_default());
        let linked = tx.tasks_of_pull(identity, pull.number).await?;
        Ok(Sighting { pull, named: Some(named), given: ties, linked })
    }

    fn read_pull(&self, given: &shapes::Pull, has_landed: bool) -> Pull {
        let state = match () {
            () if given.merged_at.is_some() => PullState::Merged,
            () if given.state == "closed" => PullState::Closed,
            () if given.draft => PullState::Draft,
            () => PullState::Open,
        };
        Pull {
            may_be_stale: false,
            forge: self.forge.kind.name().into(),
            repository: self.repository.identity.clone(),
            number: given.number,
            url: link(&given.html_url, &self.forge.url)
                .unwrap_or_else(|| self.repository.url.clone()),
            title: name(&given.title),
            branch: given.head.name(),
            head: name(&given.head.sha),
            state,
            ended_at: given.merged_at.or(given.closed_at.filter(|_| state == PullState::Closed)),
            has_landed,
            size: given.additions.zip(given.deletions),
            commits: Vec::new(),
            review: None,
            checks: Vec::new(),
        }
    }

    /// The program knows a repository by the last part of its remote's address.
    fn is_here(&self, followed: &Followed) -> bool {
        let own = self.repository.name.rsplit('/').next().unwrap_or_default();
        followed.place.repository.eq_ignore_ascii_case(own)
    }

    pub(super) async fn commit(&self, commit: &str) -> Result<(), Fault> {
        let mut tx = self.open().await?;
        let pulls =
            tx.linked_pulls_at(self.repository.id, &self.repository.identity, commit).await?;
        self.queue(&mut tx, pulls.into_iter().map(Refresh::Pull)).await?;
        tx.commit().await
    }

    pub(super) async fn task(&self, id: ItemId) -> Result<(), Fault> {
        let mut tx = self.open().await?;
        let Some(task) = tx.items(&[id]).await?.pop().filter(|it| it.done.is_some()) else {
            return Ok(());
        };
        let since = began_at(&mut tx, &task).await?;
        let pulls = self.pulls_of_tick(&mut tx, &task, since).await?;
        let issue = task
            .issue
            .iter()
            .filter(|it| self.forge.may_write && it.repository == self.repository.identity);
        let issue = issue.map(|issue| Refresh::Issue(issue.number));
        self.queue(&mut tx, Vec::from_iter(pulls.iter().copied().map(Refresh::Pull).chain(issue)))
            .await?;
        if !pulls.is_empty() {
            tx.give_pulls(self.repository.id, &pulls, id, since).await?;
        }
        tx.commit().await?;
        if task.had_pulls {
            self.forges.work.weigh_pulls(self.open().await?, self.forge.kind.name(), id).await?;
        }
        Ok(())
    }

    /// Those that its note links or that are from its branch, and that are not its work already.
    async fn pulls_of_tick(
        &self,
        tx: &mut ProjectTx,
        task: &Item,
        since: Time,
    ) -> Result<Vec<u32>, Fault> {
        let (repository, mut numbers) = (&self.repository, Vec::new());
        let notes = tx.newest_notes(&[(task.id, NOTES)]).await?.into_iter().map(|(_, note)| note);
        if let Some(note) =
            { notes }.find(|it| task.closed_with(it) && !matches!(it.author, Actor::Forge { .. }))
        {
            let is_alone = tx.repositories(None).await?.len() == 1;
            numbers = linked_numbers(
                &format!("{}\n{}", note.summary, note.body),
                &repository.url,
                is_alone,
            );
        }
        let followed = tx.ticks(&[task.id]).await?.pop().and_then(|tick| tick.followed);
        if let Some(followed) = followed.filter(|it| self.is_here(it) && !it.place.settled) {
            numbers.extend(tx.pulls_from(repository.id, &followed.branch, since).await?);
        }
        let links = tx.links(&[task.id]).await?.into_values().flatten();
        let own =
            Vec::from_iter(links.filter(|it| {
                it.given == Some(Tie::Work) && it.pull.repository == repository.identity
            }));
        numbers.retain(|&number| own.iter().all(|link| link.pull.number != number));
        Ok(numbers)
    }
}

/// An outsider's pull request is nobody's until it is merged, and then only by the words that were merged.
fn distrust(seen: &mut Sighting, given: &shapes::Pull) {
    match given.merged_at {
        Some(at) if given.updated_at <= at + OF_THE_MERGE && seen.linked.is_empty() => {}
        Some(_) if seen.linked.is_empty() => seen.named = Some(named_in(&seen.pull.branch, "", "")),
        Some(_) => seen.named = None,
        None => (seen.named, seen.given) = Default::default(),
    }
}

/// The first claim since the task was added or last opened again, or else that moment.
async fn began_at(tx: &mut ProjectTx, task: &Item) -> Result<Time, Fault> {
    let opened = task.reopened.as_ref().map_or(task.added_at, |again| again.at);
    let history = tx.claim_history(&[task.id]).await?;
    let claim = history
        .iter()
        .find(|event| matches!(event.what, What::Claimed { .. }) && event.at >= opened);
    Ok(claim.map_or(opened, |event| event.at))
}
