//! Sends a subscription's events, one at a time and so in order.

use std::time::Duration;

use jobs::{Attempt, Handler, Job, Outcome, back_off};
use lists::{CredentialId, OrgId, ProjectId};
use outbound::{Signed, StatusCode};
use serde::{Deserialize, Serialize};
use store::{Fault, ProjectTx, Subscription};

use crate::{
    Wakes,
    events::occurrence,
    subscribe::{ID_HEADER, SEALED_AS},
};

/// These take a little over three minutes. A poll can still fetch what was given up.
const MOST_ATTEMPTS: i32 = 5;

#[derive(Serialize, Deserialize)]
pub struct SendEvents {
    project: ProjectId,
    credential: CredentialId,
    sender: i64,
}

impl Job for SendEvents {
    const KIND: &'static str = "mcp_events";
}

/// Queues a job for a locked subscription, unless it has one.
pub(crate) async fn start(
    tx: &mut ProjectTx,
    subscription: &mut Subscription,
) -> Result<(), Fault> {
    if subscription.sender.is_some() {
        return Ok(());
    }
    let (project, sender) = (tx.id(), *subscription.sender.insert(rand::random()));
    tx.save_subscription(subscription).await?;
    let job = SendEvents { project, credential: subscription.credential, sender };
    jobs::enqueue_all(tx, &[job], Some(sender), None).await
}

impl Handler for Wakes {
    type Job = SendEvents;

    const AT_ONCE: usize = 512;

    async fn run(&self, job: SendEvents, attempt: Attempt) -> Result<Outcome, Fault> {
        let org = attempt.org()?;
        let access = self.db.behind(job.credential, Some(job.project)).await?.and_then(|it| it.1);
        let Some((mut tx, mut subscription)) = self.lock(org, &job).await? else {
            return Ok(Outcome::Done);
        };
        let Some(access) = access else {
            tx.delete_subscription(&subscription.id).await?;
            return tx.commit().await.map(|()| Outcome::Done);
        };
        let (filter, cursor) = (subscription.filter, subscription.cursor);
        let Some(wake) = tx.wakes_of_credential(job.credential, filter, cursor, 1).await?.pop()
        else {
            subscription.sender = None;
            tx.save_subscription(&subscription).await?;
            return tx.commit().await.map(|()| Outcome::Done);
        };
        tx.commit().await?;

        let mut event = occurrence(&access.project().path(), &wake);
        event["cursor"] = wake.seq.to_string().into();
        let key = self.accounts().secret_key().open(SEALED_AS, &subscription.sealed_secret)?;
        // ChatGPT takes a delivery only under its event's id.
        let id = event["eventId"].as_str().unwrap_or_default();
        let (headers, json) = ([(ID_HEADER, &*subscription.id)], event.to_string());
        let reply =
            self.outbound.post_signed(&subscription.url, &headers, Signed { key: &key, id, json });
        let is_settled = reply.await.is_ok_and(|reply| {
            reply.status.is_success()
                || matches!(reply.status, StatusCode::GONE | StatusCode::PAYLOAD_TOO_LARGE)
        });

        let Some((mut tx, mut subscription)) = self.lock(org, &job).await? else {
            return Ok(Outcome::Done);
        };
        subscription.failures += 1;
        let mut pause = back_off(subscription.failures);
        if is_settled || subscription.failures >= MOST_ATTEMPTS {
            (subscription.cursor, subscription.failures, pause) = (wake.seq, 0, Duration::ZERO);
        }
        tx.save_subscription(&subscription).await?;
        tx.commit().await.map(|()| Outcome::RetryIn(pause))
    }
}

impl Wakes {
    /// None if the subscription has ended, or has another job by now.
    async fn lock(
        &self,
        org: OrgId,
        job: &SendEvents,
    ) -> Result<Option<(ProjectTx, Subscription)>, Fault> {
        let mut tx = self.db.tenant(org, None).await?.project(job.project);
        let mut all = tx.lock_subscriptions(&[job.credential]).await?.into_iter();
        Ok(all.find(|it| it.sender == Some(job.sender)).map(|subscription| (tx, subscription)))
    }
}
