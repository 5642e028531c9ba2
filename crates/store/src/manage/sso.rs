//! An org's own OpenID Connect provider, its domains, and whom it knows.

use lists::{OrgId, Person, PersonId, Time};

use crate::{Db, Directory, Fault};

#[derive(Clone, sqlx::FromRow)]
pub struct OrgProvider {
    pub issuer: String,
    pub client_id: String,
    pub sealed_secret: Vec<u8>,
    /// Whether a first sign-in makes a member, without an invitation.
    pub joins: bool,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OrgDomain {
    pub name: String,
    pub proved_at: Option<Time>,
}

impl Db {
    /// The org that has proved a domain, with its slug. This looks across orgs.
    pub async fn domain_holder(&self, domain: &str) -> Result<Option<(OrgId, String)>, Fault> {
        let mut sweep = self.sweep().await?;
        let find = sqlx::query_as(
            "SELECT o.id, o.slug FROM org_domains d JOIN orgs o ON o.id = d.org_id
             WHERE d.name = $1 AND d.proved_at IS NOT NULL",
        );
        let found = find.bind(domain).fetch_optional(sweep.conn()).await?;
        Ok(found.map(|(id, slug)| (OrgId(id), slug)))
    }
}

impl Directory {
    pub async fn org_provider(&mut self) -> Result<Option<OrgProvider>, Fault> {
        let find =
            sqlx::query_as("SELECT * FROM org_providers WHERE org_id = (SELECT current_org())");
        Ok(find.fetch_optional(self.conn()).await?)
    }

    pub async fn put_org_provider(&mut self, provider: &OrgProvider) -> Result<(), Fault> {
        let put = sqlx::query(
            "INSERT INTO org_providers (org_id, issuer, client_id, sealed_secret, joins)
             VALUES (current_org(), $1, $2, $3, $4)
             ON CONFLICT (org_id) DO UPDATE SET issuer = $1, client_id = $2, sealed_secret = $3, joins = $4",
        );
        let put =
            put.bind(&provider.issuer).bind(&provider.client_id).bind(&provider.sealed_secret);
        put.bind(provider.joins).execute(self.conn()).await?;
        Ok(())
    }

    /// With its identities, the logins that it made, and its word for any other.
    pub async fn delete_org_provider(&mut self) -> Result<(), Fault> {
        let delete = sqlx::query(
            "WITH ended AS (
                 UPDATE credentials c SET sso_orgs = array_remove(sso_orgs, i.org_id),
                     revoked_at = coalesce(revoked_at, CASE WHEN reach_orgs IS NOT NULL THEN clock() END)
                 FROM org_identities i
                 WHERE i.org_id = (SELECT current_org()) AND c.person_id = i.person_id AND i.org_id = ANY (sso_orgs))
             DELETE FROM org_providers WHERE org_id = (SELECT current_org())",
        );
        delete.execute(self.conn()).await?;
        Ok(())
    }

    /// By name.
    pub async fn org_domains(&mut self) -> Result<Vec<OrgDomain>, Fault> {
        let all = sqlx::query_as(
            "SELECT * FROM org_domains WHERE org_id = (SELECT current_org()) ORDER BY name",
        );
        Ok(all.fetch_all(self.conn()).await?)
    }

    /// False if the org has it already.
    pub async fn insert_domain(&mut self, name: &str) -> Result<bool, Fault> {
        let insert = sqlx::query(
            "INSERT INTO org_domains (org_id, name) VALUES (current_org(), $1) ON CONFLICT DO NOTHING",
        );
        Ok(insert.bind(name).execute(self.conn()).await?.rows_affected() > 0)
    }

    /// False if that is how it was.
    pub async fn set_domain_proved(&mut self, name: &str, is_proved: bool) -> Result<bool, Fault> {
        let set = sqlx::query(
            "UPDATE org_domains SET proved_at = CASE WHEN $2 THEN clock() END
             WHERE org_id = (SELECT current_org()) AND name = $1 AND (proved_at IS NULL) = $2",
        );
        Ok(set.bind(name).bind(is_proved).execute(self.conn()).await?.rows_affected() > 0)
    }

    pub async fn delete_domain(&mut self, name: &str) -> Result<bool, Fault> {
        let delete = sqlx::query(
            "DELETE FROM org_domains WHERE org_id = (SELECT current_org()) AND name = $1",
        );
        Ok(delete.bind(name).execute(self.conn()).await?.rows_affected() > 0)
    }

    pub async fn org_identity_owner(&mut self, subject: &str) -> Result<Option<Person>, Fault> {
        let find = sqlx::query_as(
            "SELECT p.id, p.name FROM org_identities i JOIN people p ON p.id = i.person_id
             WHERE i.org_id = (SELECT current_org()) AND i.subject = $1",
        );
        let found = find.bind(subject).fetch_optional(self.conn()).await?;
        Ok(found.map(|(id, name)| Person { id: PersonId(id), name }))
    }

    /// The address that the provider knows this person by, if it knows them.
    pub async fn org_identity_of(&mut self, person: PersonId) -> Result<Option<String>, Fault> {
        let find = sqlx::query_scalar(
            "SELECT email FROM org_identities WHERE org_id = (SELECT current_org()) AND person_id = $1",
        );
        Ok(find.bind(person.0).fetch_optional(self.conn()).await?)
    }

    /// In place of any that the person had there.
    pub async fn put_org_identity(
        &mut self,
        subject: &str,
        email: &str,
        person: PersonId,
    ) -> Result<(), Fault> {
        let put = sqlx::query(
            "INSERT INTO org_identities (org_id, subject, email, person_id) VALUES (current_org(), $1, $2, $3)
             ON CONFLICT (org_id, person_id) DO UPDATE SET subject = $1, email = $2",
        );
        put.bind(subject).bind(email).bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn delete_org_identity(&mut self, person: PersonId) -> Result<(), Fault> {
        let delete = sqlx::query(
            "DELETE FROM org_identities WHERE org_id = (SELECT current_org()) AND person_id = $1",
        );
        delete.bind(person.0).execute(self.conn()).await?;
        Ok(())
    }

    /// By the account, or by an address that it had here.
    pub async fn was_member(&mut self, person: PersonId, email: &str) -> Result<bool, Fault> {
        let was = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM former_members
                 WHERE org_id = (SELECT current_org()) AND (person_id = $1 OR email = lower($2)))",
        );
        Ok(was.bind(person.0).bind(email).fetch_one(self.conn()).await?)
    }
}
