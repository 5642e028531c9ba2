//! Orgs as a whole.

use lists::{OrgId, ProjectId, Time};
use sqlx::Executor;

use crate::{Directory, Fault, directory::OrgRole};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Org {
    #[sqlx(try_from = "i64")]
    pub id: OrgId,
    pub slug: String,
    pub name: String,
    #[sqlx(flatten)]
    pub limits: Limits,
    #[sqlx(flatten)]
    pub rules: super::OrgRules,
    pub suspended_at: Option<Time>,
    pub created_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, sqlx::FromRow)]
pub struct Limits {
    #[sqlx(rename = "max_projects")]
    pub projects: i32,
    #[sqlx(rename = "max_members")]
    pub members: i32,
    /// 0 is no limit.
    pub calls_per_minute: i32,
}

#[derive(sqlx::FromRow)]
struct OwnOrg {
    #[sqlx(flatten)]
    org: Org,
    role: OrgRole,
}

impl Directory {
    /// The orgs of the transaction's person, or the one of them with this slug.
    pub async fn own_orgs(&mut self, slug: Option<&str>) -> Result<Vec<(Org, OrgRole)>, Fault> {
        let own = sqlx::query_as(
            "SELECT o.*, m.role FROM members m JOIN orgs o ON o.id = m.org_id
             WHERE m.person_id = (SELECT current_person()) AND o.slug = coalesce($1, o.slug)
             ORDER BY o.slug",
        );
        let own: Vec<OwnOrg> = own.bind(slug).fetch_all(self.conn()).await?;
        Ok(own.into_iter().map(|own| (own.org, own.role)).collect())
    }

    /// A page of every org on the server, by slug.
    pub async fn all_orgs(&mut self, after: &str, limit: i64) -> Result<Vec<Org>, Fault> {
        let page = sqlx::query_as("SELECT * FROM orgs WHERE slug > $1 ORDER BY slug LIMIT $2");
        Ok(page.bind(after).bind(limit).fetch_all(self.conn()).await?)
    }

    /// Enters `org` and locks it, so that changes to its members and projects take turns.
    pub async fn lock_org(&mut self, org: OrgId) -> Result<Option<Org>, Fault> {
        self.enter(org).await?;
        let lock = sqlx::query_as("SELECT * FROM orgs WHERE id = $1 FOR NO KEY UPDATE");
        Ok(lock.bind(org.0).fetch_optional(self.conn()).await?)
    }

    /// Writes the org's name, limits and suspension.
    pub async fn update_org(&mut self, org: &Org) -> Result<(), Fault> {
        sqlx::query(
            "UPDATE orgs SET name = $1, max_projects = $2, max_members = $3, calls_per_minute = $4,
                             suspended_at = $5
             WHERE id = (SELECT current_org())",
        )
        .bind(&org.name)
        .bind(org.limits.projects)
        .bind(org.limits.members)
        .bind(org.limits.calls_per_minute)
        .bind(org.suspended_at)
        .execute(self.conn())
        .await?;
        Ok(())
    }

    /// Deletes the org, all that is in it, and the credentials that reached nothing else.
    pub async fn delete_org(&mut self) -> Result<(), Fault> {
        self.revoke_confined(None, None).await?;
        self.forget_replies(None).await?;
        let delete = sqlx::query("DELETE FROM orgs WHERE id = (SELECT current_org())");
        delete.execute(self.conn()).await?;
        Ok(())
    }

    /// Deletes the replies that are kept for members' retries, since they quote items. Those of
    /// people who have left are swept within a day.
    pub(super) async fn forget_replies(&mut self, project: Option<ProjectId>) -> Result<(), Fault> {
        self.conn().execute("SET LOCAL crewlist.sweeping = 'on'").await?;
        let forget = sqlx::query(
            "DELETE FROM replies r USING members m JOIN credentials c USING (person_id)
             WHERE m.org_id = (SELECT current_org()) AND r.credential_id = c.id
               AND r.org_id = m.org_id AND r.project_id = coalesce($1, r.project_id)",
        );
        forget.bind(project.map(|id| id.0)).execute(self.conn()).await?;
        self.conn().execute("SET LOCAL crewlist.sweeping = 'off'").await?;
        Ok(())
    }

    /// The database's clock.
    pub async fn now(&mut self) -> Result<Time, Fault> {
        Ok(sqlx::query_scalar("SELECT clock()").fetch_one(self.conn()).await?)
    }
}
