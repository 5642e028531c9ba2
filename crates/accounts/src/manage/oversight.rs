//! What the server's operator may do to any org: see that it exists, limit it, and suspend it.
//! None of this shows what is in it.

use lists::text::{fold, one_line};
use serde_json::json;
use store::Directory;

use super::{Limits, Org};
use crate::{Accounts, Caller, Error, Reach, Refusal};

/// The limits to set. Those left out stay as they are.
#[derive(Clone, Copy, Debug, Default)]
pub struct LimitsChange {
    pub projects: Option<i32>,
    pub members: Option<i32>,
    /// 0 is no limit.
    pub calls_per_minute: Option<i32>,
}

impl Accounts {
    /// Up to `limit` of the server's orgs, whose slugs come after `after`.
    pub async fn all_orgs(
        &self,
        caller: &Caller,
        after: &str,
        limit: u16,
    ) -> Result<Vec<Org>, Error> {
        Ok(self.oversee(caller).await?.all_orgs(&one_line(after), limit.into()).await?)
    }

    /// An org that is past a new limit keeps what it has, and can't add more.
    pub async fn set_limits(
        &self,
        caller: &Caller,
        slug: &str,
        change: LimitsChange,
    ) -> Result<Org, Error> {
        let (mut directory, mut org) = self.oversee_org(caller, slug).await?;
        let limits = Limits {
            projects: change.projects.unwrap_or(org.limits.projects),
            members: change.members.unwrap_or(org.limits.members),
            calls_per_minute: change.calls_per_minute.unwrap_or(org.limits.calls_per_minute),
        };
        if limits.projects.min(limits.members).min(limits.calls_per_minute) < 0 {
            return Err(Refusal::invalid("A limit can't be negative. Give 0 or more.").into());
        }
        org.limits = limits;
        directory.update_org(&org).await?;
        let entry = caller.author().did("org.set_limits", &org.slug).with(json!(limits));
        directory.audit(org.id, &entry).await?;
        self.db().commit(directory).await?;
        Ok(org)
    }

    /// While an org is suspended, nobody reaches its projects or changes its settings.
    pub async fn suspend_org(
        &self,
        caller: &Caller,
        slug: &str,
        suspended: bool,
    ) -> Result<Org, Error> {
        let (mut directory, mut org) = self.oversee_org(caller, slug).await?;
        if suspended != org.suspended_at.is_some() {
            org.suspended_at = suspended.then_some(directory.now().await?);
            directory.update_org(&org).await?;
            let action = if suspended { "org.suspend" } else { "org.resume" };
            directory.audit(org.id, &caller.author().did(action, &org.slug)).await?;
            self.db().commit_narrowing(directory).await?;
        }
        Ok(org)
    }

    async fn oversee(&self, caller: &Caller) -> Result<Directory, Error> {
        caller.require_admin_scope()?;
        if !caller.is_operator || caller.reach != Reach::All {
            let text = "Only the server's operator can do this, with a token that reaches all \
                        their organisations.";
            return Err(Refusal::forbidden(text).into());
        }
        Ok(self.db().directory(None).await?)
    }

    async fn oversee_org(&self, caller: &Caller, slug: &str) -> Result<(Directory, Org), Error> {
        let mut directory = self.oversee(caller).await?;
        let missing = || Refusal::not_found("organisation", slug);
        let id = directory.org_by_slug(&fold(&one_line(slug))).await?.ok_or_else(missing)?;
        let org = directory.lock_org(id).await?.ok_or_else(missing)?;
        Ok((directory, org))
    }
}
