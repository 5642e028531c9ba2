//! People's private calendar feeds.

use lists::{CredentialId, PersonId};

use crate::{Directory, Fault};

impl Directory {
    pub async fn add_calendar_feed(
        &mut self,
        person: PersonId,
        credential: CredentialId,
        digest: &[u8],
    ) -> Result<(), Fault> {
        let add = sqlx::query(
            "INSERT INTO calendar_feeds (person_id, credential_id, digest) VALUES ($1, $2, $3)",
        );
        add.bind(person.0).bind(credential.0).bind(digest).execute(self.conn()).await?;
        Ok(())
    }

    /// False if the person had none.
    pub async fn delete_calendar_feed(&mut self, person: PersonId) -> Result<bool, Fault> {
        let delete = sqlx::query(
            "DELETE FROM credentials WHERE id = (SELECT credential_id FROM calendar_feeds WHERE person_id = $1)",
        );
        Ok(delete.bind(person.0).execute(self.conn()).await?.rows_affected() > 0)
    }

    pub async fn has_calendar_feed(&mut self, person: PersonId) -> Result<bool, Fault> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM calendar_feeds f JOIN credentials c ON c.id = f.credential_id
                            WHERE f.person_id = $1 AND c.revoked_at IS NULL)",
        );
        Ok(query.bind(person.0).fetch_one(self.conn()).await?)
    }

    pub async fn calendar_feed(&mut self, digest: &[u8]) -> Result<Option<CredentialId>, Fault> {
        let query =
            sqlx::query_scalar("SELECT credential_id FROM calendar_feeds WHERE digest = $1");
        Ok(query.bind(digest).fetch_optional(self.conn()).await?.map(CredentialId))
    }
}
