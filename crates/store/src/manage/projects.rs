//! An org's projects, and who is on them.

use lists::{PersonId, ProjectId, Time};

use super::Member;
use crate::{Directory, Fault, directory::ProjectRole};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OrgProject {
    #[sqlx(try_from = "i64")]
    pub id: ProjectId,
    pub slug: String,
    pub name: String,
    pub archived_at: Option<Time>,
    pub created_at: Time,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ProjectMember {
    #[sqlx(try_from = "i64")]
    pub project: ProjectId,
    #[sqlx(flatten)]
    pub member: Member,
    #[sqlx(rename = "project_role")]
    pub role: ProjectRole,
}

impl Directory {
    /// By slug: all projects or those that `only_of` is on, or the one of these with this slug.
    pub async fn org_projects(
        &mut self,
        only_of: Option<PersonId>,
        slug: Option<&str>,
    ) -> Result<Vec<OrgProject>, Fault> {
        let projects = sqlx::query_as(
            "SELECT id, slug, name, archived_at, created_at FROM projects p
             WHERE org_id = (SELECT current_org()) AND slug = coalesce($2, slug)
               AND ($1::bigint IS NULL OR EXISTS (
                   SELECT FROM project_members pm
                   WHERE (pm.org_id, pm.project_id, pm.person_id) = (p.org_id, p.id, $1)))
             ORDER BY slug COLLATE \"C\"",
        );
        Ok(projects.bind(only_of.map(|id| id.0)).bind(slug).fetch_all(self.conn()).await?)
    }

    /// By slug: those that a person started, and is on as an editor.
    pub async fn projects_started_by(
        &mut self,
        person: PersonId,
    ) -> Result<Vec<OrgProject>, Fault> {
        let projects = sqlx::query_as(
            "SELECT p.id, p.slug, p.name, p.archived_at, p.created_at FROM projects p
             JOIN project_members pm ON (pm.org_id, pm.project_id) = (p.org_id, p.id)
             WHERE p.org_id = (SELECT current_org()) AND p.started_by = $1
               AND pm.person_id = $1 AND pm.role = 'editor'
             ORDER BY p.slug COLLATE \"C\"",
        );
        Ok(projects.bind(person.0).fetch_all(self.conn()).await?)
    }

    /// The members of all these projects, in the order that they joined the org.
    pub async fn members_of_projects(
        &mut self,
        projects: &[ProjectId],
    ) -> Result<Vec<ProjectMember>, Fault> {
        let members = sqlx::query_as(
            "SELECT pm.project_id AS project, pm.role AS project_role,
                    p.id, p.name, p.email, m.role, m.created_at AS joined_at
             FROM project_members pm
             JOIN members m USING (org_id, person_id) JOIN people p ON p.id = pm.person_id
             WHERE pm.org_id = (SELECT current_org()) AND pm.project_id = ANY ($1)
             ORDER BY m.created_at, p.id",
        );
        let ids: Vec<_> = projects.iter().map(|id| id.0).collect();
        Ok(members.bind(ids).fetch_all(self.conn()).await?)
    }

    /// Writes the project's name and whether it is archived. False if another has that name.
    pub async fn update_project(&mut self, project: &OrgProject) -> Result<bool, Fault> {
        let updated = sqlx::query(
            "UPDATE projects p SET name = $2, folded_name = $3, archived_at = $4
             WHERE org_id = (SELECT current_org()) AND id = $1 AND NOT EXISTS (
                 SELECT FROM projects other
                 WHERE other.org_id = p.org_id AND other.folded_name = $3 AND other.id <> $1)",
        )
        .bind(project.id.0)
        .bind(&project.name)
        .bind(lists::text::fold(&project.name))
        .bind(project.archived_at)
        .execute(self.conn())
        .await?;
        Ok(updated.rows_affected() > 0)
    }

    /// Deletes the project, all that is in it, and the credentials that reached nothing else. Its
    /// usage and figures stay.
    pub async fn delete_project(&mut self, project: ProjectId) -> Result<(), Fault> {
        self.revoke_confined(None, Some(project)).await?;
        self.forget_replies(Some(project)).await?;
        let delete =
            sqlx::query(
            "WITH gone AS (
                 DELETE FROM projects WHERE org_id = (SELECT current_org()) AND id = $1 RETURNING org_id, id, slug)
             INSERT INTO former_projects SELECT * FROM gone",
        );
        delete.bind(project.0).execute(self.conn()).await?;
        Ok(())
    }

    pub async fn take_off_project(
        &mut self,
        project: ProjectId,
        person: PersonId,
    ) -> Result<(), Fault> {
        let delete = sqlx::query(
            "DELETE FROM project_members
             WHERE org_id = (SELECT current_org()) AND project_id = $1 AND person_id = $2",
        );
        delete.bind(project.0).bind(person.0).execute(self.conn()).await?;
        Ok(())
    }
}
