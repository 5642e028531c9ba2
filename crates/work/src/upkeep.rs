//! What every node does in the background: the slow poll and the sweeps.

use std::time::Duration;

use futures::FutureExt;
use jobs::Worker;

use crate::{Fault, Work};

const SWEEP_EVERY: Duration = Duration::from_secs(60);

impl Work {
    pub fn schedule(&self, worker: &mut Worker) {
        worker.read_log(crate::figures::Counter);
        let poll = self.options.poll;
        worker.every(poll, "poll", self.clone(), |work| work.poll().boxed());
        worker.every(poll, "lapse sweep", self.clone(), |work| work.sweep_lapses().boxed());
        worker.every(poll, "receipt sweep", self.clone(), |work| work.sweep_receipts().boxed());
        worker.every(poll, "run sweep", self.clone(), |work| work.sweep_runs().boxed());
        worker.every(SWEEP_EVERY, "sweep", self.db.clone(), |db| db.sweep_sessions().boxed());
    }

    /// Wakes the waits that the bus did not, with one query for all watched projects.
    async fn poll(&self) -> Result<(), Fault> {
        let bus = &self.bus;
        let watched = bus.watched();
        if !watched.is_empty() {
            for (org, project, event, audited) in self.db.log_ends(&watched).await? {
                bus.wake(org, project, event);
                bus.wake_access(org, audited);
            }
        }
        Ok(())
    }

    async fn sweep_lapses(&self) -> Result<(), Fault> {
        self.settle_all(self.db.projects_with_lapses().await?).await
    }
}
