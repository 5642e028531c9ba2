//! Runs: people release tasks (`release`), runners check in for them (`check_in`, `dispatch`), and
//! each run follows what happens to its task (`review`).
//!
//! A run's state changes only under its project's lock, and with an event. `lists::run` has the rules.

mod check_in;
mod confine;
mod dispatch;
mod read;
mod release;
mod review;
mod surroundings;

use std::time::Duration;

use lists::{
    Actor,
    rules::{self, Turn},
    run::{Run, State},
};
use store::{Entry, ProjectTx, Record};

pub use read::{RunFilter, TaskRun};
pub use release::{Released, Selection};

use crate::{Fault, Step, Work, decide::decide};

const LONGEST_LEASE: Duration = Duration::from_secs(60);

impl Work {
    /// How long a runner may be silent before its runs count as interrupted.
    fn runner_lease(&self) -> Duration {
        self.options.lease.min(LONGEST_LEASE)
    }

    /// Logs and saves runs whose state has changed, none of them to `Working`, and commits.
    fn commit_runs<'a>(
        &'a self,
        mut tx: ProjectTx,
        entry: &'a Entry,
        actor: Actor,
        mut runs: Vec<Run>,
    ) -> Step<'a, ()> {
        Box::pin(async move {
            if runs.is_empty() {
                return tx.commit().await;
            }
            runs.iter_mut().for_each(|run| run.changed_at = entry.now);
            let turn = Turn::without_session(actor, entry.now);
            let logged =
                decide(&mut tx, &entry.head, &turn, |facts| rules::log_runs(facts, &turn, &runs));
            let changes = logged.await?.map_err(|refusal| {
                Fault::internal(format!("a run's event was refused: {}", refusal.code()))
            })?;
            let record = Record::new(turn, changes);
            tx.save(&record).await?;
            tx.save_runs(&runs).await?;
            runs.retain(|run| run.credential.is_some());
            let has_freed = !runs.is_empty() && let_go(&mut tx, &runs).await?;
            for run in &runs {
                tx.close_run_credential(run).await?;
            }
            let project = (tx.org(), tx.id());
            tx.commit().await?;
            self.bus.announce(project.0, project.1, &record.changes.events);
            if has_freed { Box::pin(self.settle_all(vec![project])).await } else { Ok(()) }
        })
    }
}

/// Between rounds a run holds its own task and nothing else. True if that freed anything.
async fn let_go(tx: &mut ProjectTx, runs: &[Run]) -> Result<bool, Fault> {
    debug_assert!(runs.iter().all(|run| run.state != State::Working));
    let mut has_freed = false;
    for item in tx.claimed(None, None).await? {
        let keeps = |run: &Run| run.state.is_live() && item.id == run.task;
        if runs.iter().any(|run| run.owns(item.holder()) && !keeps(run)) {
            has_freed |= tx.void_claims(None, Some(item.id)).await?;
        }
    }
    Ok(has_freed)
}
