//! Lapsed claims are let go before anyone sees them, so no rule or read has to judge a lease.
//! Starts and due dates that have come are settled in the same step.

use lists::{
    Actor, OrgId, ProjectId,
    rules::{self, Turn},
};
use store::{Intent, ProjectTx, Record, Reply};

use crate::{Fault, Work, decide::decide};

/// More wait for the next settling, which is due at once.
const ALARMS_AT_ONCE: usize = 2_000;

impl Work {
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

    /// Logs and frees the project's lapsed claims, and hands on the items of people who have left or come.
    pub(crate) async fn settle(
        &self,
        mut tx: ProjectTx,
        reply: Option<Reply>,
    ) -> Result<(), Fault> {
        let entry = tx.enter(Intent::Write, None, None).await?;
        let lapsed = tx.find_lapses().await?;
        let alarms = tx.find_alarms(entry.now, ALARMS_AT_ONCE).await?;
        let departure = tx.take_departure().await?;
        let arrival = tx.take_arrival().await?;
        let turn = Turn::without_session(Actor::Crewlist, entry.now);
        let changes = decide(&mut tx, &entry.head, &turn, |facts| {
            rules::lapse(facts, &turn, &lapsed, departure.as_ref(), arrival.as_ref(), &alarms)
        })
        .await?
        .map_err(|refusal| Fault::internal(format!("a lapse was refused: {}", refusal.code())))?;
        self.finish(tx, &Record { reply, ..Record::new(turn, changes) }).await
    }
}
