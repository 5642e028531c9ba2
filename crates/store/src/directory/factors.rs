//! People's second factors: passkeys, authenticator apps and recovery codes.

use lists::{CredentialId, PersonId, Time};
use serde_json::Value;

use crate::{Directory, Fault};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct StoredPasskey {
    pub id: i64,
    #[sqlx(rename = "person_id", try_from = "i64")]
    pub person: PersonId,
    pub handle: Vec<u8>,
    pub name: String,
    pub body: Value,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
}

impl Directory {
    pub async fn has_second_factor(&mut self, person: PersonId) -> Result<bool, Fault> {
        let has = sqlx::query_scalar("SELECT has_second_factor($1)");
        Ok(has.bind(person.0).fetch_one(self.conn()).await?)
    }

    /// The same. None is then added until the commit.
    pub async fn hold_second_factor(&mut self, person: PersonId) -> Result<bool, Fault> {
        let hold = sqlx::query("SELECT FROM people WHERE id = $1 FOR SHARE");
        hold.bind(person.0).execute(self.conn()).await?;
        self.has_second_factor(person).await
    }

    /// Oldest first.
    pub async fn passkeys_of(&mut self, person: PersonId) -> Result<Vec<StoredPasskey>, Fault> {
        let all = sqlx::query_as("SELECT * FROM passkeys WHERE person_id = $1 ORDER BY created_at");
        Ok(all.bind(person.0).fetch_all(self.conn()).await?)
    }

    /// Its uses take turns, so that its counter only rises.
    pub async fn lock_passkey(&mut self, handle: &[u8]) -> Result<Option<StoredPasskey>, Fault> {
        let lock = sqlx::query_as("SELECT * FROM passkeys WHERE handle = $1 FOR UPDATE");
        Ok(lock.bind(handle).fetch_optional(self.conn()).await?)
    }

    /// False if somebody has it already.
    pub async fn insert_passkey(
        &mut self,
        person: PersonId,
        handle: &[u8],
        name: &str,
        body: &Value,
    ) -> Result<bool, Fault> {
        let insert = sqlx::query(
            "INSERT INTO passkeys (person_id, handle, name, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(person.0).bind(handle).bind(name).bind(body);
        Ok(insert.execute(self.conn()).await?.rows_affected() > 0)
    }

    pub async fn note_passkey_use(&mut self, id: i64, body: &Value) -> Result<(), Fault> {
        let note =
            sqlx::query("UPDATE passkeys SET body = $2, last_used_at = clock() WHERE id = $1");
        note.bind(id).bind(body).execute(self.conn()).await?;
        Ok(())
    }

    /// Gives its name, if the person had it.
    pub async fn delete_passkey(
        &mut self,
        person: PersonId,
        id: i64,
    ) -> Result<Option<String>, Fault> {
        let delete = sqlx::query_scalar(
            "DELETE FROM passkeys WHERE person_id = $1 AND id = $2 RETURNING name",
        );
        Ok(delete.bind(person.0).bind(id).fetch_optional(self.conn()).await?)
    }

    /// The sealed key that is being set up by this login in its first hour, or with none the one in use.
    pub async fn totp_key(
        &mut self,
        person: PersonId,
        offered_to: Option<CredentialId>,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let key = sqlx::query_scalar(
            "SELECT sealed_key FROM totp_keys WHERE person_id = $1 AND offered_to IS NOT DISTINCT FROM $2
               AND NOT EXISTS (SELECT FROM credentials WHERE id = $2 AND created_at < clock() - interval '1 hour')",
        );
        Ok(key.bind(person.0).bind(offered_to.map(|id| id.0)).fetch_optional(self.conn()).await?)
    }

    /// In place of any earlier offer. False if the person has a key in use.
    pub async fn offer_totp_key(
        &mut self,
        person: PersonId,
        login: CredentialId,
        sealed: &[u8],
    ) -> Result<bool, Fault> {
        let offer = sqlx::query(
            "INSERT INTO totp_keys AS old (person_id, offered_to, sealed_key) VALUES ($1, $2, $3)
             ON CONFLICT (person_id) DO UPDATE SET offered_to = $2, sealed_key = $3
             WHERE old.offered_to IS NOT NULL",
        );
        Ok(offer
            .bind(person.0)
            .bind(login.0)
            .bind(sealed)
            .execute(self.conn())
            .await?
            .rows_affected()
            > 0)
    }

    /// Takes the code of one time step, and so puts the key in use. False if one as late was taken.
    pub async fn spend_totp_step(&mut self, person: PersonId, step: i64) -> Result<bool, Fault> {
        let spend = sqlx::query(
            "UPDATE totp_keys SET last_step = $2, offered_to = NULL WHERE person_id = $1 AND last_step < $2",
        );
        Ok(spend.bind(person.0).bind(step).execute(self.conn()).await?.rows_affected() > 0)
    }

    /// Whether the person had one in use.
    pub async fn delete_totp_key(&mut self, person: PersonId) -> Result<bool, Fault> {
        let delete = sqlx::query_scalar(
            "DELETE FROM totp_keys WHERE person_id = $1 RETURNING offered_to IS NULL",
        );
        Ok(delete.bind(person.0).fetch_optional(self.conn()).await?.unwrap_or_default())
    }

    pub async fn count_recovery_codes(&mut self, person: PersonId) -> Result<i64, Fault> {
        let count = sqlx::query_scalar("SELECT count(*) FROM recovery_codes WHERE person_id = $1");
        Ok(count.bind(person.0).fetch_one(self.conn()).await?)
    }

    pub async fn replace_recovery_codes(
        &mut self,
        person: PersonId,
        digests: &[Vec<u8>],
    ) -> Result<(), Fault> {
        let replace = sqlx::query(
            "WITH old AS (DELETE FROM recovery_codes WHERE person_id = $1)
             INSERT INTO recovery_codes (person_id, digest) SELECT $1, unnest($2::bytea[])",
        );
        replace.bind(person.0).bind(digests).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn spend_recovery_code(
        &mut self,
        person: PersonId,
        digest: &[u8],
    ) -> Result<bool, Fault> {
        let spend = sqlx::query("DELETE FROM recovery_codes WHERE person_id = $1 AND digest = $2");
        Ok(spend.bind(person.0).bind(digest).execute(self.conn()).await?.rows_affected() > 0)
    }
}
