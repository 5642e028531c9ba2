//! Links that work once.

use std::time::Duration;

use lists::PersonId;

use super::Purpose;
use crate::{Directory, Fault};

#[derive(sqlx::FromRow)]
pub struct StoredLink {
    pub purpose: Purpose,
    pub person_id: Option<i64>,
    pub email: Option<String>,
    pub mailed: bool,
}

impl Directory {
    pub async fn insert_link(
        &mut self,
        digest: &[u8],
        link: &StoredLink,
        life: Duration,
    ) -> Result<(), Fault> {
        sqlx::query(
            "INSERT INTO links (digest, purpose, person_id, email, mailed, expires_at)
             VALUES ($1, $2, $3, $4, $5, clock() + $6)",
        )
        .bind(digest)
        .bind(link.purpose.as_str())
        .bind(link.person_id)
        .bind(&link.email)
        .bind(link.mailed)
        .bind(life)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    pub async fn link(&mut self, digest: &[u8]) -> Result<Option<StoredLink>, Fault> {
        let find = sqlx::query_as(
            "SELECT purpose, person_id, email, mailed FROM links
             WHERE digest = $1 AND expires_at > clock()",
        );
        Ok(find.bind(digest).fetch_optional(self.conn()).await?)
    }

    /// Of transactions that race for a link, one gets it.
    pub async fn spend_link(&mut self, digest: &[u8]) -> Result<Option<StoredLink>, Fault> {
        let spend = sqlx::query_as(
            "DELETE FROM links WHERE digest = $1 AND expires_at > clock()
             RETURNING purpose, person_id, email, mailed",
        );
        Ok(spend.bind(digest).fetch_optional(self.conn()).await?)
    }

    /// Deletes the links that would let someone into this account.
    pub async fn delete_entry_links(&mut self, person: PersonId) -> Result<(), Fault> {
        let delete = sqlx::query("DELETE FROM links WHERE person_id = $1 AND purpose <> 'verify'");
        delete.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }
}
