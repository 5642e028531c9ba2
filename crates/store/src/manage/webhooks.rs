//! Webhooks and their deliveries.

use std::time::Duration;

use lists::{EventFilter, ProjectId, Seq, Time};
use sqlx::types::Json;

use super::Makers;
use crate::{Directory, Fault, ProjectTx, directory::words::words};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Webhook {
    pub id: i64,
    pub url: String,
    /// The slug of the one project whose events it gets; without one, it gets the whole org's.
    pub project: Option<String>,
    #[sqlx(flatten)]
    pub filter: WebhookFilter,
    /// An import brought it, without its secret or the rest of its address.
    pub is_incomplete: bool,
    pub created_at: Time,
    /// The first failed attempt since the last delivery that arrived.
    pub failing_since: Option<Time>,
    /// Why it is switched off, if it is.
    pub disabled_reason: Option<String>,
    /// Whoever has changed its URL is among them.
    #[sqlx(flatten)]
    pub makers: Makers,
}

#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct WebhookFilter {
    /// It gets the org's audit entries, and no project's events.
    pub audit_log: bool,
    #[sqlx(json)]
    pub events: EventFilter,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Delivery {
    pub id: i64,
    pub webhook: i64,
    /// The slug of the event's project. None for an audit entry.
    pub project: Option<String>,
    pub seq: Seq,
    /// The event's `type`, as the receiver gets it.
    pub event_type: Option<String>,
    /// The item that the event is about, as it was then.
    pub item_key: Option<String>,
    pub item_title: Option<String>,
    pub state: DeliveryState,
    pub attempts: i32,
    /// The HTTP status of the last attempt, if it got an answer.
    pub status: Option<i32>,
    /// What went wrong in the last attempt.
    pub error: Option<String>,
    pub created_at: Time,
    pub attempted_at: Option<Time>,
}

words!(DeliveryState {
    Pending = "pending",
    Delivered = "delivered",
    /// Given up on.
    Failed = "failed",
});

/// All that sending a pending delivery takes.
#[derive(sqlx::FromRow)]
pub struct PendingDelivery {
    pub webhook: i64,
    pub url: String,
    pub sealed_secret: Vec<u8>,
    /// None for an audit entry.
    pub project: Option<i64>,
    /// `org/project`, or for an audit entry the org's slug.
    pub path: String,
    pub seq: Seq,
    pub attempts: i32,
}

impl ProjectTx {
    /// None if the webhook is gone.
    pub async fn webhook_filter(
        &mut self,
        webhook: i64,
    ) -> Result<Option<(EventFilter, Vec<lists::List>)>, Fault> {
        let find = self.query(
            "SELECT jsonb_build_object('types', w.types, 'lists', w.lists), h.lists FROM webhooks w, heads h
             WHERE w.org_id = $1 AND w.id = $3 AND h.org_id = $1 AND h.project_id = $2",
        );
        let found = find.bind(webhook).fetch_optional(self.conn()).await?;
        Ok(found.map(|(Json(filter), Json(lists))| (filter, lists)))
    }

    /// Adds a pending delivery of each event, unless the webhook is gone or off, and gives their ids.
    pub async fn add_deliveries(
        &mut self,
        webhook: i64,
        events: &[Seq],
    ) -> Result<Vec<i64>, Fault> {
        let add = self.query(
            "WITH listening AS (
                 SELECT id FROM webhooks WHERE org_id = $1 AND id = $3 AND disabled_reason IS NULL FOR KEY SHARE)
             INSERT INTO deliveries (org_id, project_id, webhook_id, seq)
             SELECT $1, $2, listening.id, seq FROM listening, unnest($4::bigint[]) seq ORDER BY seq
             RETURNING id",
        );
        let ids = add.bind(webhook).bind(events).fetch_all(self.conn()).await?;
        Ok(ids.into_iter().map(|(id,)| id).collect())
    }
}

impl Directory {
    /// Oldest first.
    pub async fn webhooks(&mut self) -> Result<Vec<Webhook>, Fault> {
        let all = sqlx::query_as(
            "SELECT w.id, w.url, p.slug AS project, w.created_at, w.failing_since, w.disabled_reason,
                    w.made_by, w.made_with, w.audit_log, w.sealed_secret = '' AS is_incomplete,
                    jsonb_build_object('types', w.types, 'lists', w.lists) AS events
             FROM webhooks w LEFT JOIN projects p ON (p.org_id, p.id) = (w.org_id, w.project_id)
             WHERE w.org_id = (SELECT current_org()) ORDER BY w.created_at, w.id",
        );
        Ok(all.fetch_all(self.conn()).await?)
    }

