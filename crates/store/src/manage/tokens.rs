//! API tokens, as their owners and their orgs' admins see them.

use lists::{CredentialId, OrgId, PersonId, ProjectId, Time};

use crate::{
    Directory, Fault,
    directory::{Reach, Scope},
};

/// A token that is not revoked. It may have expired, within the last 30 days.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Token {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    pub name: String,
    pub scope: Scope,
    #[sqlx(try_from = "i64")]
    pub owner: PersonId,
    pub owner_name: String,
    /// The slug of the one org that it reaches.
    pub org: Option<String>,
    /// The slug of the one project that it reaches.
    pub project: Option<String>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
    reach_orgs: Option<Vec<i64>>,
    reach_projects: Option<Vec<i64>>,
}

impl Token {
    pub fn reach(&self) -> Reach {
        Reach::from_columns(self.reach_orgs.clone(), self.reach_projects.clone())
    }
}

macro_rules! tokens_where {
    ($condition:literal) => {
        concat!(
            "SELECT c.id, c.name, c.scope, c.person_id AS owner, owner.name AS owner_name,
                    o.slug AS org, p.slug AS project, c.reach_orgs, c.reach_projects,
                    c.created_at, c.expires_at, c.last_used_at
             FROM credentials c JOIN people owner ON owner.id = c.person_id
             LEFT JOIN orgs o ON o.id = c.reach_orgs[1]
             LEFT JOIN projects p ON (p.org_id, p.id) = (o.id, c.reach_projects[1])
             WHERE c.kind = 'token' AND c.revoked_at IS NULL AND ",
            $condition,
            " ORDER BY c.created_at, c.id"
        )
    };
}

impl Directory {
    /// A person's tokens in every org, oldest first.
    pub async fn tokens_of(&mut self, person: PersonId) -> Result<Vec<Token>, Fault> {
        let tokens = sqlx::query_as(tokens_where!("c.person_id = $1"));
        Ok(tokens.bind(person.0).fetch_all(self.conn()).await?)
    }

    /// The members' tokens that reach the org, oldest first.
    pub async fn org_tokens(&mut self) -> Result<Vec<Token>, Fault> {
        let tokens = sqlx::query_as(tokens_where!(
            "c.person_id IN (SELECT person_id FROM members WHERE org_id = (SELECT current_org()))
             AND (c.reach_orgs IS NULL OR current_org() = ANY (c.reach_orgs))
             AND current_org() <> ALL (c.barred_orgs)"
        ));
        Ok(tokens.fetch_all(self.conn()).await?)
    }

    /// Shuts a token out of these orgs, and leaves it working in the others.
    pub async fn bar_token(&mut self, id: CredentialId, orgs: &[OrgId]) -> Result<(), Fault> {
        let bar =
            sqlx::query("UPDATE credentials SET barred_orgs = barred_orgs || $2 WHERE id = $1");
        let orgs: Vec<_> = orgs.iter().map(|org| org.0).collect();
        bar.bind(id.0).bind(orgs).execute(self.conn()).await?;
        Ok(())
    }

    /// Revokes the members' credentials, or one member's, that reach nothing outside the org, or
    /// nothing outside one of its projects.
    pub async fn revoke_confined(
        &mut self,
        person: Option<PersonId>,
        project: Option<ProjectId>,
    ) -> Result<(), Fault> {
        sqlx::query(
            "UPDATE credentials c SET revoked_at = clock() FROM members m
             WHERE m.org_id = (SELECT current_org()) AND m.person_id = coalesce($1, m.person_id)
               AND c.person_id = m.person_id AND c.revoked_at IS NULL
               AND m.org_id = ALL (c.reach_orgs)
               AND ($2::bigint IS NULL OR $2 = ALL (c.reach_projects))",
        )
        .bind(person.map(|id| id.0))
        .bind(project.map(|id| id.0))
        .execute(self.conn())
        .await?;
        Ok(())
    }
}
