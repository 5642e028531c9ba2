//! Seeing and withdrawing invitations.

use super::{OpenInvitation, OrgAccess};
use crate::{Accounts, Error, OrgRole, Refusal};

impl Accounts {
    /// Those that can still be accepted, oldest first.
    pub async fn invitations(&self, access: &OrgAccess) -> Result<Vec<OpenInvitation>, Error> {
        Ok(self.db().view(access, OrgRole::Admin).await?.open_invitations().await?)
    }

    pub async fn revoke_invitation(&self, access: &OrgAccess, id: i64) -> Result<(), Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let email = directory.withdraw_invitation(id).await?;
        let email = email.ok_or_else(|| Refusal::not_found("invitation", &id.to_string()))?;
        let entry = access.caller().author().did("invitation.revoke", email);
        directory.audit(access.org().id, &entry).await?;
        Ok(self.db().commit(directory).await?)
    }
}
