//! Sends webhooks, signed as Standard Webhooks says, and tries again when they fail.

use std::time::Duration;

use accounts::manage::webhooks::audit_entry;
use chrono::TimeDelta;
use jobs::{Attempt, Handler, Job, Outcome, SHARE_OF_A_LANE, back_off};
use lists::OrgId;
use outbound::{Failure, Signed, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{
    Directory, Fault,
    directory::Author,
    manage::{DeliveryState, PendingDelivery},
};
use tokio::sync::Semaphore;

use crate::{MOST_WEBHOOKS, SEALED_AS, Webhooks};

/// A webhook that fails for this long, with no success between, is switched off.
const PATIENCE: TimeDelta = TimeDelta::days(3);
/// These take a little longer than that.
const MOST_ATTEMPTS: i32 = 21;
const KEPT: Duration = Duration::from_secs(30 * 24 * 3600);

/// So many deliveries must not crowd calls out of the pool.
const CONNECTIONS_AT_ONCE: usize = 4;

/// Sends the delivery with this id.
#[derive(Serialize, Deserialize)]
pub struct Deliver(pub(crate) i64);

impl Job for Deliver {
    const KIND: &'static str = "webhook";
}

pub struct Sender {
    webhooks: Webhooks,
    connections: Semaphore,
}

impl Handler for Sender {
    type Job = Deliver;

    /// Waiting for a receiver costs a socket and no more, so there is room for every webhook of
    /// sixteen orgs to hang.
    const AT_ONCE: usize = 16 * MOST_WEBHOOKS * SHARE_OF_A_LANE;

    async fn run(&self, Deliver(delivery): Deliver, attempt: Attempt) -> Result<Outcome, Fault> {
        let org = attempt.org()?;
        let Some((pending, json)) = self.load(org, delivery).await? else {
            return Ok(Outcome::Done);
        };
        let answer = self.send(delivery, &pending, json).await?;
        self.record(org, delivery, &pending, answer).await
    }
}

impl Sender {
    pub fn new(webhooks: Webhooks) -> Self {
        Self { webhooks, connections: Semaphore::new(CONNECTIONS_AT_ONCE) }
    }

    async fn enter(&self, org: OrgId) -> Result<Directory, Fault> {
        let mut directory = self.webhooks.db.directory(None).await?;
        directory.enter(org).await?;
        Ok(directory)
    }

    async fn load(
        &self,
        org: OrgId,
        delivery: i64,
    ) -> Result<Option<(PendingDelivery, String)>, Fault> {
        let _turn = self.connections.acquire().await.map_err(Fault::internal)?;
        let Some(pending) = self.enter(org).await?.pending_delivery(delivery).await? else {
            return Ok(None);
        };
        let missing = || Fault::corrupt("a delivery's event is missing");
        let Some(project) = pending.project else {
            let entry = self
                .enter(org)
                .await?
                .audit_after(pending.seq - 1, 1)
                .await?
                .pop()
                .ok_or_else(missing)?;
            let data = json!({ "org": pending.path, "entry": entry.to_json() });
            let body = json!({ "type": entry.action, "timestamp": entry.at, "data": data });
            return Ok(Some((pending, body.to_string())));
        };
        let mut project = self.webhooks.db.tenant(org, None).await?.project(project.into());
        let event = project.events(pending.seq - 1, 1).await?.pop().ok_or_else(missing)?;
        project.commit().await?;
        let link = self.webhooks.accounts.url_of(&match &event.item {
            Some(item) => addresses::item_page(&pending.path, item.key),
            None => addresses::project_page(&pending.path, ""),
        });
        let body = api_types::webhook_body(&pending.path, &link, &event);
        Ok(Some((pending, body)))
    }

    async fn send(
        &self,
        delivery: i64,
        pending: &PendingDelivery,
        json: String,
    ) -> Result<Result<StatusCode, Failure>, Fault> {
        let key = self.webhooks.accounts.secret_key().open(SEALED_AS, &pending.sealed_secret)?;
        let signed = Signed { key: &key, id: &format!("msg_{delivery}"), json };
        let reply = self.webhooks.outbound.post_signed(&pending.url, &[], signed).await;
        Ok(reply.map(|reply| reply.status))
    }

    async fn record(
        &self,
        org: OrgId,
        delivery: i64,
        pending: &PendingDelivery,
        answer: Result<StatusCode, Failure>,
    ) -> Result<Outcome, Fault> {
        let error = match &answer {
            Ok(status) if status.is_success() => None,
            Ok(status) => Some(format!("The receiver answered {status}.")),
            Err(failure) => Some(failure.to_string()),
        };
        let attempts = pending.attempts + 1;
        let (state, outcome) = match error {
            None => (DeliveryState::Delivered, Outcome::Done),
            Some(_) if attempts >= MOST_ATTEMPTS => (DeliveryState::Failed, Outcome::Done),
            Some(_) => (DeliveryState::Pending, Outcome::RetryIn(back_off(attempts))),
        };
        let turn = self.connections.acquire().await.map_err(Fault::internal)?;
        let mut directory = self.enter(org).await?;
        let failing_since = directory.mark_failing(pending.webhook, error.is_some()).await?;
        let status = answer.as_ref().ok().map(StatusCode::as_u16);
        directory.record_attempt(delivery, state, status, error.as_deref(), KEPT).await?;
        let now = directory.now().await?;
        self.webhooks.db.commit(directory).await?;
        drop(turn);

        if answer == Ok(StatusCode::GONE) {
            self.switch_off(org, pending.webhook, "Its receiver answered 410 Gone.").await?;
        } else if failing_since.is_some_and(|since| now - since > PATIENCE) {
            self.switch_off(org, pending.webhook, "Every attempt failed for three days.").await?;
        }
        Ok(outcome)
    }

    async fn switch_off(&self, org: OrgId, webhook: i64, reason: &str) -> Result<(), Fault> {
        let mut directory = self.webhooks.db.directory(None).await?;
        directory.lock_org(org).await?;
        let mut webhooks = directory.webhooks().await?.into_iter();
        let Some(mut webhook) =
            webhooks.find(|it| it.id == webhook && it.disabled_reason.is_none())
        else {
            return Ok(());
        };
        webhook.disabled_reason = Some(reason.to_owned());
        directory.update_webhook(&webhook).await?;
        directory.audit(org, &audit_entry(Author::system(), "webhook.disable", &webhook)).await?;
        self.webhooks.db.commit(directory).await
    }
}