    pub async fn insert_webhook(
        &mut self,
        url: &str,
        project: Option<ProjectId>,
        filter: &WebhookFilter,
        sealed_secret: &[u8],
    ) -> Result<i64, Fault> {
        let insert = sqlx::query_scalar(
            "INSERT INTO webhooks (org_id, url, project_id, sealed_secret, audit_log, types, lists)
             VALUES (current_org(), $1, $2, $3, $4, $5, $6) RETURNING id",
        );
        let insert = insert.bind(url).bind(project.map(|id| id.0)).bind(sealed_secret);
        let insert =
            insert.bind(filter.audit_log).bind(&filter.events.types).bind(&filter.events.lists);
        Ok(insert.fetch_one(self.conn()).await?)
    }

    pub async fn set_webhook_secret(&mut self, id: i64, sealed: &[u8]) -> Result<(), Fault> {
        let set = sqlx::query(
            "UPDATE webhooks SET sealed_secret = $2 WHERE org_id = (SELECT current_org()) AND id = $1",
        );
        set.bind(id).bind(sealed).execute(self.conn()).await?;
        Ok(())
    }

    /// The lists of one project, or of all.
    pub async fn org_lists(
        &mut self,
        project: Option<ProjectId>,
    ) -> Result<Vec<lists::List>, Fault> {
        let all = sqlx::query_scalar(
            "SELECT lists FROM heads WHERE org_id = (SELECT current_org()) AND project_id = coalesce($1, project_id)",
        );
        let all: Vec<Json<Vec<_>>> =
            all.bind(project.map(|id| id.0)).fetch_all(self.conn()).await?;
        Ok(all.into_iter().flat_map(|lists| lists.0).collect())
    }

    /// Writes the webhook's URL, filter and state. Switching it off fails its pending deliveries.
    pub async fn update_webhook(&mut self, webhook: &Webhook) -> Result<(), Fault> {
        sqlx::query(
            "WITH dropped AS (
                 UPDATE deliveries SET state = 'failed'
                 WHERE org_id = (SELECT current_org()) AND webhook_id = $1 AND state = 'pending'
                   AND $4::text IS NOT NULL)
             UPDATE webhooks SET url = $2, failing_since = $3, disabled_reason = $4, types = $5, lists = $6
             WHERE org_id = (SELECT current_org()) AND id = $1",
        )
        .bind(webhook.id)
        .bind(&webhook.url)
        .bind(webhook.failing_since)
        .bind(&webhook.disabled_reason).bind(&webhook.filter.events.types).bind(&webhook.filter.events.lists)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    pub async fn delete_webhook(&mut self, id: i64) -> Result<(), Fault> {
        // The cursors go first, in the order in which their reader takes its locks.
        let cursors =
            "DELETE FROM log_cursors WHERE org_id = (SELECT current_org()) AND subscriber = $1";
        sqlx::query(cursors).bind(id).execute(self.conn()).await?;
        let webhook = "DELETE FROM webhooks WHERE org_id = (SELECT current_org()) AND id = $1";
        sqlx::query(webhook).bind(id).execute(self.conn()).await?;
        Ok(())
    }

    /// For each of these webhooks, up to `limit` deliveries older than `before`, newest first.
    pub async fn deliveries(
        &mut self,
        webhooks: &[i64],
        before: Option<i64>,
        limit: i64,
    ) -> Result<Vec<Delivery>, Fault> {
        let page = sqlx::query_as(
            "SELECT d.*, d.webhook_id AS webhook, p.slug AS project, coalesce(e.verb, a.action) AS event_type,
                    e.body #>> '{item,key}' AS item_key, e.body #>> '{item,title}' AS item_title
             FROM unnest($1::bigint[]) AS webhook, LATERAL (
                 SELECT * FROM deliveries
                 WHERE org_id = (SELECT current_org()) AND webhook_id = webhook
                   AND ($2::bigint IS NULL OR (created_at, id) < (
                       SELECT created_at, id FROM deliveries
                       WHERE org_id = (SELECT current_org()) AND id = $2))
                 ORDER BY created_at DESC, id DESC LIMIT $3) d
             LEFT JOIN projects p ON (p.org_id, p.id) = (d.org_id, d.project_id)
             LEFT JOIN events e ON (e.org_id, e.project_id, e.seq) = (d.org_id, d.project_id, d.seq)
             LEFT JOIN audit_log a ON d.project_id IS NULL AND (a.org_id, a.seq) = (d.org_id, d.seq)
             ORDER BY d.created_at DESC, d.id DESC",
        );
        Ok(page.bind(webhooks).bind(before).bind(limit).fetch_all(self.conn()).await?)
    }

