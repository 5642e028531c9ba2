//! Rate limits and usage counts. Neither makes a call wait for Redis or Postgres.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bus::Meter;
use lists::{CredentialId, OrgId, ProjectId};

use crate::{
    Access, Accounts, Caller, Error, Fault, OrgRole, Refusal,
    manage::{OrgAccess, Usage},
};

const KEPT_DAYS: i32 = 400;
const MOST_STREAMS: u32 = 100;

/// A call that came too soon after too many others, or a stream too many.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("This {who} is limited to {limit} {what}. Try again in {retry_after} s.")]
pub struct RateLimited {
    who: &'static str,
    limit: u32,
    what: &'static str,
    /// Whole seconds.
    pub retry_after: u64,
}

type Counts = HashMap<(ProjectId, String), i64>;

/// The calls that this node has served since it last saved its counts.
#[derive(Default)]
pub(crate) struct UsageCounter {
    unsaved: Mutex<HashMap<OrgId, Counts>>,
    /// Held while counts are on their way to Postgres, where a reader would not find them yet.
    saving: tokio::sync::Mutex<()>,
}

impl UsageCounter {
    fn orgs(&self) -> MutexGuard<'_, HashMap<OrgId, Counts>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, org: OrgId, project: ProjectId, agent: String, calls: i64) {
        *self.orgs().entry(org).or_default().entry((project, agent)).or_default() += calls;
    }
}

/// Each credential's open streams on this node, counted as the clones of its place.
#[derive(Default)]
pub(crate) struct Streams(Mutex<HashMap<CredentialId, Arc<()>>>);

/// Counts as one open stream until it is dropped.
pub struct StreamPermit {
    _count: Arc<()>,
}

impl Accounts {
    /// Takes one of the credential's places for live streams on this node.
    pub fn open_stream(&self, caller: &Caller) -> Result<StreamPermit, RateLimited> {
        let mut open = self.0.streams.0.lock().unwrap_or_else(PoisonError::into_inner);
        if open.len() == open.capacity() {
            open.retain(|_, place| Arc::strong_count(place) > 1);
        }
        let place = open.entry(caller.credential).or_default();
        if Arc::strong_count(place) > MOST_STREAMS as usize {
            let (who, what) = ("credential", "open streams");
            return Err(RateLimited { who, limit: MOST_STREAMS, what, retry_after: 10 });
        }
        Ok(StreamPermit { _count: place.clone() })
    }

    /// Counts a call against its credential's limit.
    pub fn pace(&self, caller: &Caller) -> Result<(), RateLimited> {
        self.meter("credential", Meter::Credential(caller.credential), self.0.options.rate_limit)
    }

    /// Counts a call against the limit of its project's org.
    pub fn pace_org(&self, access: &Access) -> Result<(), RateLimited> {
        self.meter("organisation", Meter::Org(access.project().org), access.org_calls_per_minute())
    }

    fn meter(&self, who: &'static str, meter: Meter, limit: u32) -> Result<(), RateLimited> {
        if limit == 0 {
            return Ok(());
        }
        let refuse = |wait: Duration| RateLimited {
            who,
            limit,
            what: "calls a minute",
            retry_after: wait.as_secs() + 1,
        };
        self.bus().count_call(meter, limit).map_err(refuse)
    }

    /// Counts a call towards its org's usage.
    pub fn count_call(&self, access: &Access, agent: &str) {
        self.0.usage.add(access.project().org, access.project().id, agent.to_owned(), 1);
    }

    /// Saves this node's counts. Call it every few seconds, and before the node stops.
    pub async fn save_usage(&self) -> Result<(), Fault> {
        let orgs: Vec<_> = self.0.usage.orgs().keys().copied().collect();
        for org in orgs {
            self.save_usage_of(org).await?;
        }
        Ok(())
    }

    pub async fn save_usage_of(&self, org: OrgId) -> Result<(), Fault> {
        let _saving = self.0.usage.saving.lock().await;
        let Some(counts) = self.0.usage.orgs().remove(&org) else { return Ok(()) };
        let save = async {
            let rows: Vec<_> =
                counts.iter().map(|((project, agent), &n)| (*project, agent.as_str(), n)).collect();
            let mut tenant = self.db().tenant(org, None).await?;
            tenant.add_usage(&rows, KEPT_DAYS).await?;
            tenant.commit().await
        };
        let saved = save.await;
        if saved.is_err() {
            counts.into_iter().for_each(|((id, agent), n)| self.0.usage.add(org, id, agent, n));
        }
        saved
    }

    /// The calls of the last `days` days, newest first. Other nodes' counts lag by a few seconds.
    pub async fn usage(&self, access: &OrgAccess, days: i32) -> Result<Vec<Usage>, Error> {
        access.require(OrgRole::Admin)?;
        if !(1..=KEPT_DAYS).contains(&days) {
            let text = format!("Usage is kept for {KEPT_DAYS} days. Ask for 1 to {KEPT_DAYS}.");
            return Err(Refusal::Invalid(text).into());
        }
        self.save_usage_of(access.org().id).await?;
        Ok(self.db().view(access, OrgRole::Admin).await?.usage(days).await?)
    }
}
