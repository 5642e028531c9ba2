//! Reading an org's audit log, as pages or live.

use std::time::Duration;

use bus::Watch;
use chrono::Datelike;
use serde_json::Value;

use super::{AuditEntry, AuditFilter, OrgAccess};
use crate::{Access, Accounts, Error, Fault, OrgRole, Refusal};

/// How often a follower looks for what the bus did not tell it.
const POLL: Duration = Duration::from_secs(5);
const BATCH: i64 = 200;

impl Accounts {
    /// Up to `limit` entries: newest first, or with `after` oldest first.
    pub async fn audit_log(
        &self,
        access: &OrgAccess,
        filter: &AuditFilter,
        limit: u16,
    ) -> Result<Vec<AuditEntry>, Error> {
        if filter.since.iter().chain(&filter.until).any(|time| time.year() < 1) {
            return Err(
                Refusal::invalid("That time is before the year 1. Give a later one.").into()
            );
        }
        Ok(self
            .db()
            .view(access, OrgRole::Admin)
            .await?
            .audit_entries(filter, limit.into())
            .await?)
    }

    /// By name, all who have an entry, also those who have left.
    pub async fn audited_people(
        &self,
        access: &OrgAccess,
    ) -> Result<Vec<(lists::PersonId, String)>, Error> {
        Ok(self.db().view(access, OrgRole::Admin).await?.audited_people().await?)
    }

    /// The caller's access as it is now, for a long read that must end when they lose it.
    pub async fn renew_admin(&self, access: &OrgAccess) -> Result<OrgAccess, Error> {
        let caller = self.reauthenticate(access.caller()).await?;
        let caller = caller.ok_or_else(|| Refusal::forbidden("This credential has ended."))?;
        let access = self.org(&caller, &access.org().slug).await?;
        access.require(OrgRole::Admin)?;
        Ok(access)
    }

    /// Follows the log after the entry numbered `after`, or from now on.
    pub async fn follow_audit(
        &self,
        access: &OrgAccess,
        after: Option<i64>,
    ) -> Result<AuditFollower, Error> {
        let watch = self.bus().watch_audit(access.org().id);
        let newest = self.audit_log(access, &AuditFilter::default(), 1).await?.pop();
        let last = newest.map_or(0, |entry| entry.seq);
        let seen = after.map_or(last, |after| after.min(last));
        Ok(AuditFollower { accounts: self.clone(), access: access.clone(), watch, seen })
    }

    /// Notes something that changes nothing, and so has no transaction of its own.
    pub async fn note_in_audit_log(
        &self,
        access: &Access,
        action: &'static str,
        details: Value,
    ) -> Result<(), Fault> {
        let entry = access.did(action).with(details);
        let mut directory = self.db().directory(None).await?;
        directory.audit(access.project().org, &entry).await?;
        self.db().commit(directory).await
    }
}

/// A live reading of an audit log. It holds no database connection while it waits.
pub struct AuditFollower {
    accounts: Accounts,
    access: OrgAccess,
    watch: Watch,
    seen: i64,
}

impl AuditFollower {
    /// Waits for the next entries. Refuses as soon as the caller may no longer read them.
    pub async fn next_entries(&mut self) -> Result<Vec<AuditEntry>, Error> {
        let accounts = &self.accounts;
        loop {
            // In this order, so that nothing logged after access ended is delivered.
            let mut view = accounts.db().view(&self.access, OrgRole::Admin).await?;
            let entries = view.audit_after(self.seen, BATCH).await?;
            drop(view);
            accounts.renew_admin(&self.access).await?;
            if let Some(last) = entries.last() {
                self.seen = last.seq;
                return Ok(entries);
            }
            tokio::time::timeout(POLL, self.watch.changed()).await.ok();
        }
    }
}
