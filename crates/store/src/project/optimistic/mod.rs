//! A call that takes no lock while it thinks.
//!
//! It decides on what the node remembers of the project (`cache`, `snapshot`), and loads only what
//! is not there (`recall`, `executor`). Each statement that it sends has Postgres check those beliefs
//! first (`check`), and does nothing if one is wrong; the answer then says what is right. Writes that
//! queue on one project share their statement (`batch`).
//!
//! Whatever does not fit one statement ends in [`Miss::NeedsLock`], and is done in a transaction.

mod batch;
mod cache;
mod check;
mod executor;
mod recall;
mod snapshot;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use lists::{CredentialId, ItemId, OrgId, ProjectId, Time};
use sqlx::postgres::{PgArguments, PgRow};

use self::{
    batch::Turn,
    check::{Belief, Check, Checked, Seat, Statement, Target},
    snapshot::Snapshot,
};
pub(crate) use self::{cache::Cache, executor::Link};
use super::{Entry, Intent, Mode, ProjectTx, Record, RetryKey};
use crate::{Db, Fault, Miss, Session, directory::Standing};

/// Who calls, as far as the node knows.
pub struct Guest {
    pub credential: CredentialId,
    pub standing: Standing,
    /// When its access token ends.
    pub expires_at: Option<Time>,
    pub session: Session,
    /// These were found by an earlier request, and nothing has vouched for them since.
    pub is_recalled: bool,
    pub retry: Option<RetryKey>,
    pub lease: Duration,
}

pub(super) struct Optimistic {
    target: Target,
    guest: Guest,
    seat: Option<Seat>,
    snapshot: Option<Arc<Snapshot>>,
    /// The snapshot was the project's state at some moment of this call, which is enough for a read.
    is_fresh: bool,
    /// The project has moved on from the snapshot, so what is loaded now does not belong in it.
    is_behind: bool,
    /// The project has had a call before this one.
    was_called: bool,
    /// The item that the call is about.
    subject: Option<ItemId>,
    /// When it last told the time.
    timed: Instant,
    /// Held while a write decides.
    turn: Option<Turn>,
}

impl Db {
    /// Costs no round trip, and holds no connection.
    pub fn optimistic(&self, org: OrgId, project: ProjectId, guest: Guest) -> ProjectTx {
        let target = Target { db: self.clone(), org, project, lease: guest.lease };
        let optimistic = Optimistic {
            snapshot: self.cache.snapshot(project),
            seat: None,
            is_fresh: false,
            is_behind: false,
            subject: None,
            was_called: self.cache.was_called(project),
            timed: Instant::now(),
            turn: None,
            target,
            guest,
        };
        ProjectTx { org, id: project, mode: Mode::Optimistic(Box::new(optimistic)) }
    }
}

impl ProjectTx {
    fn optimistic(&mut self) -> Result<&mut Optimistic, Fault> {
        match &mut self.mode {
            Mode::Optimistic(optimistic) => Ok(optimistic),
            Mode::Transaction { .. } => Err(Fault::internal("a transaction remembers nothing")),
        }
    }

    /// What [`Self::enter`] would find, and the session, as the node believes them to be.
    pub async fn recall(
        &mut self,
        intent: Intent,
        subject: Option<ItemId>,
    ) -> Result<(Entry, Session), Fault> {
        let this = self.optimistic()?;
        this.subject = subject;
        this.recall(intent).await
    }

    /// Saves what the call did, if all that it rested on still holds.
    pub async fn confirm(&mut self, record: Arc<Record>) -> Result<(), Fault> {
        self.save_apart(&record.changes).await?;
        let this = self.optimistic()?;
        match this.turn.take() {
            Some(turn) => this.confirm_write(turn, record).await,
            None => this.confirm_read(&record).await,
        }
    }

    /// Makes way for a transaction. Gives the session, once Postgres has vouched for the caller during
    /// this request. Keep `self` until that transaction ends: it may hold the call's turn.
    pub async fn give_way(&mut self) -> Result<Session, Fault> {
        let this = self.optimistic()?;
        let was_writing = this.turn.take().is_some();
        if this.guest.is_recalled {
            match this.look(false).await {
                Ok(()) | Err(Fault::Missed(Miss::NeedsLock)) => {}
                Err(fault) => return Err(fault),
            }
        }
        // Or the node's own transactions would go on winning races against its optimistic writes.
        if was_writing && this.cache().is_contested(this.target.project) {
            this.turn = Some(this.cache().batches.turn(this.target.project).await);
        }
        Ok(this.guest.session.clone())
    }
}

