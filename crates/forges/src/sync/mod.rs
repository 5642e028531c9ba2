//! The job that works off one repository's backlog, a refresh at a time.

mod issues;
mod pulls;
mod reconcile;

use std::time::{Duration, Instant};

use jobs::{Attempt, Handler, Job, Outcome, back_off};
use lists::{OrgId, ProjectId};
use serde::{Deserialize, Serialize};
use store::{Fault, ProjectTx, QueuedRefresh, forges::REFRESH_JOB};
use tokio::time::{sleep, timeout};

use crate::{
    Forge, Forges, Repository,
    api::{Client, Failure},
    refresh::{self, Refresh},
};

const RECONCILE_EVERY: Duration = Duration::from_secs(15 * 60);
/// A job takes no new refresh after the first, and gives one no longer than the second. Together they are
/// within a job's own limit.
const SHIFT: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(30);
/// After so long without a break, it rests as long as it works, which leaves the node to other tenants.
const SPRINT: Duration = Duration::from_millis(500);
const LONGEST_REST: Duration = Duration::from_millis(100);
/// After a failure of the whole connection, unless a delivery comes sooner.
const PAUSE: Duration = Duration::from_secs(60);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
pub struct Refreshing(ProjectId, i64);

impl Job for Refreshing {
    const KIND: &'static str = REFRESH_JOB;
}

/// One refresh under way.
struct Sync<'a, 'b> {
    forges: &'a Forges,
    client: &'b mut Client<'a>,
    org: OrgId,
    forge: Forge,
    repository: Repository,
    /// What it finds to do is as urgent as it is itself.
    is_slow: bool,
}

impl Handler for Forges {
    type Job = Refreshing;

    async fn run(
        &self,
        Refreshing(project, id): Refreshing,
        attempt: Attempt,
    ) -> Result<Outcome, Fault> {
        let (org, began, mut client) = (attempt.org()?, Instant::now(), None);
        let mut tx = self.open(org, project).await?;
        while began.elapsed() < SHIFT {
            let Some((forge, repository, next)) = next(&mut tx, id, attempt.job_id).await? else {
                return tx.commit().await.map(|()| Outcome::Done);
            };
            tx.commit().await?;
            let (started, forge_id) = (Instant::now(), forge.id);
            let outcome = self.refresh(&mut client, (org, forge, repository), &next).await;
            if began.elapsed() > SPRINT {
                sleep(started.elapsed().min(LONGEST_REST)).await;
            }
            tx = self.open(org, project).await?;
            if let Some(wait) = client.as_mut().and_then(|client| client.spare_for.take()) {
                tx.keep_to_limit(forge_id, wait, false).await?;
            }
            match outcome {
                Ok(()) => tx.finish_refresh(id, &next).await?,
                Err(Failure::Limited(wait)) => tx.keep_to_limit(forge_id, wait, true).await?,
                Err(failure) => {
                    postpone(&mut tx, id, &next, &failure).await?;
                    if failure.is_general() {
                        tx.end_refreshing(id, false, Some(PAUSE)).await?;
                        return tx.commit().await.map(|()| Outcome::Done);
                    }
                }
            }
            // A new transaction, since the repository's lock comes before those of its backlog.
            tx.commit().await?;
            tx = self.open(org, project).await?;
        }
        tx.commit().await.map(|()| Outcome::RetryIn(Duration::ZERO))
    }
}

/// None if the job is over.
async fn next(
    tx: &mut ProjectTx,
    id: i64,
    job: i64,
) -> Result<Option<(Forge, Repository, QueuedRefresh)>, Fault> {
    let Some(repository) = tx.repositories(Some(id)).await?.pop().filter(|it| it.job == Some(job))
    else {
        return Ok(None);
    };
    let Some(forge) = tx.forge(repository.forge).await? else { return Ok(None) };
    if repository.is_due && tx.begin_reconciling(id, RECONCILE_EVERY).await? {
        refresh::queue(tx, id, [Refresh::Repository], true).await?;
    }
    let with_slow = forge.sparing_until.is_none();
    let pause = match () {
        () if repository.is_dormant || forge.disabled_reason.is_some() => Some(RECONCILE_EVERY),
        // The sweep looks again, and asks the forge nothing until the time has come.
        () if forge.paused_until.is_some() => Some(Duration::ZERO),
        () => None,
    };
    loop {
        if let Some(next) = tx.next_refresh(id, with_slow).await?.filter(|_| pause.is_none()) {
            return Ok(Some((forge, repository, next)));
        }
        if tx.end_refreshing(id, with_slow, pause).await? {
            return Ok(None);
        }
    }
}

async fn postpone(
    tx: &mut ProjectTx,
    id: i64,
    failed: &QueuedRefresh,
    failure: &Failure,
) -> Result<(), Fault> {
    let words = match failure {
        Failure::Fault(Fault::Unfit(words)) => words.clone(),
        failure => failure.to_string(),
    };
    if let Failure::Fault(fault) = failure {
        tracing::warn!(%fault, "what a forge told could not be taken in, and will be read again");
    }
    tx.postpone_refresh(id, failed, &words, back_off(failed.attempts + 1).min(LONGEST_BACK_OFF))
        .await
}

impl Forges {
    async fn open(&self, org: OrgId, project: ProjectId) -> Result<ProjectTx, Fault> {
        Ok(self.db.tenant(org, None).await?.project(project))
    }

    async fn refresh<'a>(
        &'a self,
        client: &mut Option<Client<'a>>,
        (org, forge, repository): (OrgId, Forge, Repository),
        queued: &QueuedRefresh,
    ) -> Result<(), Failure> {
        let refresh: Refresh = serde_json::from_str(&queued.subject).map_err(Fault::corrupt)?;
        let client = match client {
            Some(client) => client,
            None => client.insert(self.client(&forge)?),
        };
        let mut sync =
            Sync { forges: self, client, org, forge, repository, is_slow: queued.is_slow };
        timeout(PATIENCE, sync.run(&refresh))
            .await
            .unwrap_or(Err(outbound::Failure::TimedOut.into()))
    }
}

impl Sync<'_, '_> {
    async fn run(&mut self, refresh: &Refresh) -> Result<(), Failure> {
        match refresh {
            Refresh::Pull(number) => self.pull(*number).await,
            Refresh::Commit(commit) => Ok(self.commit(commit).await?),
            Refresh::Issue(number) => self.issue(*number).await,
            Refresh::Task(id) => Ok(self.task(*id).await?),
            Refresh::Repository => self.reconcile().await,
            Refresh::Pulls(rest) => self.list_pulls(*rest).await,
            Refresh::Issues(label, rest) => self.list_issues(label, *rest).await,
        }
    }

    async fn open(&self) -> Result<ProjectTx, Fault> {
        self.forges.open(self.org, self.repository.project_id).await
    }

    async fn queue(
        &self,
        tx: &mut ProjectTx,
        all: impl IntoIterator<Item = Refresh>,
    ) -> Result<(), Fault> {
        refresh::queue(tx, self.repository.id, all, self.is_slow).await
    }

    /// Asks again if the repository has a new name. None if it is there, and what was asked for is not.
    async fn find<T>(
        &mut self,
        ask: impl for<'c> Fn(
            &'c mut Client<'_>,
            String,
        ) -> futures::future::BoxFuture<'c, Result<T, Failure>>,
    ) -> Result<Option<T>, Failure> {
        match ask(self.client, self.repository.name.clone()).await {
            Err(Failure::Gone) if self.follow_name().await? => {
                Failure::unless_gone(ask(self.client, self.repository.name.clone()).await)
            }
            found => Failure::unless_gone(found),
        }
    }
}
