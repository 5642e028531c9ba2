//! The two ends of a transaction on a project.

use accounts::Access;
use store::{Entry, Intent, ProjectTx, Record, RetryKey};

use crate::{Fault, Session, Step, Work};

impl Work {
    pub(crate) async fn open(&self, access: &Access) -> Result<ProjectTx, Fault> {
        Ok(self.accounts.begin(access).await?.project(access.project().id))
    }

    /// Begins a call's transaction and takes its locks, with every standing claim a live one.
    pub(crate) fn enter<'a>(
        &'a self,
        access: &'a Access,
        intent: Intent,
        session: Option<&'a Session>,
        retry: Option<&'a RetryKey>,
    ) -> Step<'a, (ProjectTx, Entry)> {
        Box::pin(async move {
            // Settling moves the next lapse into the future. With very short leases the future can
            // arrive at once, so a call settles at most twice.
            let mut rounds = 0;
            loop {
                let mut tx = self.open(access).await?;
                let entry = tx.enter(intent, session, retry).await?;
                if !entry.lapse_due || rounds == 2 {
                    return Ok((tx, entry));
                }
                // A read never upgrades its lock: lapses get a transaction of their own.
                tx.commit().await?;
                Box::pin(self.settle(self.open(access).await?, None)).await?;
                rounds += 1;
            }
        })
    }

    /// Commits all that a call did, and then wakes whoever waits on the project.
    pub(crate) fn finish<'a>(&'a self, mut tx: ProjectTx, record: &'a Record) -> Step<'a, ()> {
        Box::pin(async move {
            let (org, project) = (tx.org(), tx.id());
            match &record.changes.remainder {
                None => tx.save(record).await?,
                Some(rest) => Box::pin(crate::importing::save_with(&mut tx, record, rest)).await?,
            }
            tx.commit().await?;
            self.bus.announce(org, project, &record.changes.events);
            Ok(())
        })
    }
}
