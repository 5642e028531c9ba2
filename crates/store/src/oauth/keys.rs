//! The keys that sign access tokens.

use crate::{Db, Directory, Fault};

#[derive(sqlx::FromRow)]
pub struct SigningKey {
    pub id: String,
    pub public_key: Vec<u8>,
    pub sealed_key: Vec<u8>,
}

impl Db {
    /// Ids and public halves of the keys whose tokens can still be alive, newest first.
    pub async fn public_keys(&self) -> Result<Vec<(String, Vec<u8>)>, Fault> {
        let keys = sqlx::query_as(
            "SELECT id, public_key FROM signing_keys
             WHERE retired_at IS NULL OR retired_at > clock() - interval '2 hours'
             ORDER BY created_at DESC",
        );
        Ok(keys.fetch_all(&mut *self.conn().await?).await?)
    }
}

impl Directory {
    pub async fn signing_key(&mut self) -> Result<Option<SigningKey>, Fault> {
        let key = sqlx::query_as(
            "SELECT id, public_key, sealed_key FROM signing_keys WHERE retired_at IS NULL",
        );
        Ok(key.fetch_optional(self.conn()).await?)
    }

    /// Does nothing while another key signs.
    pub async fn offer_signing_key(&mut self, key: &SigningKey) -> Result<(), Fault> {
        sqlx::query(
            "INSERT INTO signing_keys (id, public_key, sealed_key) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING",
        )
        .bind(&key.id)
        .bind(&key.public_key)
        .bind(&key.sealed_key)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Erases the private half at once.
    pub async fn retire_signing_key(&mut self) -> Result<(), Fault> {
        sqlx::query(
            "UPDATE signing_keys SET retired_at = clock(), sealed_key = '' WHERE retired_at IS NULL",
        )
        .execute(self.conn())
        .await?;
        Ok(())
    }
}
