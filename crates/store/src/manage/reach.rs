//! What reaches one project. Credentials are judged by `reachable`, as each of their calls is.

use lists::{CredentialId, PersonId, ProjectId, Time, run::Profile};

use super::Makers;
use crate::{
    Directory, Fault,
    directory::{CredentialKind, Reach, Scope},
};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ReachingCredential {
    #[sqlx(try_from = "i64")]
    pub id: CredentialId,
    #[sqlx(rename = "person_id", try_from = "i64")]
    pub person: PersonId,
    pub kind: CredentialKind,
    pub name: String,
    pub scope: Scope,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
    #[sqlx(flatten)]
    pub makers: Makers,
    reach_orgs: Option<Vec<i64>>,
    reach_projects: Option<Vec<i64>>,
}

impl ReachingCredential {
    pub fn reach(&self) -> Reach {
        Reach::from_columns(self.reach_orgs.clone(), self.reach_projects.clone())
    }
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct KnownRunner {
    pub id: i64,
    #[sqlx(rename = "person_id", try_from = "i64")]
    pub person: PersonId,
    #[sqlx(json)]
    pub profile: Profile,
    pub heard_at: Time,
}

impl Directory {
    /// Oldest first.
    pub async fn credentials_reaching(
        &mut self,
        project: ProjectId,
    ) -> Result<Vec<ReachingCredential>, Fault> {
        let all = sqlx::query_as(
            "SELECT c.* FROM members m JOIN credentials c USING (person_id)
             WHERE m.org_id = (SELECT current_org()) AND c.revoked_at IS NULL AND (c.expires_at <= clock()) IS NOT TRUE
               AND NOT EXISTS (SELECT FROM grants WHERE credential_id = c.id AND started_at IS NULL)
               AND EXISTS (SELECT FROM reachable(c) r WHERE r.id = $1)
             ORDER BY c.created_at, c.id",
        );
        Ok(all.bind(project.0).fetch_all(self.conn()).await?)
    }

    /// When each member last used a credential that is for this org, also one that no longer gets in.
    pub async fn last_uses(&mut self) -> Result<Vec<(PersonId, Time)>, Fault> {
        let last = sqlx::query_as(
            "SELECT m.person_id, max(c.last_used_at) FROM members m JOIN credentials c USING (person_id)
             WHERE m.org_id = (SELECT current_org()) AND c.last_used_at IS NOT NULL
               AND (c.reach_orgs IS NULL OR m.org_id = ANY (c.reach_orgs)) AND m.org_id <> ALL (c.barred_orgs)
             GROUP BY 1",
        );
        Ok(last
            .fetch_all(self.conn())
            .await?
            .into_iter()
            .map(|(id, at)| (PersonId(id), at))
            .collect())
    }

    pub async fn runners_of(&mut self, project: ProjectId) -> Result<Vec<KnownRunner>, Fault> {
        let all = sqlx::query_as(
            "SELECT * FROM runners WHERE org_id = (SELECT current_org()) AND project_id = $1 ORDER BY id",
        );
        Ok(all.bind(project.0).fetch_all(self.conn()).await?)
    }

    /// When each webhook was last sent something of the project.
    pub async fn last_deliveries(&mut self, project: ProjectId) -> Result<Vec<(i64, Time)>, Fault> {
        let last = sqlx::query_as(
            "SELECT w.id, d.attempted_at FROM webhooks w, LATERAL (
                 SELECT attempted_at FROM deliveries
                 WHERE org_id = w.org_id AND webhook_id = w.id AND project_id = $1 AND attempted_at IS NOT NULL
                 ORDER BY created_at DESC LIMIT 1) d
             WHERE w.org_id = (SELECT current_org())",
        );
        Ok(last.bind(project.0).fetch_all(self.conn()).await?)
    }

    /// The names of people, who may have left the org since.
    pub async fn names_of(
        &mut self,
        people: &[PersonId],
    ) -> Result<Vec<(PersonId, String)>, Fault> {
        let names = sqlx::query_as("SELECT id, name FROM people WHERE id = ANY ($1)");
        let names =
            names.bind(Vec::from_iter(people.iter().map(|id| id.0))).fetch_all(self.conn()).await?;
        Ok(names.into_iter().map(|(id, name)| (PersonId(id), name)).collect())
    }
}
