//! The channels by which people get notices.

use std::time::Duration;

use lists::{CredentialId, OrgId, PersonId, Time};
use sqlx::{FromRow, types::Json};

use super::{NoticeKind, Reach};
use crate::{Directory, Fault};

#[derive(Clone, FromRow)]
pub struct Channel {
    pub id: i64,
    #[sqlx(rename = "person_id", try_from = "i64")]
    pub person: PersonId,
    #[sqlx(rename = "credential_id", try_from = "i64")]
    pub credential: CredentialId,
    /// `push`, `ntfy`, …
    pub medium: String,
    /// A digest of what tells it from the person's others of that medium.
    pub key: Vec<u8>,
    pub sealed_address: Option<Vec<u8>>,
    #[sqlx(rename = "kinds_json", json)]
    pub kinds: Vec<NoticeKind>,
    /// Why the last delivery failed, if it did.
    pub failure: Option<String>,
    pub created_at: Time,
    /// Its credential works.
    pub is_live: bool,
    reach_orgs: Option<Vec<i64>>,
    barred_orgs: Vec<i64>,
}

impl Channel {
    /// Its credential's, with the orgs that that is shut out of.
    pub fn reach(&self) -> (Reach, Vec<OrgId>) {
        let barred = self.barred_orgs.iter().copied().map(OrgId);
        (Reach::from_columns(self.reach_orgs.clone(), None), barred.collect())
    }
}

pub struct NewChannel<'a> {
    pub person: PersonId,
    pub credential: CredentialId,
    pub medium: &'a str,
    pub key: &'a [u8],
    pub sealed_address: Option<&'a [u8]>,
}

macro_rules! channels_where {
    ($condition:literal) => {
        concat!(
            "SELECT h.*, to_jsonb(h.kinds) AS kinds_json, c.reach_orgs, c.barred_orgs,
                    (least(c.expires_at, c.revoked_at) <= clock()) IS NOT TRUE AS is_live
             FROM channels h JOIN credentials c ON c.id = h.credential_id WHERE ",
            $condition
        )
    };
}

impl Directory {
    /// Oldest first.
    pub async fn channels(&mut self, person: PersonId) -> Result<Vec<Channel>, Fault> {
        let all = sqlx::query_as(channels_where!("h.person_id = $1 ORDER BY h.created_at, h.id"));
        Ok(all.bind(person.0).fetch_all(self.conn()).await?)
    }

    pub async fn channel(&mut self, id: i64) -> Result<Option<Channel>, Fault> {
        let one = sqlx::query_as(channels_where!("h.id = $1"));
        Ok(one.bind(id).fetch_optional(self.conn()).await?)
    }

    /// One that the person has already keeps its kinds. A new one has all.
    pub async fn put_channel(&mut self, new: NewChannel<'_>) -> Result<i64, Fault> {
        let put = sqlx::query_scalar(
            "INSERT INTO channels (person_id, credential_id, medium, key, sealed_address, kinds)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (person_id, medium, key) DO UPDATE
             SET credential_id = $2, sealed_address = $5 RETURNING id",
        );
        let put = put.bind(new.person.0).bind(new.credential.0).bind(new.medium);
        let put = put
            .bind(new.key)
            .bind(new.sealed_address)
            .bind(NoticeKind::ALL.map(NoticeKind::as_str));
        Ok(put.fetch_one(self.conn()).await?)
    }

    pub async fn set_channel_kinds(&mut self, id: i64, kinds: &[NoticeKind]) -> Result<(), Fault> {
        let set = sqlx::query(
            "UPDATE channels SET kinds = ARRAY(SELECT jsonb_array_elements_text($2)) WHERE id = $1",
        );
        set.bind(id).bind(Json(kinds)).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn set_channel_failure(&mut self, id: i64, why: Option<&str>) -> Result<(), Fault> {
        let set = sqlx::query("UPDATE channels SET failure = $2 WHERE id = $1");
        set.bind(id).bind(why).execute(self.conn()).await?;
        Ok(())
    }

    /// With its credential, if that is its own.
    pub async fn delete_channel(&mut self, id: i64) -> Result<(), Fault> {
        let delete = sqlx::query(
            "WITH gone AS (DELETE FROM channels WHERE id = $1 RETURNING credential_id)
             DELETE FROM credentials WHERE kind = 'channel' AND id = (SELECT credential_id FROM gone)",
        );
        delete.bind(id).execute(self.conn()).await?;
        Ok(())
    }

    /// In place of the login's last one.
    pub async fn put_slack_code(
        &mut self,
        login: CredentialId,
        digest: &[u8],
        life: Duration,
    ) -> Result<(), Fault> {
        let put = sqlx::query(
            "INSERT INTO slack_codes (credential_id, digest, expires_at) VALUES ($1, $2, clock() + $3)
             ON CONFLICT (credential_id) DO UPDATE SET digest = $2, expires_at = excluded.expires_at",
        );
        put.bind(login.0).bind(digest).bind(life).execute(self.conn()).await?;
        Ok(())
    }

    /// The login that made it, if it is still good.
    pub async fn spend_slack_code(&mut self, digest: &[u8]) -> Result<Option<CredentialId>, Fault> {
        let spend = sqlx::query_scalar(
            "DELETE FROM slack_codes WHERE digest = $1 AND expires_at > clock() RETURNING credential_id",
        );
        Ok(spend.bind(digest).fetch_optional(self.conn()).await?.map(CredentialId))
    }

    /// Records `offered` if the database has no key for Web Push yet, and gives the one that it has.
    pub async fn settle_push_key(&mut self, offered: &[u8]) -> Result<Vec<u8>, Fault> {
        let settle = sqlx::query_scalar(
            "UPDATE installation SET sealed_push_key = coalesce(sealed_push_key, $1) RETURNING sealed_push_key",
        );
        Ok(settle.bind(offered).fetch_one(self.conn()).await?)
    }
}
