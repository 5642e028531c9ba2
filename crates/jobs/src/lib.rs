//! Work that is done later by whichever node is free, or again and again by each.
//!
//! A [`Job`] is queued in the transaction of the change that calls for it, and its [`Handler`] runs
//! it at least once, so that must bear a repeat. A [`LogReader`] queues jobs for a project's events.

mod log_reader;
mod worker;

use std::time::Duration;

use lists::{OrgId, Time};
use serde::{Serialize, de::DeserializeOwned};
use store::{Directory, Fault, ProjectTx};

pub use log_reader::{LogReader, catch_up};
pub use worker::{SHARE_OF_A_LANE, Worker};

/// Its serde form and its kind are stored, so a later release must still read them.
pub trait Job: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &'static str;
}

pub trait Handler: Send + Sync + 'static {
    type Job: Job;

    /// How many run at once on a node. A receiver that hangs thus holds up no other kind.
    const AT_ONCE: usize = 64;

    /// After a fault the job is run again, with [`back_off`].
    fn run(
        &self,
        job: Self::Job,
        attempt: Attempt,
    ) -> impl Future<Output = Result<Outcome, Fault>> + Send;
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// The same in every attempt at one job.
    pub job_id: i64,
    /// From 1.
    pub number: i32,
    org: Option<OrgId>,
}

impl Attempt {
    /// For a job that was queued with [`enqueue_all`].
    pub fn org(&self) -> Result<OrgId, Fault> {
        self.org.ok_or_else(|| Fault::corrupt("a job has lost its org"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    RetryIn(Duration),
}

pub async fn enqueue<J: Job>(directory: &mut Directory, job: &J) -> Result<(), Fault> {
    directory.enqueue(J::KIND, job).await
}

/// They go when their org is deleted. Those of one `lane`, or without one of one org, share a few
/// places on a node. Without a time they are due now.
pub async fn enqueue_all<J: Job>(
    tx: &mut ProjectTx,
    jobs: &[J],
    lane: Option<i64>,
    due: Option<Time>,
) -> Result<(), Fault> {
    tx.enqueue(J::KIND, jobs, lane, due).await
}

/// The wait after a failed attempt: 5 seconds after the first, then three times longer each time,
/// up to six hours.
pub fn back_off(attempts: i32) -> Duration {
    let seconds = 3_u64.saturating_pow(attempts.max(1).unsigned_abs() - 1).saturating_mul(5);
    Duration::from_secs(seconds.min(6 * 3600))
}
