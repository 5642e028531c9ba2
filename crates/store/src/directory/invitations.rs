//! Making, finding and spending invitations.

use std::time::Duration;

use lists::{OrgId, PersonId, Time};

use super::{OrgRole, ProjectRole};
use crate::{Db, Directory, Fault};

pub struct InvitationToStore<'a> {
    pub email: &'a str,
    pub role: OrgRole,
    pub invited_by: PersonId,
    pub copied_digest: &'a [u8],
    pub mailed_digest: Option<&'a [u8]>,
    pub life: Duration,
}

#[derive(Clone, sqlx::FromRow)]
pub struct StoredInvitation {
    #[sqlx(try_from = "i64")]
    pub org_id: OrgId,
    pub id: i64,
    pub org_slug: String,
    pub org_name: String,
    pub email: String,
    pub role: OrgRole,
    pub invited_by: Option<String>,
    /// It was found by the link that went by mail.
    pub mailed: bool,
}

impl Db {
    /// The link is all that names the org, so this looks across orgs.
    pub async fn invitation(&self, digest: &[u8]) -> Result<Option<StoredInvitation>, Fault> {
        let mut sweep = self.sweep().await?;
        let find = sqlx::query_as(
            "SELECT i.org_id, i.id, o.slug AS org_slug, o.name AS org_name, i.email, i.role,
                    p.name AS invited_by, i.copied_digest <> $1 AS mailed
             FROM invitations i
             JOIN orgs o ON o.id = i.org_id LEFT JOIN people p ON p.id = i.invited_by
             WHERE (i.copied_digest = $1 OR i.mailed_digest = $1)
               AND i.expires_at > clock() AND o.suspended_at IS NULL",
        );
        Ok(find.bind(digest).fetch_optional(sweep.conn()).await?)
    }
}

/// These act on the entered org.
impl Directory {
    pub async fn has_member_at(&mut self, email: &str) -> Result<bool, Fault> {
        let has = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM members m JOIN people p ON p.id = m.person_id
                            WHERE m.org_id = (SELECT current_org()) AND p.email = $1)",
        );
        Ok(has.bind(email).fetch_one(self.conn()).await?)
    }

    /// The invitation to this address, if it can still be accepted.
    pub async fn invitation_to(&mut self, email: &str) -> Result<Option<StoredInvitation>, Fault> {
        let find = sqlx::query_as(
            "SELECT i.org_id, i.id, o.slug AS org_slug, o.name AS org_name, i.email, i.role,
                    p.name AS invited_by, false AS mailed
             FROM invitations i JOIN orgs o ON o.id = i.org_id LEFT JOIN people p ON p.id = i.invited_by
             WHERE i.org_id = (SELECT current_org()) AND i.email = $1 AND i.expires_at > clock()",
        );
        Ok(find.bind(email).fetch_optional(self.conn()).await?)
    }

    /// Replaces any earlier invitation to the same address. Gives the id and the expiry.
    pub async fn store_invitation(
        &mut self,
        new: InvitationToStore<'_>,
    ) -> Result<(i64, Time), Fault> {
        sqlx::query("DELETE FROM invitations WHERE org_id = (SELECT current_org()) AND email = $1")
            .bind(new.email)
            .execute(self.conn())
            .await?;
        let insert = sqlx::query_as(
            "INSERT INTO invitations
                 (org_id, email, role, invited_by, copied_digest, mailed_digest, expires_at)
             VALUES (current_org(), $1, $2, $3, $4, $5, clock() + $6) RETURNING id, expires_at",
        )
        .bind(new.email)
        .bind(new.role.as_str())
        .bind(new.invited_by.0)
        .bind(new.copied_digest)
        .bind(new.mailed_digest)
        .bind(new.life);
        Ok(insert.fetch_one(self.conn()).await?)
    }

    /// False if the org has no such project.
    pub async fn invite_to_project(
        &mut self,
        invitation: i64,
        slug: &str,
        role: ProjectRole,
    ) -> Result<bool, Fault> {
        let inserted = sqlx::query(
            "INSERT INTO invitation_projects (org_id, invitation_id, project_id, role)
             SELECT org_id, $1, id, $3 FROM projects WHERE org_id = (SELECT current_org()) AND slug = $2
             ON CONFLICT (org_id, invitation_id, project_id) DO UPDATE SET role = excluded.role",
        )
        .bind(invitation)
        .bind(slug)
        .bind(role.as_str())
        .execute(self.conn())
        .await?;
        Ok(inserted.rows_affected() > 0)
    }

    /// The names of an invitation's projects, each with the invitee's role there.
    pub async fn invited_projects(
        &mut self,
        invitation: i64,
    ) -> Result<Vec<(String, ProjectRole)>, Fault> {
        let projects = sqlx::query_as(
            "SELECT p.name, ip.role FROM invitation_projects ip
             JOIN projects p ON (p.org_id, p.id) = (ip.org_id, ip.project_id)
             WHERE ip.org_id = (SELECT current_org()) AND ip.invitation_id = $1 ORDER BY p.slug",
        );
        Ok(projects.bind(invitation).fetch_all(self.conn()).await?)
    }

    /// Deletes the invitation and puts the member on its projects. False if it was gone.
    pub async fn spend_invitation(&mut self, id: i64, member: PersonId) -> Result<bool, Fault> {
        sqlx::query(
            "INSERT INTO project_members (org_id, project_id, person_id, role)
             SELECT org_id, project_id, $2, role FROM invitation_projects
             WHERE org_id = (SELECT current_org()) AND invitation_id = $1
             ON CONFLICT DO NOTHING",
        )
        .bind(id)
        .bind(member.0)
        .execute(self.conn())
        .await?;
        let delete = sqlx::query(
            "DELETE FROM invitations WHERE org_id = (SELECT current_org()) AND id = $1",
        );
        Ok(delete.bind(id).execute(self.conn()).await?.rows_affected() > 0)
    }
}