impl Optimistic {
    fn cache(&self) -> &Cache {
        &self.target.db.cache
    }

    async fn recall(&mut self, intent: Intent) -> Result<(Entry, Session), Fault> {
        let (project, session) = (self.target.project, self.guest.session.id);
        if !self.was_called {
            return Err(Miss::NeedsLock.into());
        }
        if self.seat.is_none()
            && let Some(seated) = self.cache().seat(project, session)
        {
            self.seat = Some(seated.1.clone());
            if self.guest.is_recalled {
                self.follow_session(seated.0.clone())?;
            }
        }
        if self.seat.is_none() || self.snapshot.is_none() {
            self.turn = None;
            self.look(true).await?;
        }
        if intent == Intent::Write {
            let turn = match self.turn.take() {
                Some(turn) => turn,
                None => self.cache().batches.turn(project).await,
            };
            let known = self.snapshot.take().into_iter().chain(self.cache().snapshot(project));
            self.snapshot = turn.snapshot().or_else(|| known.max_by_key(|snapshot| snapshot.at));
            let is_first = self.turn.insert(turn).is_empty();
            if self.cache().is_contested(project) {
                return Err(Miss::NeedsLock.into());
            }
            if is_first && !self.is_fresh && self.cache().expects_others(project) {
                let (checked, _) =
                    self.target.send(self.check(true, None), Statement::Nothing).await?;
                self.cache().met_others(project, !checked.is_current);
                self.take_in_project(&checked)?;
                self.is_fresh = true;
            }
        }
        let (Some(snapshot), Some(seat)) = (&self.snapshot, &self.seat) else {
            return Err(Miss::NeedsLock.into());
        };
        self.timed = Instant::now();
        let now = self.cache().now().max(snapshot.at);
        Ok((snapshot.entry(seat, intent, now), self.guest.session.clone()))
    }

    /// A check of the caller, and with `pinned` of the snapshot, and nothing else.
    async fn look(&mut self, pinned: bool) -> Result<(), Fault> {
        let check = self.check(pinned, Some(self.belief(None)));
        let (checked, _) = self.target.send(check, Statement::Nothing).await?;
        self.take_in(&checked)
    }

    async fn load(&mut self, sql: &str, arguments: PgArguments) -> Result<Vec<PgRow>, Fault> {
        // Postgres has yet to see the writes that the snapshot has.
        if let Some(turn) = self.turn.take() {
            self.turn = Some(self.send_earlier(turn, Turn::is_empty).await?);
        }
        let is_read = self.turn.is_none();
        let (vouches, pinned) = (is_read && !self.is_fresh, !(is_read && self.is_fresh));
        let check = self.check(pinned, vouches.then(|| self.belief(None)));
        let (checked, rows) = self.target.send(check, Statement::Query(sql, arguments)).await?;
        if vouches {
            self.take_in(&checked)?;
        } else if !checked.holds {
            self.cache().met_others(self.target.project, true);
            self.is_fresh = true;
            self.take_in_project(&checked)?;
        } else {
            self.is_behind |= !checked.is_current;
        }
        if checked.holds { Ok(rows) } else { Err(Miss::Stale.into()) }
    }

    async fn confirm_read(&mut self, record: &Record) -> Result<(), Fault> {
        if self.is_fresh && record.is_empty() {
            return Ok(());
        }
        let check = self.check(!self.is_fresh, Some(self.belief(Some(record))));
        let save = Statement::Save { records: &[record], stamp: None };
        let (checked, _) = self.target.send(check, save).await?;
        self.conclude(&checked, record)
    }

    async fn confirm_write(&mut self, turn: Turn, record: Arc<Record>) -> Result<(), Fault> {
        let belief = self.belief(Some(&record));
        let turn = self.send_earlier(turn, |turn| turn.has_room_for(&belief, &record)).await?;
        let snapshot = self.snapshot.take().ok_or(Miss::NeedsLock)?;
        let checked = turn.join(&self.target, snapshot, belief, record.clone()).await?;
        match (checked.is_current, self.is_fresh) {
            (true, _) => {}
            (false, true) => self.cache().lost_race(self.target.project),
            (false, false) => self.cache().met_others(self.target.project, true),
        }
        self.conclude(&checked, &record)
    }

