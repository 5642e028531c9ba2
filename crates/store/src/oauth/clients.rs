//! Apps that may ask for access.

use crate::{Db, Fault};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub secret_digest: Option<Vec<u8>>,
    pub uses_device_grant: bool,
    /// The age of our copy of its metadata document, in seconds. None for a registered client.
    pub document_age: Option<i64>,
}

impl Db {
    pub async fn client(&self, id: &str) -> Result<Option<Client>, Fault> {
        let find = sqlx::query_as(
            "SELECT id, name, redirect_uris, secret_digest, uses_device_grant,
                    extract(epoch FROM clock() - fetched_at)::bigint AS document_age
             FROM oauth_clients WHERE id = $1",
        );
        Ok(find.bind(id).fetch_optional(&mut *self.conn().await?).await?)
    }

    /// Adds a client, or stores a newer copy of its document.
    pub async fn save_client(&self, client: &Client) -> Result<(), Fault> {
        sqlx::query(
            "INSERT INTO oauth_clients
                 (id, name, redirect_uris, secret_digest, uses_device_grant, fetched_at)
             VALUES ($1, $2, $3, $4, $5, clock() - $6 * interval '1 second')
             ON CONFLICT (id) DO UPDATE SET name = $2, redirect_uris = $3, uses_device_grant = $5,
                 fetched_at = excluded.fetched_at",
        )
        .bind(&client.id)
        .bind(&client.name)
        .bind(&client.redirect_uris)
        .bind(&client.secret_digest)
        .bind(client.uses_device_grant)
        .bind(client.document_age)
        .execute(&mut *self.conn().await?)
        .await?;
        Ok(())
    }
}
