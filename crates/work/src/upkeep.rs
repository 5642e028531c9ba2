//! What every node does in the background: the slow poll and the sweeps.

use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;

use crate::{Fault, Work};

const SAVE_USAGE_EVERY: Duration = Duration::from_secs(5);
const SWEEP_EVERY: Duration = Duration::from_secs(60);

impl Work {
    /// Runs until `stop`. A round that fails is logged, and the next one does its work.
    pub async fn run(&self, stop: CancellationToken) {
        let poll = every(self.options.poll, "poll", || self.poll());
        let lapses = every(self.options.poll, "lapse sweep", || self.sweep_lapses());
        let sweep = every(SWEEP_EVERY, "sweep", || self.accounts.db().sweep_sessions());
        let usage = every(SAVE_USAGE_EVERY, "saving of usage", || self.accounts.save_usage());
        stop.run_until_cancelled(async { tokio::join!(poll, lapses, sweep, usage) }).await;
    }

    /// Wakes the waits that the bus did not, with one query for all watched projects.
    async fn poll(&self) -> Result<(), Fault> {
        let bus = self.accounts.bus();
        let watched = bus.watched();
        if !watched.is_empty() {
            for (org, project, event, audited) in self.accounts.db().log_ends(&watched).await? {
                bus.wake(org, project, event);
                bus.wake_access(org, audited);
            }
        }
        Ok(())
    }

    async fn sweep_lapses(&self) -> Result<(), Fault> {
        self.settle_all(self.accounts.db().projects_with_lapses().await?).await
    }
}

async fn every<F>(period: Duration, name: &str, round: impl Fn() -> F)
where
    F: Future<Output = Result<(), Fault>>,
{
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        if let Err(fault) = round().await {
            tracing::warn!(%fault, "the {name} failed");
        }
    }
}
