//! Members, their roles, and service accounts.

use lists::{OrgId, PersonId, text::fold};
use serde_json::json;
use store::{Directory, directory::NewAuditEntry, manage::Maker};

use super::{
    Keep, Made, Member, OrgAccess,
    made::{self, Closing},
    offboarding::fit_successor,
    projects::known_project,
};
use crate::{Accounts, Caller, Error, OrgRole, ProjectRole, Refusal, names, roles};

impl Accounts {
    /// In the order that they joined.
    pub async fn members(&self, access: &OrgAccess) -> Result<Vec<Member>, Error> {
        Ok(self.db().view(access, OrgRole::Member).await?.org_members().await?)
    }

    /// What a member has made in the org, which is paused when they cease to be an admin of it.
    pub async fn made_by(&self, access: &OrgAccess, person: PersonId) -> Result<Vec<Made>, Error> {
        let (mut directory, org) = (self.db().view(access, OrgRole::Admin).await?, access.org());
        known_member(&mut directory, person).await?;
        Ok(made::in_org(&mut directory, org.id, &org.slug, Maker::Person(person)).await?)
    }

    /// Only an owner makes or unmakes an owner. Also gives what a demotion closed.
    pub async fn set_role(
        &self,
        access: &OrgAccess,
        person: PersonId,
        role: OrgRole,
        keep: Keep,
    ) -> Result<(Member, Vec<Made>), Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
        let (caller, org) = (access.caller(), access.org());
        let member = known_member(&mut directory, person).await?;
        access.require(role.max(member.role))?;
        if role == member.role {
            return Ok((member, Vec::new()));
        }
        if member.is_service_account() {
            check_service_role(role)?;
        }
        // A new owner's own sign-in would be fresh enough to delete the org.
        if role == OrgRole::Owner {
            caller.require_fresh()?;
        }
        keep_an_owner(&mut directory, &access, &member).await?;
        let details = json!({ "from": member.role, "to": role });
        let entry = caller.author().did("member.set_role", member.label()).with(details);
        let closed = if role == OrgRole::Member {
            let reason = format!("{}, who made it, is no longer an admin.", member.name);
            let org = (org.id, org.slug.as_str());
            close_made(&mut directory, caller, org, person, keep, reason, entry).await?
        } else {
            directory.withdraw_invitations_beyond(person, role).await?;
            directory.audit(org.id, &entry).await?;
            Vec::new()
        };
        directory.set_member_role(person, role).await?;
        self.db().commit_narrowing(directory).await?;
        Ok((Member { role, ..member }, closed))
    }

    /// Takes someone out of the org, or lets the caller leave it, and gives what that closed.
    /// A service account is deleted. Their open items go to `successor`, if one is named.
    pub async fn remove_member(
        &self,
        access: &OrgAccess,
        person: PersonId,
        keep: Keep,
        successor: Option<PersonId>,
    ) -> Result<Vec<Made>, Error> {
        let leaves = person == access.caller().person.id;
        let least = if leaves { OrgRole::Member } else { OrgRole::Admin };
        let (mut directory, access) = self.db().alter(access, least).await?;
        let (caller, org) = (access.caller(), (access.org().id, access.org().slug.as_str()));
        let member = known_member(&mut directory, person).await?;
        access.require(member.role)?;
        keep_an_owner(&mut directory, &access, &member).await?;
        let action = if leaves { "member.leave" } else { "member.remove" };
        let mut entry = caller.author().did(action, member.label());
        if let Some(successor) = successor {
            access.require(OrgRole::Admin)?;
            entry = entry
                .and("successor", fit_successor(&mut directory, &member, successor).await?.name);
        }
        directory.set_successor(person, successor).await?;
        let reason = format!("{}, who made it, is no longer a member.", member.name);
        let closed = close_made(&mut directory, caller, org, person, keep, reason, entry).await?;
        directory.revoke_confined(Some(person), None).await?;
        directory.delete_member(person).await?;
        if member.is_service_account() {
            directory.remove_service_account(person).await?;
        }
        self.db().commit_narrowing(directory).await?;
        Ok(closed)
    }

    /// Adds a member that can't sign in and holds tokens, and puts it on `projects`, by their slugs.
    pub async fn add_service_account(
        &self,
        access: &OrgAccess,
        name: &str,
        role: OrgRole,
        projects: &[(String, ProjectRole)],
    ) -> Result<Member, Error> {
        let (mut directory, access) = self.db().alter(access, OrgRole::Admin).await?;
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
        let mut on = Vec::new();
        for (slug, role) in projects {
            let project = known_project(&mut directory, &access, slug).await?;
            directory.put_on_project(project.id, person, *role).await?;
            on.push((project.name, *role));
        }
        let entry = access.caller().author().did("service_account.create", name);
        directory.audit(org.id, &entry.with(roles::details(role, &on))).await?;
        self.db().commit(directory).await?;
        Ok(member)
    }
}

/// Closes what `person` made in the org and is not kept, and logs `entry` with what is.
pub(super) async fn close_made(
    directory: &mut Directory,
    caller: &Caller,
    (org, slug): (OrgId, &str),
    person: PersonId,
    keep: Keep,
    reason: String,
    entry: NewAuditEntry,
) -> Result<Vec<Made>, Error> {
    let maker = Maker::Person(person);
    let made = made::in_org(directory, org, slug, maker).await?;
    let (kept, closed): (Vec<_>, _) =
        made.into_iter().partition(|made| !made.is_invitation() && keep.keeps(made));
    if person == caller.person.id && !kept.is_empty() {
        let text = "You can't keep what you made yourself. Ask another admin to make this change, \
                    or to switch it on again afterwards.";
        return Err(Refusal::forbidden(text).into());
    }
    let closing = Closing { by: caller.author(), maker, reason, within: Some(org) };
    closing.close(directory, &closed).await?;
    directory.withdraw_invitations_beyond(person, OrgRole::Member).await?;
    directory.audit(org, &made::noting_kept(entry, &kept)).await?;
    Ok(closed)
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
