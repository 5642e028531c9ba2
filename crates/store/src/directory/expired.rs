//! Deleting what has expired, so that no table grows without bound.

use crate::{Db, Fault};

const DELETIONS: &[&str] = &[
    "DELETE FROM links WHERE expires_at < (SELECT clock())",
    "DELETE FROM slack_codes WHERE expires_at < (SELECT clock())",
    "DELETE FROM notices WHERE at < (SELECT clock()) - interval '30 days'",
    "DELETE FROM submissions WHERE expires_at < (SELECT clock())",
    "DELETE FROM throttles WHERE expires_at < (SELECT clock())",
    // An admin should still see for a while that an invitation ran out.
    "DELETE FROM invitations WHERE expires_at < (SELECT clock()) - interval '30 days'",
    "DELETE FROM credentials
     WHERE least(expires_at, revoked_at) < (SELECT clock()) - interval '30 days'",
    "DELETE FROM people WHERE removed_at < (SELECT clock()) - interval '1 hour'",
    "DELETE FROM device_codes WHERE expires_at < (SELECT clock()) - interval '1 hour'",
    "DELETE FROM refresh_tokens WHERE used_at < (SELECT clock()) - interval '30 days'",
    "DELETE FROM signing_keys WHERE retired_at < (SELECT clock()) - interval '1 day'",
    // An app that was once approved keeps its id, and may come back with it much later.
    "DELETE FROM oauth_clients c
     WHERE coalesce(approved_at + interval '2 years', created_at + interval '7 days') < clock()
       AND NOT EXISTS (SELECT FROM grants WHERE client_id = c.id)",
];

impl Db {
    pub async fn delete_expired(&self) -> Result<(), Fault> {
        for &deletion in DELETIONS {
            let mut sweep = self.sweep().await?;
            sqlx::query(deletion).execute(sweep.conn()).await?;
            sweep.commit().await?;
        }
        Ok(())
    }
}
