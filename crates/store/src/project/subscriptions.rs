//! Subscriptions to MCP Events.

use lists::{CredentialId, Seq, Time};
use sqlx::{FromRow, types::Json};

use super::{ProjectTx, WakeFilter};
use crate::Fault;

#[derive(Clone, FromRow)]
pub struct Subscription {
    pub id: String,
    #[sqlx(rename = "credential_id", try_from = "i64")]
    pub credential: CredentialId,
    pub url: String,
    pub sealed_secret: Vec<u8>,
    #[sqlx(json)]
    pub filter: WakeFilter,
    /// Every event up to this one was acknowledged, or given up.
    pub cursor: Seq,
    /// Of the next event.
    pub failures: i32,
    /// Names the one job that sends, if there is one.
    pub sender: Option<i64>,
    pub expires_at: Time,
}

impl ProjectTx {
    /// The subscriptions of these credentials that have not expired, locked.
    pub async fn lock_subscriptions(
        &mut self,
        credentials: &[CredentialId],
    ) -> Result<Vec<Subscription>, Fault> {
        let lock = self.query(
            "SELECT * FROM subscriptions
             WHERE org_id = $1 AND project_id = $2 AND credential_id = ANY ($3) AND expires_at > clock()
             ORDER BY id FOR NO KEY UPDATE",
        );
        let credentials = Vec::from_iter(credentials.iter().map(|id| id.0));
        Ok(lock.bind(credentials).fetch_all(self.conn()).await?)
    }

    pub async fn save_subscription(&mut self, it: &Subscription) -> Result<(), Fault> {
        let save = self.statement(
            "INSERT INTO subscriptions
                 (org_id, project_id, id, credential_id, url, sealed_secret, filter, cursor, failures, sender, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             ON CONFLICT (org_id, project_id, id) DO UPDATE
             SET sealed_secret = $6, cursor = $8, failures = $9, sender = $10, expires_at = $11",
        );
        let save = save.bind(&it.id).bind(it.credential.0).bind(&it.url).bind(&it.sealed_secret);
        let save = save.bind(Json(it.filter)).bind(it.cursor).bind(it.failures).bind(it.sender);
        save.bind(it.expires_at).execute(self.conn()).await?;
        Ok(())
    }

    /// False if there was none.
    pub async fn delete_subscription(&mut self, id: &str) -> Result<bool, Fault> {
        let delete = self.statement(
            "DELETE FROM subscriptions WHERE org_id = $1 AND project_id = $2 AND id = $3",
        );
        Ok(delete.bind(id).execute(self.conn()).await?.rows_affected() > 0)
    }
}
