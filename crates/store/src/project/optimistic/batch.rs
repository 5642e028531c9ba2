//! Group commit: the writes that queue on one project share a statement.
//!
//! They take turns. Each decides on top of those before it, joins their batch, and goes to the back
//! of the queue. The first whose turn comes round again sends the batch, so none waits for company.

use std::{
    collections::HashMap,
    mem::take,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use lists::ProjectId;
use tokio::sync::{self, OwnedMutexGuard, oneshot};
use tracing::Instrument;

use super::{
    check::{Belief, Check, Checked, Statement, Target},
    snapshot::Snapshot,
};
use crate::{Fault, Miss, Record, project::save::Stamp};

/// The first of them waits while all the others decide.
const MOST_WRITES: usize = 32;

/// Each lives only as long as a write holds it or waits for it.
#[derive(Default)]
pub(super) struct Batches(Mutex<HashMap<ProjectId, Weak<sync::Mutex<Option<Batch>>>>>);

pub(super) struct Turn(OwnedMutexGuard<Option<Batch>>);

struct Batch {
    before: Arc<Snapshot>,
    after: Arc<Snapshot>,
    writes: Vec<Write>,
}

struct Write {
    belief: Belief,
    record: Arc<Record>,
    outcome: oneshot::Sender<Result<Arc<Checked>, Arc<Fault>>>,
}

impl Batches {
    pub async fn turn(&self, project: ProjectId) -> Turn {
        Turn(self.queue(project).lock_owned().await)
    }

    fn queue(&self, project: ProjectId) -> Arc<sync::Mutex<Option<Batch>>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = all.get(&project).and_then(Weak::upgrade) {
            return queue;
        }
        if all.len() == all.capacity() {
            all.retain(|_, queue| queue.strong_count() > 0);
        }
        let queue = Arc::default();
        all.insert(project, Arc::downgrade(&queue));
        queue
    }
}

impl Turn {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The project as the batch will leave it.
    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.0.as_ref().map(|batch| batch.after.clone())
    }

    /// No two parts of one statement may touch the same row.
    pub fn has_room_for(&self, belief: &Belief, record: &Record) -> bool {
        let is_apart = |other: &Write| {
            let shares_key = other.belief.credential == belief.credential
                && belief.retry.is_some()
                && other.belief.retry == belief.retry;
            other.belief.session != belief.session
                && !shares_key
                && other.record.only_adds()
                && record.only_adds()
        };
        let writes = self.0.as_ref().map_or(&[][..], |batch| &batch.writes);
        writes.len() < MOST_WRITES && writes.iter().all(is_apart)
    }

    /// Adds a write that was decided on `snapshot`, and waits until it has been sent.
    pub async fn join(
        mut self,
        target: &Target,
        snapshot: Arc<Snapshot>,
        belief: Belief,
        record: Arc<Record>,
    ) -> Result<Arc<Checked>, Fault> {
        let batch = self.0.get_or_insert_with(move || Batch {
            before: snapshot.clone(),
            after: snapshot,
            writes: Vec::new(),
        });
        if !record.changes.is_empty() {
            let after = Arc::make_mut(&mut batch.after);
            after.apply(&record);
            after.stamp = Stamp::random().0;
        }
        let (sender, mut outcome) = oneshot::channel();
        batch.writes.push(Write { belief, record, outcome: sender });

        let queue = OwnedMutexGuard::mutex(&self.0).clone();
        drop(self);
        let outcome = tokio::select! {
            biased;
            outcome = &mut outcome => outcome,
            turn = queue.lock_owned() => {
                // Nobody waits for the task, so the next in the queue starts when it ends.
                drop(Self(turn).spawn(target));
                outcome.await
            }
        };
        outcome.map_err(Fault::internal)?.map_err(Fault::Shared).map_err(or_alone)
    }

    /// Sends the batch, and says whether it was saved.
    pub async fn send(self, target: &Target) -> Result<(Self, bool), Fault> {
        self.spawn(target).await.map_err(Fault::internal)
    }

    /// On a task of its own, since the others' outcomes must not depend on this caller's staying.
    fn spawn(mut self, target: &Target) -> tokio::task::JoinHandle<(Self, bool)> {
        let target = target.clone();
        let send = async move {
            let held = match take(&mut *self.0) {
                Some(batch) => batch.send(&target).await,
                None => true,
            };
            (self, held)
        };
        tokio::spawn(send.in_current_span())
    }
}

impl Batch {
    async fn send(self, target: &Target) -> bool {
        let Self { before, after, writes } = self;
        let (beliefs, records, outcomes): (Vec<_>, Vec<_>, Vec<_>) =
            writes.into_iter().map(|it| (it.belief, it.record, it.outcome)).collect();
        let records: Vec<_> = records.iter().map(Arc::as_ref).collect();
        let stamp = (after.stamp != before.stamp).then_some(Stamp(after.stamp));
        let check = Check {
            known: Some(before.clone()),
            pinned: true,
            beliefs,
            reader: None,
            subject: None,
        };
        let sent = target.send(check, Statement::Save { records: &records, stamp }).await;

        let outcome = sent.map_err(Arc::new).map(|(mut checked, _)| {
            if checked.holds {
                target.db.cache.put_snapshot(target.project, after, Some(before.stamp));
            } else {
                checked.snapshot.get_or_insert(before);
            }
            Arc::new(checked)
        });
        outcomes.into_iter().for_each(|sender| _ = sender.send(outcome.clone()));
        outcome.is_ok_and(|checked| checked.holds)
    }
}

/// A statement that Postgres refused has saved nothing, and only one write may be to blame.
fn or_alone(fault: Fault) -> Fault {
    match fault.cause() {
        Fault::Missed(miss) => (*miss).into(),
        Fault::Database(sqlx::Error::Database(error)) if !fault.is_unavailable() => {
            tracing::warn!(%error, "a shared commit failed, so its writes go one by one");
            Miss::NeedsLock.into()
        }
        _ => fault,
    }
}
