//! What a node remembers of projects. Every entry is a guess, so any may be dropped or overwritten.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use chrono::SubsecRound;
use lists::{ProjectId, SessionId, Time};
use quick_cache::{Weighter, sync};

use super::{batch::Batches, check::Seat, snapshot::Snapshot};
use crate::Session;

/// About what a seat takes with its session.
const SEAT_BYTES: usize = 1_000;
/// After a lost race, a project's writes take its lock for so long: on a project that several nodes
/// keep busy, most optimistic ones would be made in vain.
const CONTESTED_FOR: Duration = Duration::from_secs(1);
/// After others have written, so many writes in a row must find no more before the node stops looking.
const LOOKS: u8 = 4;
const CLOCK_TOLERANCE: Duration = Duration::from_millis(250);

pub(crate) struct Cache {
    snapshots: sync::Cache<ProjectId, Arc<Snapshot>, BySize>,
    seats: sync::Cache<(ProjectId, SessionId), Arc<(Session, Seat)>>,
    /// The projects that have been called.
    called: sync::Cache<ProjectId, Company>,
    clock: Mutex<Reading>,
    pub(super) batches: Batches,
}

/// The database's time at the last check.
#[derive(Clone, Copy)]
struct Reading {
    time: Time,
    arrived: Instant,
    round_trip: Duration,
}

/// What a node's writes have seen of others' in a project.
#[derive(Clone, Copy, Default)]
struct Company {
    /// So many of its next writes are to look for others' first.
    looks: u8,
    lost_race: Option<Instant>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<ProjectId, Arc<Snapshot>> for BySize {
    fn weight(&self, _: &ProjectId, snapshot: &Arc<Snapshot>) -> u64 {
        snapshot.size() as u64
    }
}

impl Cache {
    pub fn new(bytes: usize) -> Self {
        let for_seats = bytes / 4;
        let for_snapshots = bytes - for_seats;
        // The count decides how many shards share the room, and each must fit a full snapshot.
        let projects = for_snapshots / Snapshot::LARGE_BYTES;
        Self {
            snapshots: sync::Cache::with_weighter(projects, for_snapshots as u64, BySize),
            seats: sync::Cache::new(for_seats / SEAT_BYTES),
            called: sync::Cache::new(for_seats / SEAT_BYTES),
            clock: Mutex::new(Reading {
                time: Time::UNIX_EPOCH,
                arrived: Instant::now(),
                round_trip: Duration::ZERO,
            }),
            batches: Batches::default(),
        }
    }

    /// A snapshot pays only from a project's second call on. Asking counts as the first.
    pub(super) fn was_called(&self, project: ProjectId) -> bool {
        let was = self.called.get(&project).is_some();
        if !was {
            self.called.insert(project, Company::default());
        }
        was
    }

    pub(super) fn is_contested(&self, project: ProjectId) -> bool {
        self.company(project).lost_race.is_some_and(|lost| lost.elapsed() < CONTESTED_FOR)
    }

    pub(super) fn lost_race(&self, project: ProjectId) {
        self.called
            .insert(project, Company { lost_race: Some(Instant::now()), ..self.company(project) });
    }

    /// Where others have written lately, a look costs less than the write that it would save.
    pub(super) fn expects_others(&self, project: ProjectId) -> bool {
        self.company(project).looks > 0
    }

    /// Notes whether a write found that others had written since the last.
    pub(super) fn met_others(&self, project: ProjectId, met: bool) {
        let company = self.company(project);
        let looks = if met { LOOKS } else { company.looks.saturating_sub(1) };
        if looks != company.looks {
            self.called.insert(project, Company { looks, ..company });
        }
    }

    fn company(&self, project: ProjectId) -> Company {
        self.called.peek(&project).unwrap_or_default()
    }

    pub(super) fn snapshot(&self, project: ProjectId) -> Option<Arc<Snapshot>> {
        self.snapshots.get(&project)
    }

    /// Keeps a later one, unless that is the state `replaced`: a clock can go back in a failover.
    pub(super) fn put_snapshot(
        &self,
        project: ProjectId,
        new: Arc<Snapshot>,
        replaced: Option<i64>,
    ) {
        let gives_way = |old: Arc<Snapshot>| old.at <= new.at || Some(old.stamp) == replaced;
        if self.snapshots.peek(&project).is_none_or(gives_way) {
            self.snapshots.insert(project, new);
        }
    }

    pub(super) fn seat(&self, project: ProjectId, of: SessionId) -> Option<Arc<(Session, Seat)>> {
        self.seats.get(&(project, of))
    }

    pub(super) fn put_seat(&self, project: ProjectId, session: Session, seat: Seat) {
        self.seats.insert((project, session.id), Arc::new((session, seat)));
    }

    /// The database's time, late by the way that its last answer took, and as exact as it stores one.
    pub(super) fn now(&self) -> Time {
        let Reading { time, arrived, .. } = *self.clock();
        (time + arrived.elapsed()).trunc_subsecs(6)
    }

    /// How far the database's clock may be past [`Self::now`] when a statement gets there. One that is
    /// new to its connection takes two round trips.
    pub(super) fn leeway(&self) -> Duration {
        2 * self.clock().round_trip + CLOCK_TOLERANCE
    }

    pub(super) fn set_clock(&self, time: Time, round_trip: Duration) {
        *self.clock() = Reading { time, arrived: Instant::now(), round_trip };
    }

    fn clock(&self) -> MutexGuard<'_, Reading> {
        self.clock.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