    pub async fn delivery(&mut self, id: i64) -> Result<Option<Delivery>, Fault> {
        let delivery = sqlx::query_as(
            "SELECT d.*, d.webhook_id AS webhook, p.slug AS project, coalesce(e.verb, a.action) AS event_type,
                    e.body #>> '{item,key}' AS item_key, e.body #>> '{item,title}' AS item_title
             FROM deliveries d LEFT JOIN projects p ON (p.org_id, p.id) = (d.org_id, d.project_id)
             LEFT JOIN events e ON (e.org_id, e.project_id, e.seq) = (d.org_id, d.project_id, d.seq)
             LEFT JOIN audit_log a ON d.project_id IS NULL AND (a.org_id, a.seq) = (d.org_id, d.seq)
             WHERE d.org_id = (SELECT current_org()) AND d.id = $1",
        );
        Ok(delivery.bind(id).fetch_optional(self.conn()).await?)
    }

    /// Makes a delivery pending and due now, in place of any later attempt that was planned.
    pub async fn requeue_delivery(&mut self, id: i64) -> Result<(), Fault> {
        self.has_queued_jobs = true;
        sqlx::query(
            "WITH planned AS (
                 DELETE FROM jobs WHERE org_id = (SELECT current_org()) AND kind = 'webhook'
                   AND payload = to_jsonb($1::bigint)),
             again AS (
                 UPDATE deliveries SET state = 'pending', attempts = 0
                 WHERE org_id = (SELECT current_org()) AND id = $1 RETURNING webhook_id)
             INSERT INTO jobs (org_id, lane, kind, payload)
             SELECT current_org(), webhook_id, 'webhook', to_jsonb($1) FROM again",
        )
        .bind(id)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// None if the delivery is gone or no longer pending, or its webhook is switched off.
    pub async fn pending_delivery(
        &mut self,
        delivery: i64,
    ) -> Result<Option<PendingDelivery>, Fault> {
        let pending_delivery = sqlx::query_as(
            "SELECT w.id AS webhook, w.url, w.sealed_secret,
                    p.id AS project, concat_ws('/', o.slug, p.slug) AS path, d.seq, d.attempts
             FROM deliveries d JOIN orgs o ON o.id = d.org_id
             JOIN webhooks w ON (w.org_id, w.id) = (d.org_id, d.webhook_id)
             LEFT JOIN projects p ON (p.org_id, p.id) = (d.org_id, d.project_id)
             WHERE d.org_id = (SELECT current_org()) AND d.id = $1 AND d.state = 'pending'
               AND w.disabled_reason IS NULL",
        );
        Ok(pending_delivery.bind(delivery).fetch_optional(self.conn()).await?)
    }

    /// Marks the webhook as failing or well, and gives the time since which it has been failing.
    pub async fn mark_failing(
        &mut self,
        webhook: i64,
        failed: bool,
    ) -> Result<Option<Time>, Fault> {
        let mark = sqlx::query_scalar(
            "UPDATE webhooks SET failing_since = CASE WHEN $2 THEN coalesce(failing_since, clock()) END
             WHERE org_id = (SELECT current_org()) AND id = $1 AND ($2 OR failing_since IS NOT NULL)
             RETURNING failing_since",
        );
        Ok(mark.bind(webhook).bind(failed).fetch_optional(self.conn()).await?.flatten())
    }

    /// Records an attempt, and drops some of the webhook's deliveries that are older than `kept`.
    pub async fn record_attempt(
        &mut self,
        delivery: i64,
        state: DeliveryState,
        status: Option<u16>,
        error: Option<&str>,
        kept: Duration,
    ) -> Result<(), Fault> {
        sqlx::query(
            "WITH attempt AS (
                 UPDATE deliveries SET state = $2, status = $3, error = $4, attempts = attempts + 1,
                                       attempted_at = clock()
                 WHERE org_id = (SELECT current_org()) AND id = $1 RETURNING webhook_id)
             DELETE FROM deliveries WHERE org_id = (SELECT current_org()) AND id = ANY (ARRAY(
                 SELECT id FROM deliveries
                 WHERE org_id = (SELECT current_org()) AND webhook_id = (SELECT * FROM attempt)
                   AND created_at < (SELECT clock() - $5::interval) AND state <> 'pending' AND id <> $1
                 LIMIT 100 FOR UPDATE SKIP LOCKED))",
        )
        .bind(delivery)
        .bind(state.as_str())
        .bind(status.map(i32::from))
        .bind(error)
        .bind(kept)
        .execute(self.conn())
        .await?;
        Ok(())
    }
}
