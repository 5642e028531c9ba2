//! Whatever reacts to a change reads the project's log, and queues jobs for what it finds.
//!
//! A node reads what it has logged itself at once. Every few seconds it also looks for any cursor
//! that is behind, which finds the events of a node that stopped before it could.

use std::{
    collections::{HashSet, VecDeque},
    pin::pin,
    time::Duration,
};

use bus::{Bus, Commits};
use futures::{
    Stream, StreamExt,
    stream::{self, FuturesUnordered},
};
use lists::{Event, OrgId, ProjectId};
use store::{
    Db, Fault, ProjectTx,
    log_cursors::{Cursor, Reader},
};
use tokio::time::{self, Instant, MissedTickBehavior};

const SWEEP_EVERY: Duration = Duration::from_secs(10);
/// Between two looks, so that a busy node reads many events in each.
const PAUSE: Duration = Duration::from_millis(25);
const EVENTS_AT_ONCE: usize = 1_000;
/// Each takes a connection.
const ORGS_AT_ONCE: usize = 3;

pub trait LogReader: Send + Sync + 'static {
    const READER: Reader;

    /// What [`Self::read`] leaves for [`Self::committed`].
    type Found: Send;

    /// An imported history concerns no reader, whatever this says.
    fn concerns(event: &Event) -> bool;

    /// Whether an event that concerns it is read at once. Any other may wait for the next sweep.
    fn is_urgent(_: &Event) -> bool {
        true
    }

    /// Gets each event that concerns it once and in order: what it writes commits with its cursor.
    fn read(
        &self,
        tx: &mut ProjectTx,
        subscriber: i64,
        events: &[Event],
    ) -> impl Future<Output = Result<Self::Found, Fault>> + Send;

    fn committed(&self, _: Self::Found) {}
}

fn concerns<R: LogReader>(event: &Event) -> bool {
    !event.is_imported() && R::concerns(event)
}

/// Never returns.
pub(crate) fn follow<R: LogReader>(reader: R, db: Db, bus: Bus) -> impl Future<Output = ()> {
    let commits = bus.follow_commits(|event| R::is_urgent(event) && concerns::<R>(event));
    async move {
        let (reader, db, bus) = (&reader, &db, &bus);
        let mut found = pin!(cursors_behind::<R>(db, &commits));
        let (mut backlog, mut reading) = (Backlog::default(), FuturesUnordered::new());
        loop {
            while reading.len() < ORGS_AT_ONCE
                && let Some(cursor) = backlog.take()
            {
                reading.push(async move { (cursor, read_on(reader, db, bus, cursor).await) });
            }
            tokio::select! {
                Some(cursors) = found.next() => backlog.add(cursors),
                Some((cursor, read)) = reading.next() => {
                    backlog.finish(cursor);
                    match read {
                        Ok(has_more) => backlog.add(has_more.then_some(cursor)),
                        Err(fault) if fault.is_project_gone() => {}
                        Err(fault) => warn::<R>(&fault),
                    }
                }
            }
        }
    }
}

/// Reads on in these projects now, for about so long at most. True if nothing is left to read.
pub async fn catch_up<R: LogReader>(
    reader: &R,
    db: &Db,
    bus: &Bus,
    projects: &[(OrgId, ProjectId)],
    within: Duration,
) -> Result<bool, Fault> {
    let deadline = Instant::now() + within;
    for cursor in db.cursors_behind(R::READER, Some(projects)).await? {
        loop {
            if Instant::now() > deadline {
                return Ok(false);
            }
            match read_on(reader, db, bus, cursor).await {
                Ok(true) => {}
                Err(fault) if !fault.is_project_gone() => return Err(fault),
                _ => break,
            }
        }
    }
    Ok(true)
}

/// What each look finds: in the projects that this node has written to, or on a sweep in all.
fn cursors_behind<R: LogReader>(db: &Db, commits: &Commits) -> impl Stream<Item = Vec<Cursor>> {
    let mut sweeps = time::interval_at(Instant::now() + SWEEP_EVERY / 10, SWEEP_EVERY);
    sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
    stream::unfold(sweeps, move |mut sweeps| async move {
        time::sleep(PAUSE).await;
        let among = tokio::select! {
            _ = sweeps.tick() => None,
            projects = commits.next() => Some(projects),
        };
        let found = db.cursors_behind(R::READER, among.as_deref()).await;
        Some((found.inspect_err(warn::<R>).unwrap_or_default(), sweeps))
    })
}

/// Cursors in the order in which they were found. One of an org's is read at a time, so no org holds
/// up the others.
#[derive(Default)]
struct Backlog {
    queue: VecDeque<Cursor>,
    queued: HashSet<Cursor>,
    busy: HashSet<OrgId>,
}

impl Backlog {
    fn add(&mut self, cursors: impl IntoIterator<Item = Cursor>) {
        self.queue.extend(cursors.into_iter().filter(|&cursor| self.queued.insert(cursor)));
    }

    fn take(&mut self) -> Option<Cursor> {
        let first = self.queue.iter().position(|cursor| !self.busy.contains(&cursor.org))?;
        let cursor = self.queue.remove(first)?;
        self.queued.remove(&cursor);
        self.busy.insert(cursor.org);
        Some(cursor)
    }

    fn finish(&mut self, cursor: Cursor) {
        self.busy.remove(&cursor.org);
    }
}

/// Whether there may be more to read.
async fn read_on<R: LogReader>(reader: &R, db: &Db, bus: &Bus, at: Cursor) -> Result<bool, Fault> {
    let mut tx = db.tenant(at.org, None).await?.project(at.project);
    let seq = tx.lock_cursor(R::READER, at.subscriber).await?;
    let mut events = tx.events(seq, EVENTS_AT_ONCE).await?;
    let has_more = events.len() == EVENTS_AT_ONCE;
    if let Some(last) = events.last() {
        tx.move_cursor(R::READER, at.subscriber, last.seq).await?;
    }
    events.retain(concerns::<R>);
    if events.is_empty() {
        return tx.commit().await.map(|()| has_more);
    }
    let found = reader.read(&mut tx, at.subscriber, &events).await?;
    tx.commit().await?;
    bus.announce_job();
    reader.committed(found);
    Ok(has_more)
}

fn warn<R: LogReader>(fault: &Fault) {
    tracing::warn!(%fault, reader = R::READER.name(), "the log could not be read, and will be later");
}
