//! Runs queued jobs on whichever node is free. A job runs at least once, so it must bear a repeat.

use std::{collections::HashMap, future::Future, pin::pin, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
pub use store::jobs::Job;
use store::jobs::Room;
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{self, Instant, MissedTickBehavior},
};
use tracing::{Instrument, Span, field::Empty};

use crate::{Accounts, Fault, mail};

const POLL: Duration = Duration::from_secs(1);
const SWEEP: Duration = Duration::from_secs(600);
const DRAIN: Duration = Duration::from_secs(5);

/// Counted by kind and by lane, so that a receiver that hangs holds up neither mail nor another
/// webhook. A lane that has its share in hand gets no more.
const AT_ONCE_OF_A_KIND: usize = 64;
pub(crate) const SHARE_OF_A_LANE: usize = 4;
/// The most of a kind that one look at the queue takes.
const BATCH: usize = 64;

/// A job is stopped well before its lease ends, so two nodes never run it at once.
const TIME_LIMIT: Duration = Duration::from_secs(45);
const LEASE: Duration = Duration::from_secs(60);

/// After this many runs, which take about four days, a job that ends in a fault is dropped.
const MOST_ATTEMPTS: i32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Done,
    RetryIn(Duration),
}

type Handler = Arc<dyn Fn(Job) -> BoxFuture<'static, Result<Verdict, Fault>> + Send + Sync>;

struct Kind {
    name: &'static str,
    at_once: usize,
    handler: Handler,
}

/// Takes only jobs of the kinds that it knows, which leaves a newer release's to its own nodes.
pub struct Runner {
    accounts: Accounts,
    kinds: Vec<Kind>,
    in_hand: Vec<(Job, AbortHandle)>,
}

impl Runner {
    /// A runner that sends mail, and deletes expired links, codes and logins.
    pub fn new(accounts: Accounts) -> Self {
        let runner = Self { accounts: accounts.clone(), kinds: Vec::new(), in_hand: Vec::new() };
        if !accounts.sends_mail() {
            return runner;
        }
        runner.on(mail::JOB, move |job| mail::deliver(accounts.clone(), job))
    }

    /// Adds a kind of job. After a fault it is run again, with [`back_off`].
    pub fn on<F>(self, name: &'static str, run: impl Fn(Job) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Verdict, Fault>> + Send + 'static,
    {
        self.on_at_once(name, AT_ONCE_OF_A_KIND, run)
    }

    /// The same, with the kind's own limit on how many run at once.
    pub(crate) fn on_at_once<F>(
        mut self,
        name: &'static str,
        at_once: usize,
        run: impl Fn(Job) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Verdict, Fault>> + Send + 'static,
    {
        let handler = Arc::new(move |job| run(job).boxed());
        self.kinds.push(Kind { name, at_once, handler });
        self
    }

    /// Runs until `stop`, and then gives the jobs in hand a moment to finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let mut stop = pin!(stop);
        let mut running = JoinSet::new();
        let mut sweeps = time::interval_at(Instant::now() + SWEEP / 10, SWEEP);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = &mut stop => break,
                _ = sweeps.tick() => {
                    running.spawn(sweep(self.accounts.clone()));
                }
                Some(_) = running.join_next() => while running.try_join_next().is_some() {},
                () = self.accounts.0.job_queued.notified() => {}
                () = time::sleep(POLL) => {}
            }
            tokio::select! {
                () = &mut stop => break,
                started = self.start_due(&mut running) => if let Err(fault) = started {
                    tracing::warn!(%fault, "the job queue could not be read");
                },
            }
        }
        let _ = time::timeout(DRAIN, async { while running.join_next().await.is_some() {} }).await;
    }

    async fn start_due(&mut self, running: &mut JoinSet<()>) -> Result<(), Fault> {
        loop {
            self.in_hand.retain(|(_, task)| !task.is_finished());
            let room = self.room();
            if room.kinds.is_empty() {
                return Ok(());
            }
            let jobs = self.accounts.db().take_jobs(&room, LEASE).await?;
            // Other lanes' jobs may stand behind the backlog of one that has just taken its share.
            let look_again =
                jobs.iter().filter(|job| job.lane.is_some()).count() >= SHARE_OF_A_LANE;
            for job in jobs {
                let Some(kind) = self.kinds.iter().find(|kind| kind.name == job.kind) else {
                    continue;
                };
                let span = tracing::info_span!(
                    "job",
                    kind = kind.name,
                    attempt = job.attempts,
                    outcome = Empty
                );
                let attempt = attempt(self.accounts.clone(), kind.handler.clone(), job.clone());
                self.in_hand.push((job, running.spawn(attempt.instrument(span))));
            }
            if !look_again {
                return Ok(());
            }
        }
    }

    fn room(&self) -> Room<'static> {
        let jobs = || self.in_hand.iter().map(|(job, _)| job);
        let free = |kind: &Kind| kind.at_once - jobs().filter(|job| job.kind == kind.name).count();
        let kinds = self.kinds.iter().map(|kind| (kind.name, free(kind).min(BATCH) as i32));
        let mut lanes: HashMap<i64, usize> = HashMap::new();
        for lane in jobs().filter_map(|job| job.lane) {
            *lanes.entry(lane).or_default() += 1;
        }
        lanes.retain(|_, running| *running >= SHARE_OF_A_LANE);
        Room {
            kinds: kinds.filter(|&(_, free)| free > 0).collect(),
            of_one_lane: SHARE_OF_A_LANE,
            busy_lanes: lanes.into_keys().collect(),
        }
    }
}

async fn attempt(accounts: Accounts, handler: Handler, job: Job) {
    let outcome = time::timeout(TIME_LIMIT, handler(job.clone())).await;
    let (outcome, again_in) = match outcome.map_err(Fault::internal).flatten() {
        Ok(Verdict::Done) => ("done", None),
        Ok(Verdict::RetryIn(delay)) => ("retry", Some(delay)),
        Err(fault) => {
            let again = job.attempts < MOST_ATTEMPTS;
            tracing::warn!(%fault, again, "a job failed");
            ("fault", again.then(|| back_off(job.attempts)))
        }
    };
    Span::current().record("outcome", outcome);
    if let Err(fault) = accounts.db().settle_job(&job, again_in).await {
        tracing::warn!(%fault, "a job could not be settled, and will run again");
    }
}

async fn sweep(accounts: Accounts) {
    if let Err(fault) = accounts.db().delete_expired().await {
        tracing::warn!(%fault, "expired rows could not be deleted");
    }
}

/// The wait after a failed attempt: 5 seconds after the first, then three times longer each time,
/// up to six hours.
pub fn back_off(attempts: i32) -> Duration {
    let seconds = 3_u64.saturating_pow(attempts.max(1).unsigned_abs() - 1).saturating_mul(5);
    Duration::from_secs(seconds.min(6 * 3600))
}
