//! An org's people and service accounts.

use lists::{PersonId, Time};

use crate::{Directory, Fault, directory::OrgRole};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Member {
    #[sqlx(try_from = "i64")]
    pub id: PersonId,
    pub name: String,
    /// None for a service account.
    pub email: Option<String>,
    pub role: OrgRole,
    pub joined_at: Time,
}

impl Member {
    pub fn is_service_account(&self) -> bool {
        self.email.is_none()
    }

    /// What the audit log calls them.
    pub fn label(&self) -> &str {
        self.email.as_deref().unwrap_or(&self.name)
    }
}

impl Directory {
    /// In the order that they joined.
    pub async fn org_members(&mut self) -> Result<Vec<Member>, Fault> {
        let members = sqlx::query_as(
            "SELECT p.id, p.name, p.email, m.role, m.created_at AS joined_at
             FROM members m JOIN people p ON p.id = m.person_id
             WHERE m.org_id = (SELECT current_org()) ORDER BY m.created_at, p.id",
        );
        Ok(members.fetch_all(self.conn()).await?)
    }

    pub async fn org_member(&mut self, person: PersonId) -> Result<Option<Member>, Fault> {
        let member = sqlx::query_as(
            "SELECT p.id, p.name, p.email, m.role, m.created_at AS joined_at
             FROM members m JOIN people p ON p.id = m.person_id
             WHERE m.org_id = (SELECT current_org()) AND m.person_id = $1",
        );
        Ok(member.bind(person.0).fetch_optional(self.conn()).await?)
    }

    pub async fn count_owners(&mut self) -> Result<i64, Fault> {
        let count = sqlx::query_scalar(
            "SELECT count(*) FROM members WHERE org_id = (SELECT current_org()) AND role = 'owner'",
        );
        Ok(count.fetch_one(self.conn()).await?)
    }

    pub async fn set_member_role(&mut self, person: PersonId, role: OrgRole) -> Result<(), Fault> {
        let set = sqlx::query(
            "UPDATE members SET role = $2 WHERE org_id = (SELECT current_org()) AND person_id = $1",
        );
        set.bind(person.0).bind(role.as_str()).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn delete_member(&mut self, person: PersonId) -> Result<(), Fault> {
        let delete = sqlx::query(
            "WITH noted AS (
                 INSERT INTO former_members (org_id, email, person_id)
                 SELECT current_org(), lower(email), id FROM people WHERE id = $1 AND email IS NOT NULL
                 UNION SELECT org_id, lower(email), person_id FROM org_identities
                     WHERE org_id = (SELECT current_org()) AND person_id = $1
                 ON CONFLICT (org_id, email) DO UPDATE SET person_id = $1)
             DELETE FROM members WHERE org_id = (SELECT current_org()) AND person_id = $1",
        );
        delete.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn insert_service_account(&mut self, name: &str) -> Result<PersonId, Fault> {
        let insert = sqlx::query_scalar(
            "INSERT INTO people (name, service_org) VALUES ($1, current_org()) RETURNING id",
        );
        Ok(PersonId(insert.bind(name).fetch_one(self.conn()).await?))
    }

    /// Leaves the rest to the sweep. Its membership and tokens must have ended.
    pub async fn remove_service_account(&mut self, person: PersonId) -> Result<(), Fault> {
        let remove = sqlx::query("UPDATE people SET removed_at = clock() WHERE id = $1");
        remove.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    /// Deletes an account in every org, with its credentials.
    pub async fn delete_person(&mut self, person: PersonId) -> Result<(), Fault> {
        sqlx::query("DELETE FROM people WHERE id = $1").bind(person.0).execute(self.conn()).await?;
        Ok(())
    }
}
