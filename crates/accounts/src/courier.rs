//! Sends webhooks, signed as Standard Webhooks says, and tries again when they fail.

use std::{sync::Arc, time::Duration};

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::{TimeDelta, Utc};
use lists::{Event, OrgId};
use store::{
    Directory,
    directory::Author,
    manage::{DeliveryState, Parcel},
};
use tokio::sync::Semaphore;

use crate::{
    Accounts, Fault,
    jobs::{Job, Runner, SHARE_OF_A_LANE, Verdict, back_off},
    manage::webhooks::{MOST_WEBHOOKS, audit_entry},
    outbound::{Failure, StatusCode},
};

/// The kind of job that the migration's trigger queues. Its payload is a delivery's id.
const JOB: &str = "webhook";
pub(crate) const SEALED_AS: &str = "webhook secret";

/// A webhook that fails for this long, with no success between, is switched off.
const PATIENCE: TimeDelta = TimeDelta::days(3);
/// These take a little longer than that.
const MOST_ATTEMPTS: i32 = 21;
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// Waiting for a receiver costs a socket and no more, so there is room for every webhook of sixteen
/// orgs to hang.
const AT_ONCE: usize = 16 * MOST_WEBHOOKS * SHARE_OF_A_LANE;
/// So many deliveries must not crowd calls out of the pool.
const CONNECTIONS_AT_ONCE: usize = 4;

/// Makes a webhook's body from a project's path and an event.
pub type Body = fn(&str, &Event) -> String;

struct Courier {
    accounts: Accounts,
    body: Body,
    connections: Semaphore,
}

impl Runner {
    /// Sends webhooks too.
    pub fn with_webhooks(self, accounts: Accounts, body: Body) -> Self {
        let connections = Semaphore::new(CONNECTIONS_AT_ONCE);
        let courier = Arc::new(Courier { accounts, body, connections });
        self.on_at_once(JOB, AT_ONCE, move |job| courier.clone().deliver(job))
    }
}

impl Courier {
    async fn deliver(self: Arc<Self>, job: Job) -> Result<Verdict, Fault> {
        let org = job.org().ok_or_else(|| Fault::corrupt("a webhook's job has no org"))?;
        let delivery: i64 = job.payload()?;
        let Some((parcel, event)) = self.load(org, delivery).await? else {
            return Ok(Verdict::Done);
        };
        let answer = self.send(delivery, &parcel, &event).await?;
        self.record(org, delivery, &parcel, answer).await
    }

    async fn enter(&self, org: OrgId) -> Result<Directory, Fault> {
        let mut directory = self.accounts.db().directory(None).await?;
        directory.enter(org).await?;
        Ok(directory)
    }

    async fn load(&self, org: OrgId, delivery: i64) -> Result<Option<(Parcel, Event)>, Fault> {
        let _turn = self.connections.acquire().await.map_err(Fault::internal)?;
        let Some(parcel) = self.enter(org).await?.parcel(delivery).await? else { return Ok(None) };
        let mut project = self.accounts.db().tenant(org, None).await?.project(parcel.project);
        let event = project.events(parcel.seq - 1, 1).await?.pop();
        project.commit().await?;
        Ok(Some((parcel, event.ok_or_else(|| Fault::corrupt("a delivery's event is missing"))?)))
    }

    async fn send(
        &self,
        delivery: i64,
        parcel: &Parcel,
        event: &Event,
    ) -> Result<Result<StatusCode, Failure>, Fault> {
        let body = (self.body)(&parcel.path, event);
        // The receiver compares this with its own clock, which knows nothing of the database's.
        let (id, sent_at) = (format!("msg_{delivery}"), Utc::now().timestamp().to_string());
        let key = self.accounts.options().secret_key.open(SEALED_AS, &parcel.sealed_secret)?;
        let signed = format!("{id}.{sent_at}.{body}");
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes());
        let signature = format!("v1,{}", BASE64_STANDARD.encode(tag));
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", &id),
            ("webhook-timestamp", &sent_at),
            ("webhook-signature", &signature),
        ];
        let reply = self.accounts.outbound().post(&parcel.url, &headers, body.into_bytes()).await;
        Ok(reply.map(|reply| reply.status))
    }

    async fn record(
        &self,
        org: OrgId,
        delivery: i64,
        parcel: &Parcel,
        answer: Result<StatusCode, Failure>,
    ) -> Result<Verdict, Fault> {
        let error = match &answer {
            Ok(status) if status.is_success() => None,
            Ok(status) => Some(format!("The receiver answered {status}.")),
            Err(failure) => Some(failure.to_string()),
        };
        let attempts = parcel.attempts + 1;
        let (state, verdict) = match error {
            None => (DeliveryState::Delivered, Verdict::Done),
            Some(_) if attempts >= MOST_ATTEMPTS => (DeliveryState::Failed, Verdict::Done),
            Some(_) => (DeliveryState::Pending, Verdict::RetryIn(back_off(attempts))),
        };
        let turn = self.connections.acquire().await.map_err(Fault::internal)?;
        let mut directory = self.enter(org).await?;
        let failing_since = directory.mark_failing(parcel.webhook, error.is_some()).await?;
        let status = answer.as_ref().ok().map(StatusCode::as_u16);
        directory.record_attempt(delivery, state, status, error.as_deref(), KEPT).await?;
        let now = directory.now().await?;
        self.accounts.commit(directory).await?;
        drop(turn);

        if answer == Ok(StatusCode::GONE) {
            self.switch_off(org, parcel.webhook, "Its receiver answered 410 Gone.").await?;
        } else if failing_since.is_some_and(|since| now - since > PATIENCE) {
            self.switch_off(org, parcel.webhook, "Every attempt failed for three days.").await?;
        }
        Ok(verdict)
    }

    async fn switch_off(&self, org: OrgId, webhook: i64, reason: &str) -> Result<(), Fault> {
        let mut directory = self.accounts.db().directory(None).await?;
        directory.lock_org(org).await?;
        let mut webhooks = directory.webhooks().await?.into_iter();
        let Some(mut webhook) =
            webhooks.find(|it| it.id == webhook && it.disabled_reason.is_none())
        else {
            return Ok(());
        };
        webhook.disabled_reason = Some(reason.to_owned());
        directory.update_webhook(&webhook).await?;
        let crewlist = Author { name: "Crewlist".into(), ..Author::operator() };
        directory.audit(org, &audit_entry(crewlist, "webhook.disable", &webhook)).await?;
        self.accounts.commit(directory).await
    }
}
