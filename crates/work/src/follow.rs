//! Reading a project's log, as pages or live.

use accounts::Access;
use bus::Watch;
use lists::{Event, EventFilter, Refusal, Seq};

use crate::{Fault, Work};

const BATCH: usize = 200;
const FILTERED_BATCH: usize = 2_000;
const FILTERED_BATCHES: usize = 10;
/// A stream can outlive its credential, and nothing announces an expiry.
const POLLS_BETWEEN_CHECKS: u32 = 5;

impl Work {
    /// The number of the project's latest event.
    pub async fn last_event(&self, access: &Access) -> Result<Seq, Fault> {
        let mut tx = self.open(access).await?;
        let last = tx.last_event().await?;
        tx.commit().await.map(|()| last)
    }

    /// Up to `limit` events after `after`, in order.
    pub async fn events(
        &self,
        access: &Access,
        after: Seq,
        limit: usize,
    ) -> Result<Vec<Event>, Fault> {
        let mut tx = self.open(access).await?;
        let events = tx.events(after, limit).await?;
        tx.commit().await.map(|()| events)
    }

    /// `filter` in its stored form, if the project has its lists.
    pub async fn event_filter(
        &self,
        access: &Access,
        filter: &EventFilter,
    ) -> Result<Result<EventFilter, Refusal>, Fault> {
        let lists = match filter.lists.is_empty() {
            true => None,
            false => self.lists_of(std::slice::from_ref(access)).await?.into_values().next(),
        };
        Ok(filter.checked(&lists.unwrap_or_default(), true))
    }

    /// Up to `limit` events after `after` that pass a filter from [`Self::event_filter`], and where
    /// to go on if there may be more. One call passes over only so many.
    pub async fn filtered_events(
        &self,
        access: &Access,
        mut after: Seq,
        limit: usize,
        filter: &EventFilter,
    ) -> Result<(Vec<Event>, Option<Seq>), Fault> {
        let step = if *filter == EventFilter::default() { limit + 1 } else { FILTERED_BATCH };
        let mut found = Vec::new();
        for _ in 0..FILTERED_BATCHES {
            let events = self.events(access, after, step).await?;
            let is_last = events.len() < step;
            after = events.last().map_or(after, |event| event.seq);
            found.extend(events.into_iter().filter(|event| filter.passes(event, &[])));
            if found.len() > limit {
                found.truncate(limit);
                let next = found.last().map(|event| event.seq);
                return Ok((found, next));
            } else if is_last {
                return Ok((found, None));
            }
        }
        Ok((found, Some(after)))
    }

    /// Follows the log after `after`, or from now on.
    pub async fn follow(&self, access: &Access, after: Option<Seq>) -> Result<Follower, Fault> {
        let watch = self.bus.watch(access.project().org, access.project().id);
        let last = self.last_event(access).await?;
        let seen = after.map_or(last, |after| after.min(last));
        Ok(Follower { work: self.clone(), access: access.clone(), watch, seen, last })
    }
}

/// A live reading of a project's log. It holds no database connection while it waits, checks the
/// caller's rights before each delivery, and loses nothing when one of its futures is dropped.
pub struct Follower {
    work: Work,
    access: Access,
    watch: Watch,
    seen: Seq,
    last: Seq,
}

impl Follower {
    /// The last event that was delivered.
    pub fn seen(&self) -> Seq {
        self.seen
    }

    /// Waits for the log to grow, and gives its new end. None when access ends or the node drains.
    pub async fn next_seq(&mut self) -> Result<Option<Seq>, Fault> {
        let grew = self.grown().await?;
        self.seen = self.last;
        Ok(grew.then_some(self.seen))
    }

    /// Waits for the next events. None when access ends or the node drains.
    pub async fn next_events(&mut self) -> Result<Option<Vec<Event>>, Fault> {
        if !self.grown().await? {
            return Ok(None);
        }
        let mut events = self.work.events(&self.access, self.seen, BATCH).await?;
        events.retain(|event| event.seq <= self.last);
        self.seen = events.last().map_or(self.last, |event| event.seq);
        Ok(Some(events))
    }

    async fn grown(&mut self) -> Result<bool, Fault> {
        let (work, project) = (&self.work, self.access.project());
        loop {
            // In this order, so that nothing logged after access ended is delivered.
            self.last = work.last_event(&self.access).await?;
            let access = work.accounts.access(self.access.caller(), project.org, project.id);
            if access.await?.is_none() {
                return Ok(false);
            }
            if self.last > self.seen {
                return Ok(true);
            }
            tokio::select! {
                _ = self.watch.changed() => {}
                () = tokio::time::sleep(work.options.poll * POLLS_BETWEEN_CHECKS) => {}
                () = work.draining.cancelled() => return Ok(false),
            }
        }
    }
}
