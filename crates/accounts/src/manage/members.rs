//! Members, their roles, and service accounts.

use lists::{PersonId, text::fold};
use serde_json::json;
use store::Directory;

use super::{Member, OrgAccess};
use crate::{Accounts, Error, OrgRole, Refusal, names};

impl Accounts {
    /// In the order that they joined.
    pub async fn members(&self, access: &OrgAccess) -> Result<Vec<Member>, Error> {
        Ok(self.view(access, OrgRole::Member).await?.org_members().await?)
    }

    /// Only an owner makes or unmakes an owner.
    pub async fn set_role(
        &self,
        access: &OrgAccess,
        person: PersonId,
        role: OrgRole,
    ) -> Result<Member, Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
        let member = known_member(&mut directory, person).await?;
        access.require(role.max(member.role))?;
        if role == member.role {
            return Ok(member);
        }
        if member.is_service_account() {
            check_service_role(role)?;
        }
        keep_an_owner(&mut directory, &access, &member).await?;
        directory.set_member_role(person, role).await?;
        directory.withdraw_invitations_beyond(person, role).await?;
        let details = json!({ "from": member.role, "to": role });
        let deed = access.caller().author().did("member.set_role", member.label()).with(details);
        directory.audit(access.org().id, &deed).await?;
        self.commit_narrowing(directory).await?;
        Ok(Member { role, ..member })
    }

    /// Takes someone out of the org, or lets the caller leave it. A service account is deleted.
    pub async fn remove_member(&self, access: &OrgAccess, person: PersonId) -> Result<(), Error> {
        let leaves = person == access.caller().person.id;
        let least = if leaves { OrgRole::Member } else { OrgRole::Admin };
        let (mut directory, access) = self.alter(access, least).await?;
        let member = known_member(&mut directory, person).await?;
        access.require(member.role)?;
        keep_an_owner(&mut directory, &access, &member).await?;
        // Neither a token for this org nor an invitation's copied link may be a way back in.
        directory.revoke_confined(Some(person), None).await?;
        directory.withdraw_invitations_beyond(person, OrgRole::Member).await?;
        directory.delete_member(person).await?;
        if member.is_service_account() {
            directory.delete_person(person).await?;
        }
        let action = if leaves { "member.leave" } else { "member.remove" };
        let deed = access.caller().author().did(action, member.label());
        directory.audit(access.org().id, &deed).await?;
        Ok(self.commit_narrowing(directory).await?)
    }

    /// Adds a member that can't sign in and holds tokens.
    pub async fn add_service_account(
        &self,
        access: &OrgAccess,
        name: &str,
        role: OrgRole,
    ) -> Result<Member, Error> {
        let (mut directory, access) = self.alter(access, OrgRole::Admin).await?;
        let (org, name) = (access.org(), names::name(name, "A service account's name")?);
        check_service_role(role)?;
        let members = directory.org_members().await?;
        if members.iter().any(|member| fold(&member.name) == fold(&name)) {
            let text = format!("{} has a member called \"{name}\". Choose another name.", org.slug);
            return Err(Refusal::Taken(text).into());
        }
        if i32::try_from(members.len()).unwrap_or(i32::MAX) >= org.limits.members {
            return Err(Refusal::org_limit("members", org.limits.members).into());
        }
        let person = directory.insert_service_account(&name).await?;
        directory.insert_member(person, role).await?;
        let member = known_member(&mut directory, person).await?;
        let deed = access.caller().author().did("service_account.create", name);
        directory.audit(org.id, &deed.with(json!({ "role": role }))).await?;
        self.commit(directory).await?;
        Ok(member)
    }
}

pub(super) async fn known_member(
    directory: &mut Directory,
    person: PersonId,
) -> Result<Member, Error> {
    let member = directory.org_member(person).await?;
    Ok(member.ok_or_else(|| Refusal::not_found("member", &person.to_string()))?)
}

fn check_service_role(role: OrgRole) -> Result<(), Refusal> {
    if role == OrgRole::Owner {
        return Err(Refusal::invalid("A service account can't be an owner. Make it an admin."));
    }
    Ok(())
}

async fn keep_an_owner(
    directory: &mut Directory,
    access: &OrgAccess,
    leaving: &Member,
) -> Result<(), Error> {
    if leaving.role == OrgRole::Owner && directory.count_owners().await? == 1 {
        return Err(Refusal::LastOwner(access.org().slug.clone()).into());
    }
    Ok(())
}
