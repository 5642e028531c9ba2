//! API tokens, as their owners and their orgs' admins see them.

use lists::{CredentialId, OrgId, PersonId, ProjectId, Time};

use super::Makers;
use crate::{
    Directory, Fault,
    directory::{Reach, Scope},
};

/// A token that is not revoked. It may have expired or been paused, within the last 30 days.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Token {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    pub name: String,
    pub scope: Scope,
    #[sqlx(try_from = "i64")]
    pub owner: PersonId,
    pub owner_name: String,
    pub of_service_account: bool,
    /// The slug of the one org that it reaches.
    pub org: Option<String>,
    /// The slug of the one project that it reaches.
    pub project: Option<String>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
    /// Why it is paused, if it is.
    pub paused_reason: Option<String>,
    /// The slugs of the orgs whose admins have shut it out. Only its owner is told.
    pub revoked_in: Vec<String>,
    /// The slugs of the orgs whose rules keep it out. An org's admin is told only of theirs.
    pub kept_out_of: Vec<String>,
    #[sqlx(flatten)]
    pub makers: Makers,
    reach_orgs: Option<Vec<i64>>,
    reach_projects: Option<Vec<i64>>,
}

impl Token {
    pub fn reach(&self) -> Reach {
        Reach::from_columns(self.reach_orgs.clone(), self.reach_projects.clone())
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now)
    }
}

macro_rules! tokens_where {
    ($condition:literal) => {
        concat!(
            "SELECT c.id, c.name, c.scope, c.person_id AS owner, owner.name AS owner_name,
                    o.slug AS org, p.slug AS project, c.reach_orgs, c.reach_projects,
                    c.created_at, c.expires_at, c.last_used_at, c.paused_reason,
                    owner.email IS NULL AS of_service_account, c.made_by, c.made_with,
                    ARRAY(SELECT slug FROM holds(c) WHERE org = coalesce(current_org(), org) ORDER BY 1) AS kept_out_of,
                    ARRAY(SELECT barred.slug FROM orgs barred JOIN members m ON m.org_id = barred.id
                          WHERE barred.id = ANY (c.barred_orgs) AND m.person_id = c.person_id
                            AND (c.reach_orgs IS NULL OR barred.id = ANY (c.reach_orgs))
                            AND c.person_id = (SELECT current_person()) ORDER BY 1) AS revoked_in
             FROM credentials c JOIN people owner ON owner.id = c.person_id
             LEFT JOIN orgs o ON o.id = c.reach_orgs[1]
             LEFT JOIN projects p ON (p.org_id, p.id) = (o.id, c.reach_projects[1])
             WHERE c.kind = 'token' AND (c.revoked_at IS NULL OR c.paused_reason IS NOT NULL) AND ",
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

    /// A paused token is a revoked one that can be brought back until it is swept.
    pub async fn pause_token(&mut self, id: CredentialId, reason: &str) -> Result<(), Fault> {
        let pause = sqlx::query(
            "UPDATE credentials SET revoked_at = clock(), paused_reason = $2
             WHERE id = $1 AND revoked_at IS NULL",
        );
        pause.bind(id.0).bind(reason).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn resume_token(&mut self, id: CredentialId) -> Result<(), Fault> {
        let resume = sqlx::query(
            "UPDATE credentials SET revoked_at = NULL, paused_reason = NULL
             WHERE id = $1 AND paused_reason IS NOT NULL",
        );
        resume.bind(id.0).execute(self.conn()).await?;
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
            "UPDATE credentials c SET revoked_at = clock(), paused_reason = NULL FROM members m
             WHERE m.org_id = (SELECT current_org()) AND m.person_id = coalesce($1, m.person_id)
               AND c.person_id = m.person_id AND (c.revoked_at IS NULL OR c.paused_reason IS NOT NULL)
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
