//! Lapsed claims are let go before anyone sees them, so no rule or read has to judge a lease.

use accounts::Access;
use lists::{
    Actor, OrgId, ProjectId,
    rules::{self, Turn},
};
use store::{Entry, Intent, ProjectTx, RetryKey};

use crate::{Fault, Session, Step, Work, decide::decide};

impl Work {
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

    pub(crate) async fn settle_all(&self, projects: Vec<(OrgId, ProjectId)>) -> Result<(), Fault> {
        for (org, project) in projects {
            let tx = self.db.tenant(org, None).await?.project(project);
            match self.settle(tx, None).await {
                Err(fault) if fault.is_project_gone() => {}
                settled => settled?,
            }
        }
        Ok(())
    }

    /// Logs and frees the project's lapsed claims, and hands on the items of people who have left.
    pub(crate) async fn settle(
        &self,
        mut tx: ProjectTx,
        reply: Option<(&RetryKey, String)>,
    ) -> Result<(), Fault> {
        let entry = tx.enter(Intent::Write, None, None).await?;
        let lapsed = tx.find_lapses().await?;
        let departure = tx.take_departure().await?;
        let turn = Turn {
            actor: Actor::Crewlist,
            author: None,
            term: 0,
            now: entry.now,
            watch: Default::default(),
        };
        let changes = decide(&mut tx, &entry.head, &turn, |facts| {
            rules::lapse(facts, &turn, &lapsed, departure.as_ref())
        })
        .await?
        .map_err(|refusal| Fault::internal(format!("a lapse was refused: {}", refusal.code())))?;
        self.finish(tx, &turn, &changes, None, reply).await
    }
}
