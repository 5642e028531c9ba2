//! Making orgs and projects, and putting people in them.

use lists::{OrgId, PersonId, ProjectId};

use super::{OrgRole, ProjectRole};
use crate::{Directory, Fault};

/// An org, as one of its members sees it.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Membership {
    #[sqlx(try_from = "i64")]
    pub org: OrgId,
    pub slug: String,
    pub name: String,
    pub role: OrgRole,
    pub suspended: bool,
}

/// How much of its limits an org has used.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Room {
    pub projects: i32,
    pub max_projects: i32,
    pub members: i32,
    pub max_members: i32,
}

impl Directory {
    /// None if the slug is taken.
    pub async fn insert_org(&mut self, slug: &str, name: &str) -> Result<Option<OrgId>, Fault> {
        let insert = sqlx::query_scalar(
            "INSERT INTO orgs (slug, name) VALUES ($1, $2) ON CONFLICT (slug) DO NOTHING RETURNING id",
        );
        Ok(insert.bind(slug).bind(name).fetch_optional(self.conn()).await?.map(OrgId))
    }

    pub async fn org_by_slug(&mut self, slug: &str) -> Result<Option<OrgId>, Fault> {
        let find = sqlx::query_scalar("SELECT id FROM orgs WHERE slug = $1");
        Ok(find.bind(slug).fetch_optional(self.conn()).await?.map(OrgId))
    }

    /// The orgs of the transaction's person.
    pub async fn memberships(&mut self) -> Result<Vec<Membership>, Fault> {
        let all = sqlx::query_as(
            "SELECT o.id AS org, o.slug, o.name, m.role, o.suspended_at IS NOT NULL AS suspended
             FROM members m JOIN orgs o ON o.id = m.org_id
             WHERE m.person_id = (SELECT current_person()) ORDER BY o.slug",
        );
        Ok(all.fetch_all(self.conn()).await?)
    }

    /// The project at `org/project`, if the transaction's person can use it.
    pub async fn own_project(&mut self, path: &str) -> Result<Option<(OrgId, ProjectId)>, Fault> {
        let found: Option<(i64, i64)> = sqlx::query_as(
            "SELECT p.org_id, p.id
             FROM members m JOIN orgs o ON o.id = m.org_id JOIN projects p ON p.org_id = o.id
             WHERE m.person_id = (SELECT current_person()) AND o.slug || '/' || p.slug = $1
               AND (m.role <> 'member' OR EXISTS (
                   SELECT FROM project_members pm
                   WHERE (pm.org_id, pm.project_id, pm.person_id) = (p.org_id, p.id, m.person_id)))",
        )
        .bind(path)
        .fetch_optional(self.conn())
        .await?;
        Ok(found.map(|(org, project)| (OrgId(org), ProjectId(project))))
    }

    /// Enters `org` and locks it, so that the counts hold until the transaction ends.
    pub async fn enter_to_add(&mut self, org: OrgId) -> Result<Room, Fault> {
        self.enter(org).await?;
        let lock = sqlx::query("SELECT FROM orgs WHERE id = $1 FOR NO KEY UPDATE");
        lock.bind(org.0).execute(self.conn()).await?;
        let room = sqlx::query_as(
            "SELECT max_projects, (SELECT count(*) FROM projects WHERE org_id = $1)::int AS projects,
                    max_members, (SELECT count(*) FROM members WHERE org_id = $1)::int AS members
             FROM orgs WHERE id = $1",
        );
        Ok(room.bind(org.0).fetch_one(self.conn()).await?)
    }

    /// Adds to the entered org. False if the person is a member already.
    pub async fn insert_member(&mut self, person: PersonId, role: OrgRole) -> Result<bool, Fault> {
        let inserted = sqlx::query(
            "INSERT INTO members (org_id, person_id, role) VALUES (current_org(), $1, $2)
             ON CONFLICT DO NOTHING",
        )
        .bind(person.0)
        .bind(role.as_str())
        .execute(self.conn())
        .await?;
        Ok(inserted.rows_affected() > 0)
    }

    /// Adds to the entered org. None if the slug or the name is taken.
    pub async fn insert_project(
        &mut self,
        slug: &str,
        name: &str,
        started_by: Option<PersonId>,
    ) -> Result<Option<ProjectId>, Fault> {
        let id = sqlx::query_scalar(
            "INSERT INTO projects (org_id, slug, name, folded_name, started_by)
             VALUES (current_org(), $1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING id",
        )
        .bind(slug)
        .bind(name)
        .bind(lists::text::fold(name))
        .bind(started_by.map(|id| id.0))
        .fetch_optional(self.conn())
        .await?;
        Ok(id.map(ProjectId))
    }

    /// Puts a member of the entered org on one of its projects, or changes their role there.
    pub async fn put_on_project(
        &mut self,
        project: ProjectId,
        person: PersonId,
        role: ProjectRole,
    ) -> Result<(), Fault> {
        sqlx::query(
            "INSERT INTO project_members (org_id, project_id, person_id, role)
             VALUES (current_org(), $1, $2, $3)
             ON CONFLICT (org_id, project_id, person_id) DO UPDATE SET role = excluded.role",
        )
        .bind(project.0)
        .bind(person.0)
        .bind(role.as_str())
        .execute(self.conn())
        .await?;
        Ok(())
    }
}