    /// Sends the batch that this call has decided on top of, unless `can_wait`.
    async fn send_earlier(
        &mut self,
        turn: Turn,
        can_wait: impl FnOnce(&Turn) -> bool,
    ) -> Result<Turn, Fault> {
        if can_wait(&turn) {
            return Ok(turn);
        }
        let (turn, held) = turn.send(&self.target).await?;
        if !held {
            self.snapshot = self.cache().snapshot(self.target.project);
            return Err(Miss::Stale.into());
        }
        Ok(turn)
    }

    fn conclude(&mut self, checked: &Checked, record: &Record) -> Result<(), Fault> {
        self.take_in(checked)?;
        if !checked.holds {
            return Err(Miss::Stale.into());
        }
        if let Some(seat) = self.seat.as_mut().filter(|_| record.moves_seat()) {
            seat.apply(record);
            self.remember_seat();
        }
        Ok(())
    }

    fn check(&self, pinned: bool, belief: Option<Belief>) -> Check {
        let known = self.snapshot.clone();
        let subject =
            self.subject.filter(|&id| known.as_ref().is_none_or(|it| it.item(id).is_none()));
        Check {
            known,
            pinned,
            beliefs: Vec::from_iter(belief),
            reader: Some(self.guest.session.id),
            subject,
        }
    }

    fn belief(&self, record: Option<&Record>) -> Belief {
        Belief::new(&self.guest, self.seat.clone(), record, self.timed)
    }

    /// Corrects the beliefs by a check that had this caller in it.
    fn take_in(&mut self, checked: &Checked) -> Result<(), Fault> {
        let is_recalled = self.guest.is_recalled;
        let corrected = checked.callers.iter().find(|it| it.id == self.guest.session.id.0);
        if let Some(caller) = corrected {
            let admitted = caller.admitted.as_ref().ok_or_else(|| self.turned_away())?;
            self.follow_session(admitted.session())?;
            self.seat = Some(admitted.seat.clone());
        }
        if corrected.is_some() || !is_recalled {
            self.remember_seat();
        }
        self.guest.is_recalled = false;
        self.take_in_project(checked)?;
        self.is_fresh = true;
        if corrected.is_some_and(|it| it.is_repeat) { Err(Miss::NeedsLock.into()) } else { Ok(()) }
    }

    fn take_in_project(&mut self, checked: &Checked) -> Result<(), Fault> {
        if let Some(snapshot) = &checked.snapshot {
            (self.snapshot, self.is_behind) = (Some(snapshot.clone()), false);
        }
        if let Some(seat) = &checked.seat {
            self.seat = Some(seat.clone());
            self.remember_seat();
        }
        if checked.needs_lock { Err(Miss::NeedsLock.into()) } else { Ok(()) }
    }

    /// Goes on with a newer reading of the session, unless the door would have done otherwise by it.
    fn follow_session(&mut self, newer: Session) -> Result<(), Fault> {
        let known = &self.guest.session;
        if (known.term, &known.transport, known.last_project, &known.projects)
            != (newer.term, &newer.transport, newer.last_project, &newer.projects)
        {
            return Err(self.turned_away());
        }
        self.guest.session = newer;
        Ok(())
    }

    fn turned_away(&self) -> Fault {
        Fault::from(if self.guest.is_recalled { Miss::Admission } else { Miss::NeedsLock })
    }

    fn remember_seat(&self) {
        if let Some(seat) = self.seat.clone() {
            self.cache().put_seat(self.target.project, self.guest.session.clone(), seat);
        }
    }

    /// Adds what was just loaded to the snapshot.
    fn learn(&mut self, add: impl FnOnce(&mut Snapshot)) {
        let Some(snapshot) = self.snapshot.as_mut().filter(|_| !self.is_behind) else { return };
        Arc::make_mut(snapshot).learn(add);
        self.target.db.cache.put_snapshot(self.target.project, snapshot.clone(), None);
    }
}
