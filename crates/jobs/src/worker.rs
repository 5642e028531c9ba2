//! A node's background work: it takes due jobs from the queue, and keeps the schedules.

use std::{collections::HashMap, sync::Arc, time::Duration};

use bus::Bus;
use futures::{
    FutureExt,
    future::{BoxFuture, join_all},
};
use store::{
    Db, Fault,
    jobs::{QueuedJob, Room},
};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{self, Instant, MissedTickBehavior},
};
use tracing::{Instrument, Span, field::Empty};

use crate::{Attempt, Handler, Job, LogReader, Outcome, back_off, log_reader};

const POLL: Duration = Duration::from_secs(1);
const DRAIN: Duration = Duration::from_secs(5);

/// A lane that has its share in hand gets no more, so a receiver that hangs holds up no other.
pub const SHARE_OF_A_LANE: usize = 4;
/// The most of a kind that one look at the queue takes.
const BATCH: usize = 64;

/// A job is stopped well before its lease ends, so two nodes never run it at once.
const TIME_LIMIT: Duration = Duration::from_secs(45);
const LEASE: Duration = Duration::from_secs(60);

/// After this many runs, which take about four days, a job that ends in a fault is dropped.
const MOST_ATTEMPTS: i32 = 24;

type Run = Arc<dyn Fn(QueuedJob) -> BoxFuture<'static, Result<Outcome, Fault>> + Send + Sync>;

struct Kind {
    name: &'static str,
    at_once: usize,
    run: Run,
}

/// Takes only jobs of the kinds that it knows, which leaves a newer release's to its own nodes.
pub struct Worker {
    db: Db,
    bus: Bus,
    kinds: Vec<Kind>,
    schedules: Vec<BoxFuture<'static, ()>>,
    in_hand: Vec<(QueuedJob, AbortHandle)>,
}

impl Worker {
    pub fn new(db: Db, bus: Bus) -> Self {
        Self { db, bus, kinds: Vec::new(), schedules: Vec::new(), in_hand: Vec::new() }
    }

    pub fn handle<H: Handler>(&mut self, handler: H) {
        let handler = Arc::new(handler);
        let run = move |job: QueuedJob| {
            let handler = handler.clone();
            let attempt = Attempt { job_id: job.id, number: job.attempts, org: job.org() };
            async move { handler.run(job.payload()?, attempt).await }.boxed()
        };
        self.kinds.push(Kind { name: H::Job::KIND, at_once: H::AT_ONCE, run: Arc::new(run) });
    }

    pub fn read_log(&mut self, reader: impl LogReader) {
        self.schedules.push(log_reader::follow(reader, self.db.clone(), self.bus.clone()).boxed());
    }

    /// Runs `round` here, first after a tenth of the period. A round that fails is logged,
    /// and the next one does its work.
    pub fn every<T: Send + 'static>(
        &mut self,
        period: Duration,
        name: &'static str,
        on: T,
        round: fn(&T) -> BoxFuture<'_, Result<(), Fault>>,
    ) {
        self.schedules.push(Box::pin(async move {
            let mut ticks = time::interval_at(Instant::now() + period / 10, period);
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                if let Err(fault) = round(&on).await {
                    tracing::warn!(%fault, "the {name} failed");
                }
            }
        }));
    }

    /// Runs until `stop`, and then gives the jobs in hand a moment to finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let mut running = JoinSet::new();
        let schedules = join_all(std::mem::take(&mut self.schedules));
        tokio::select! {
            () = stop => {}
            _ = async { tokio::join!(schedules, self.take_jobs(&mut running)) } => {}
        }
        let _ = time::timeout(DRAIN, async { while running.join_next().await.is_some() {} }).await;
    }

    async fn take_jobs(&mut self, running: &mut JoinSet<()>) {
        loop {
            tokio::select! {
                Some(_) = running.join_next() => while running.try_join_next().is_some() {},
                () = self.bus.job_queued() => {}
                () = time::sleep(POLL) => {}
            }
            if let Err(fault) = self.start_due(running).await {
                tracing::warn!(%fault, "the job queue could not be read");
            }
        }
    }

    async fn start_due(&mut self, running: &mut JoinSet<()>) -> Result<(), Fault> {
        loop {
            self.in_hand.retain(|(_, task)| !task.is_finished());
            let room = self.room();
            if room.kinds.is_empty() {
                return Ok(());
            }
            let jobs = self.db.take_jobs(&room, LEASE).await?;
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
                let attempt = attempt(self.db.clone(), kind.run.clone(), job.clone());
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

async fn attempt(db: Db, run: Run, job: QueuedJob) {
    let outcome = time::timeout(TIME_LIMIT, run(job.clone())).await;
    let (outcome, again_in) = match outcome.map_err(Fault::internal).flatten() {
        Ok(Outcome::Done) => ("done", None),
        Ok(Outcome::RetryIn(delay)) => ("retry", Some(delay)),
        Err(fault) => {
            let again = job.attempts < MOST_ATTEMPTS;
            tracing::warn!(%fault, again, "a job failed");
            ("fault", again.then(|| back_off(job.attempts)))
        }
    };
    Span::current().record("outcome", outcome);
    if let Err(fault) = db.settle_job(&job, again_in).await {
        tracing::warn!(%fault, "a job could not be settled, and will run again");
    }
}
