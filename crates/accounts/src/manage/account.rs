//! Deleting one's own account.

use super::{Keep, members::close_made};
use crate::{Accounts, Caller, Error, OrgRole, Refusal};

impl Accounts {
    /// Deletes the account, its credentials, and the orgs in which it is the only person. What it
    /// did in other orgs stays in their history, under its name.
    pub async fn delete_account(&self, caller: &Caller) -> Result<(), Error> {
        caller.require_own_sign_in()?;
        caller.require_fresh()?;
        let me = &caller.person;
        let mut directory = self.db().directory(Some(me.id)).await?;
        let operators = directory.lock_operators().await?;
        directory.lock_account(me.id).await?;
        // Before any row goes, since this waits for the account's calls that are under way.
        directory.revoke_credentials(me.id, &[]).await?;
        for membership in directory.memberships().await? {
            let (org, slug) = (membership.org, membership.slug);
            directory.enter(org).await?;
            let mut others = directory.org_members().await?;
            others.retain(|member| member.id != me.id && !member.is_service_account());
            if others.is_empty() {
                directory.delete_org().await?;
            } else if others.iter().any(|member| member.role == OrgRole::Owner) {
                let entry = caller.author().did("account.delete", &me.name);
                let reason = format!("{}, who made it, deleted their account.", me.name);
                close_made(
                    &mut directory,
                    caller,
                    (org, &slug),
                    me.id,
                    Keep::NOTHING,
                    reason,
                    entry,
                )
                .await?;
            } else {
                return Err(Refusal::LastOwner(slug).into());
            }
        }
        if operators == [me.id] {
            return Err(Refusal::only_operator(caller.email.as_deref().unwrap_or_default()).into());
        }
        directory.delete_person(me.id).await?;
        Ok(self.db().commit_narrowing(directory).await?)
    }
}
