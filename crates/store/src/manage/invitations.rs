//! Invitations that have not been accepted yet.

use lists::{PersonId, Time};

use super::Makers;
use crate::{Directory, Fault, directory::OrgRole};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct OpenInvitation {
    pub id: i64,
    pub email: String,
    pub role: OrgRole,
    /// The inviter's name.
    pub invited_by: Option<String>,
    /// The slugs of the projects that it names.
    pub projects: Vec<String>,
    /// Those of them that the invitee will only read.
    pub viewer_of: Vec<String>,
    pub created_at: Time,
    pub expires_at: Time,
    #[sqlx(flatten)]
    pub makers: Makers,
}

impl Directory {
    /// Oldest first.
    pub async fn open_invitations(&mut self) -> Result<Vec<OpenInvitation>, Fault> {
        let open = sqlx::query_as(
            "SELECT i.id, i.email, i.role, inviter.name AS invited_by, i.created_at, i.expires_at,
                    i.made_by, i.made_with,
                    ARRAY(SELECT p.slug FROM invitation_projects ip
                          JOIN projects p ON (p.org_id, p.id) = (ip.org_id, ip.project_id)
                          WHERE (ip.org_id, ip.invitation_id) = (i.org_id, i.id)
                          ORDER BY p.slug) AS projects,
                    ARRAY(SELECT p.slug FROM invitation_projects ip
                          JOIN projects p ON (p.org_id, p.id) = (ip.org_id, ip.project_id)
                          WHERE (ip.org_id, ip.invitation_id) = (i.org_id, i.id)
                            AND ip.role = 'viewer') AS viewer_of
             FROM invitations i LEFT JOIN people inviter ON inviter.id = i.invited_by
             WHERE i.org_id = (SELECT current_org()) AND i.expires_at > clock()
             ORDER BY i.created_at, i.id",
        );
        Ok(open.fetch_all(self.conn()).await?)
    }

    /// Gives the invitee's address, if there was such an invitation.
    pub async fn withdraw_invitation(&mut self, id: i64) -> Result<Option<String>, Fault> {
        let delete = sqlx::query_scalar(
            "DELETE FROM invitations WHERE org_id = (SELECT current_org()) AND id = $1
             RETURNING email",
        );
        Ok(delete.bind(id).fetch_optional(self.conn()).await?)
    }

    /// Withdraws the invitations from `inviter` that they could not make with the role `now`.
    pub async fn withdraw_invitations_beyond(
        &mut self,
        inviter: PersonId,
        now: OrgRole,
    ) -> Result<(), Fault> {
        let delete = sqlx::query(
            "DELETE FROM invitations WHERE org_id = (SELECT current_org()) AND invited_by = $1
               AND ($2 = 'member' OR ($2 = 'admin' AND role = 'owner'))",
        );
        delete.bind(inviter.0).bind(now.as_str()).execute(self.conn()).await?;
        Ok(())
    }
}
