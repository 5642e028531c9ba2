//! People's accounts at outside providers.

use lists::{Person, PersonId};

use crate::{Directory, Fault};

impl Directory {
    pub async fn identity_owner(
        &mut self,
        provider: &str,
        subject: &str,
    ) -> Result<Option<Person>, Fault> {
        let owner: Option<(i64, String)> = sqlx::query_as(
            "SELECT p.id, p.name FROM identities i JOIN people p ON p.id = i.person_id
             WHERE i.provider = $1 AND i.subject = $2",
        )
        .bind(provider)
        .bind(subject)
        .fetch_optional(self.conn())
        .await?;
        Ok(owner.map(|(id, name)| Person { id: PersonId(id), name }))
    }

    pub async fn identity_providers(&mut self, person: PersonId) -> Result<Vec<String>, Fault> {
        let providers =
            sqlx::query_scalar("SELECT DISTINCT provider FROM identities WHERE person_id = $1");
        Ok(providers.bind(person.0).fetch_all(self.conn()).await?)
    }

    /// False if somebody has it already.
    pub async fn insert_identity(
        &mut self,
        provider: &str,
        subject: &str,
        person: PersonId,
    ) -> Result<bool, Fault> {
        let insert = sqlx::query(
            "INSERT INTO identities (provider, subject, person_id) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING",
        );
        let inserted =
            insert.bind(provider).bind(subject).bind(person.0).execute(self.conn()).await?;
        Ok(inserted.rows_affected() > 0)
    }

    /// False if the person had none at this provider.
    pub async fn delete_identities(
        &mut self,
        provider: &str,
        person: PersonId,
    ) -> Result<bool, Fault> {
        let delete = sqlx::query("DELETE FROM identities WHERE provider = $1 AND person_id = $2");
        Ok(delete.bind(provider).bind(person.0).execute(self.conn()).await?.rows_affected() > 0)
    }
}
