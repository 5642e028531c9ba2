//! Apps that may ask for access.

use crate::{Db, Fault};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub secret_digest: Option<Vec<u8>>,
    /// The age of our copy of its metadata document, in seconds. None for a registered client.
    pub document_age: Option<i64>,
}

impl Db {
    pub async fn client(&self, id: &str) -> Result<Option<Client>, Fault> {
        let find = sqlx::query_as(
            "SELECT id, name, redirect_uris, secret_digest,
                    extract(epoch FROM clock() - fetched_at)::bigint AS document_age
             FROM oauth_clients WHERE id = $1",
        );
        Ok(find.bind(id).fetch_optional(&self.pool).await?)
    }

    /// Adds a client, or stores a newer copy of its document.
    pub async fn save_client(&self, client: &Client) -> Result<(), Fault> {
        sqlx::query(
            "INSERT INTO oauth_clients (id, name, redirect_uris, secret_digest, fetched_at)
             VALUES ($1, $2, $3, $4, clock() - $5 * interval '1 second')
             ON CONFLICT (id) DO UPDATE SET name = excluded.name,
                 redirect_uris = excluded.redirect_uris, fetched_at = excluded.fetched_at",
        )
        .bind(&client.id)
        .bind(&client.name)
        .bind(&client.redirect_uris)
        .bind(&client.secret_digest)
        .bind(client.document_age)
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
