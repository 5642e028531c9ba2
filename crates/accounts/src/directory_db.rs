//! Transactions on people, orgs and credentials, and the wake-ups that follow their commits.

use std::ops::Deref;

use bus::Bus;
use store::{Db, Directory};

use crate::{Caller, Error, Fault};

/// For this crate and the features above it. A door has no [`Db`], so it can't make one.
#[derive(Clone)]
pub struct DirectoryDb {
    db: Db,
    pub(crate) bus: Bus,
}

impl Deref for DirectoryDb {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DirectoryDb {
    pub fn new(db: Db, bus: Bus) -> Self {
        Self { db, bus }
    }

    /// A transaction for changing the caller's ways in. Such changes take turns, so nothing is made
    /// with a credential while it is revoked.
    pub async fn lock_account(&self, caller: &Caller) -> Result<Directory, Error> {
        let mut directory = self.directory(None).await?;
        directory.lock_account(caller.person.id).await?;
        caller.recheck(&mut directory).await?;
        Ok(directory)
    }

    /// Commits, and wakes those who follow the audit logs that were written to, and the worker.
    pub async fn commit(&self, directory: Directory) -> Result<(), Fault> {
        let audited = directory.audited().to_vec();
        let has_queued_jobs = directory.has_queued_jobs();
        directory.commit().await?;
        if has_queued_jobs {
            self.bus.announce_job();
        }
        audited.into_iter().for_each(|org| self.bus.announce_audit(org));
        Ok(())
    }

    /// Commits a change that may have taken access away, and has open waits and streams check theirs.
    pub async fn commit_narrowing(&self, directory: Directory) -> Result<(), Fault> {
        let audited = directory.audited().to_vec();
        self.commit(directory).await?;
        audited.into_iter().for_each(|org| self.bus.access_changed(org));
        Ok(())
    }
}
