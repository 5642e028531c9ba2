//! Keeps runs in step with the log, and with their runners' leases.

use lists::{
    Actor, OrgId, ProjectId,
    run::{Run, State},
};
use store::{Entry, Intent, ProjectTx};

use super::surroundings::situations;
use crate::{Fault, Work};

impl Work {
    pub(crate) async fn sweep_runs(&self) -> Result<(), Fault> {
        for (org, project) in self.db.projects_with_runs_to_review().await? {
            match self.review_runs(org, project).await {
                Err(fault) if fault.is_project_gone() => {}
                reviewed => reviewed?,
            }
        }
        Ok(())
    }

    /// Most events change no run, so it looks without the project's lock first.
    pub(super) async fn review_runs(&self, org: OrgId, project: ProjectId) -> Result<(), Fault> {
        let mut tx = self.db.tenant(org, None).await?.project(project);
        let entry = tx.enter(Intent::Read, None, None).await?;
        if outdated(&mut tx, &entry).await?.is_empty() {
            tx.mark_runs_reviewed(entry.head.last_event).await?;
            return tx.commit().await;
        }
        tx.commit().await?;
        let (mut tx, entry) =
            self.enter_unasked(self.db.tenant(org, None).await?.project(project)).await?;
        let changed = outdated(&mut tx, &entry).await?;
        tx.mark_runs_reviewed(entry.head.last_event).await?;
        self.commit_runs(tx, &entry, Actor::Crewlist, changed).await
    }
}

/// The runs whose state no longer holds, as they should be.
async fn outdated(tx: &mut ProjectTx, entry: &Entry) -> Result<Vec<Run>, Fault> {
    let runs = tx.runs_to_review().await?;
    let situations = situations(tx, &runs).await?;
    let reviewed = runs.into_iter().zip(situations).filter_map(|(mut run, situation)| {
        let before = (run.state, run.why.clone());
        run.review(entry.now, &situation);
        (run.state != State::Working && (run.state, run.why.clone()) != before).then_some(run)
    });
    Ok(reviewed.collect())
}
