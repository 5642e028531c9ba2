//! What a caller may do in an org.

use lists::text::{fold, one_line};
use store::Directory;

use super::Org;
use crate::{Accounts, Caller, DirectoryDb, Error, OrgRole, Refusal, Scope};

/// Proof that a caller is in an org, with a credential that may manage all of it.
#[derive(Clone, Debug)]
pub struct OrgAccess {
    caller: Caller,
    org: Org,
    role: OrgRole,
}

impl OrgAccess {
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn org(&self) -> &Org {
        &self.org
    }

    pub fn role(&self) -> OrgRole {
        self.role
    }

    pub fn is_admin(&self) -> bool {
        self.role >= OrgRole::Admin
    }

    pub fn require(&self, least: OrgRole) -> Result<(), Refusal> {
        require_role(self.role, least, &self.org)
    }
}

fn require_role(role: OrgRole, least: OrgRole, org: &Org) -> Result<(), Refusal> {
    if role >= least {
        return Ok(());
    }
    Err(Refusal::Forbidden(format!("Only an {least} of {} can do this. Ask one.", org.slug)))
}

impl Caller {
    /// Managing takes a login, or a token with the `admin` scope.
    pub fn require_admin_scope(&self) -> Result<(), Refusal> {
        if self.is_human() || self.scope == Scope::Admin {
            return Ok(());
        }
        Err(Refusal::forbidden("This needs a token with the admin scope. Make one in Settings."))
    }
}

impl Accounts {
    /// The orgs that the caller can manage as far as their role goes, by slug.
    pub async fn orgs(&self, caller: &Caller) -> Result<Vec<OrgAccess>, Error> {
        let mut orgs = self.own_orgs(caller, None).await?;
        orgs.retain(|access| caller.covers(access.org.id));
        Ok(orgs)
    }

    pub async fn org(&self, caller: &Caller, slug: &str) -> Result<OrgAccess, Error> {
        let found = self.own_orgs(caller, Some(&fold(&one_line(slug)))).await?.pop();
        match found.filter(|access| caller.touches(access.org.id)) {
            Some(access) if caller.covers(access.org.id) => Ok(access),
            Some(_) => Err(Refusal::forbidden(
                "This token reaches one project only. Use one for the whole organisation.",
            ))?,
            None => Err(caller
                .hold_on(slug)
                .unwrap_or_else(|| Refusal::not_found("organisation", slug)))?,
        }
    }

    async fn own_orgs(&self, caller: &Caller, slug: Option<&str>) -> Result<Vec<OrgAccess>, Error> {
        caller.require_admin_scope()?;
        let orgs = self.db().directory(Some(caller.person.id)).await?.own_orgs(slug).await?;
        let access = |(org, role)| OrgAccess { caller: caller.clone(), org, role };
        Ok(orgs.into_iter().map(access).collect())
    }
}

impl DirectoryDb {
    /// A transaction for reading the org, if the caller has at least this role.
    pub async fn view(&self, access: &OrgAccess, least: OrgRole) -> Result<Directory, Error> {
        access.require(least)?;
        let mut directory = self.directory(None).await?;
        directory.enter(access.org.id).await?;
        Ok(directory)
    }

    /// A transaction for changing the org, and the caller's access as it is under the org's lock:
    /// of two admins who remove each other at once, only one succeeds.
    pub async fn alter(
        &self,
        access: &OrgAccess,
        least: OrgRole,
    ) -> Result<(Directory, OrgAccess), Error> {
        let mut directory = self.directory(None).await?;
        let org = directory.lock_org(access.org.id).await?;
        let member = directory.org_member(access.caller.person.id).await?;
        let is_barred = access.caller.recheck(&mut directory).await?.contains(&access.org.id);
        let Some((org, member)) = org.zip(member).filter(|_| !is_barred) else {
            return Err(Refusal::not_found("organisation", &access.org.slug).into());
        };
        require_role(member.role, least, &org)?;
        if org.suspended_at.is_some() {
            return Err(Refusal::suspended(&org.slug).into());
        }
        Ok((directory, OrgAccess { caller: access.caller.clone(), org, role: member.role }))
    }
}
