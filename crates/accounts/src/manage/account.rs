//! Deleting one's own account.

use crate::{Accounts, Caller, Error, OrgRole, Refusal};

impl Accounts {
    /// Deletes the account, its credentials, and the orgs in which it is the only person. What it
    /// did in other orgs stays in their history, under its name.
    pub async fn delete_account(&self, caller: &Caller) -> Result<(), Error> {
        caller.require_login()?;
        let me = caller.person.id;
        let mut directory = self.db().directory(Some(me)).await?;
        let mut orgs = directory.memberships().await?;
        // Everyone locks orgs in the same order.
        orgs.sort_by_key(|membership| membership.org);
        for membership in orgs {
            directory.lock_org(membership.org).await?;
            let mut others = directory.org_members().await?;
            others.retain(|member| member.id != me && !member.is_service_account());
            if others.is_empty() {
                directory.delete_org().await?;
            } else if others.iter().any(|member| member.role == OrgRole::Owner) {
                directory.withdraw_invitations_beyond(me, OrgRole::Member).await?;
                let deed = caller.author().did("account.delete", &caller.person.name);
                directory.audit(membership.org, &deed).await?;
            } else {
                return Err(Refusal::LastOwner(membership.slug).into());
            }
        }
        directory.delete_person(me).await?;
        Ok(self.commit_narrowing(directory).await?)
    }
}
