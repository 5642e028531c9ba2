//! Requests of the device grant, while they wait for a person.

use std::time::Duration;

use lists::{CredentialId, Time};

use crate::{Directory, Fault, directory::Scope};

pub struct NewDeviceCode<'a> {
    pub digest: &'a [u8],
    pub user_code_digest: &'a [u8],
    pub client: &'a str,
    pub scope: Scope,
    pub resource: &'a str,
    pub life: Duration,
}

#[derive(sqlx::FromRow)]
pub struct WaitingDevice {
    pub client_id: String,
    pub scope: Scope,
    pub resource: String,
}

#[derive(sqlx::FromRow)]
pub struct DevicePoll {
    pub client_id: String,
    pub expired: bool,
    pub decided: bool,
    pub credential_id: Option<i64>,
    /// The poll before this one.
    pub polled_at: Option<Time>,
    pub now: Time,
}

impl Directory {
    /// False if the user code is in use.
    pub async fn insert_device_code(&mut self, new: NewDeviceCode<'_>) -> Result<bool, Fault> {
        let inserted = sqlx::query(
            "INSERT INTO device_codes
                 (digest, user_code_digest, client_id, scope, resource, expires_at)
             VALUES ($1, $2, $3, $4, $5, clock() + $6) ON CONFLICT DO NOTHING",
        )
        .bind(new.digest)
        .bind(new.user_code_digest)
        .bind(new.client)
        .bind(new.scope.as_str())
        .bind(new.resource)
        .bind(new.life)
        .execute(self.conn())
        .await?;
        Ok(inserted.rows_affected() > 0)
    }

    pub async fn waiting_device(
        &mut self,
        user_code: &[u8],
    ) -> Result<Option<WaitingDevice>, Fault> {
        let find = sqlx::query_as(
            "SELECT client_id, scope, resource FROM device_codes
             WHERE user_code_digest = $1 AND NOT decided AND expires_at > clock()",
        );
        Ok(find.bind(user_code).fetch_optional(self.conn()).await?)
    }

    /// No grant is a denial. False if it was decided already, or has expired.
    pub async fn decide_device(
        &mut self,
        user_code: &[u8],
        grant: Option<CredentialId>,
    ) -> Result<bool, Fault> {
        let decided = sqlx::query(
            "UPDATE device_codes SET decided = true, credential_id = $2
             WHERE user_code_digest = $1 AND NOT decided AND expires_at > clock()",
        )
        .bind(user_code)
        .bind(grant.map(|id| id.0))
        .execute(self.conn())
        .await?;
        Ok(decided.rows_affected() > 0)
    }

    pub async fn poll_device(&mut self, digest: &[u8]) -> Result<Option<DevicePoll>, Fault> {
        let poll = sqlx::query_as(
            "UPDATE device_codes d SET polled_at = clock()
             FROM device_codes earlier WHERE d.digest = $1 AND earlier.digest = $1
             RETURNING d.client_id, d.expires_at <= clock() AS expired, d.decided, d.credential_id,
                       earlier.polled_at, d.polled_at AS now",
        );
        Ok(poll.bind(digest).fetch_optional(self.conn()).await?)
    }
}
