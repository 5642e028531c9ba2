//! Whatever reacts to a change reads the project's log, and queues jobs for what it finds.
//!
//! A node reads what it has logged itself at once. Every few seconds it also looks for any cursor
//! that is behind, which finds the events of a node that stopped before it could.

use std::{collections::VecDeque, time::Duration};

use bus::Bus;
use lists::Event;
use store::{
    Db, Fault, ProjectTx,
    log_cursors::{Cursor, Reader},
};
use tokio::time::{self, Instant, MissedTickBehavior};

const SWEEP_EVERY: Duration = Duration::from_secs(10);
/// Between two looks, so that a busy node reads many events in each.
const PAUSE: Duration = Duration::from_millis(25);
const EVENTS_AT_ONCE: usize = 1_000;

pub trait LogReader: Send + Sync + 'static {
    const READER: Reader;

    /// An imported history concerns no reader, whatever this says.
    fn concerns(event: &Event) -> bool;

    /// Gets each event that concerns it once and in order: what it writes commits with its cursor.
    fn read(
        &self,
        tx: &mut ProjectTx,
        subscriber: i64,
        events: &[Event],
    ) -> impl Future<Output = Result<(), Fault>> + Send;
}

fn concerns<R: LogReader>(event: &Event) -> bool {
    !event.is_imported() && R::concerns(event)
}

/// Never returns.
pub(crate) fn follow<R: LogReader>(reader: R, db: Db, bus: Bus) -> impl Future<Output = ()> {
    let commits = bus.follow_commits(concerns::<R>);
    async move {
        let mut sweeps = time::interval_at(Instant::now() + SWEEP_EVERY / 10, SWEEP_EVERY);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // A cursor with more to read goes to the back, so that no project holds up the others.
        let mut behind = VecDeque::new();
        loop {
            let among = tokio::select! {
                biased;
                _ = sweeps.tick() => None,
                projects = commits.next() => Some(projects),
                () = async {}, if !behind.is_empty() => Some(Vec::new()),
            };
            if among.as_ref().is_none_or(|projects| !projects.is_empty()) {
                match db.cursors_behind(R::READER, among.as_deref()).await {
                    Ok(cursors) => queue(&mut behind, cursors, among.is_some()),
                    Err(fault) => warn::<R>(&fault),
                }
            }
            let until = Instant::now() + PAUSE;
            while Instant::now() < until
                && let Some(cursor) = behind.pop_front()
            {
                match read_on(&reader, &db, &bus, cursor).await {
                    Ok(has_more) => behind.extend(has_more.then_some(cursor)),
                    Err(fault) if fault.is_project_gone() => {}
                    Err(fault) => warn::<R>(&fault),
                }
            }
            time::sleep_until(until).await;
        }
    }
}

/// What was just logged goes before what a sweep found, most of which concerns nobody.
fn queue(behind: &mut VecDeque<Cursor>, found: Vec<Cursor>, is_new: bool) {
    let known: std::collections::HashSet<_> = found.iter().collect();
    behind.retain(|cursor| !known.contains(cursor));
    for cursor in found {
        if is_new { behind.push_front(cursor) } else { behind.push_back(cursor) }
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
    if !events.is_empty() {
        reader.read(&mut tx, at.subscriber, &events).await?;
    }
    tx.commit().await?;
    if !events.is_empty() {
        bus.announce_job();
    }
    Ok(has_more)
}

fn warn<R: LogReader>(fault: &Fault) {
    tracing::warn!(%fault, reader = R::READER.name(), "the log could not be read, and will be later");
}
