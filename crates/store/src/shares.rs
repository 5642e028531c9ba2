//! Keeps one org from taking every connection, and so from holding up all the others.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use lists::OrgId;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::{Fault, db::ACQUIRE_TIMEOUT};

pub(crate) struct Shares {
    each: usize,
    /// An org's semaphore lives only as long as one of its calls holds or awaits it.
    orgs: Mutex<HashMap<OrgId, Weak<Semaphore>>>,
}

impl Shares {
    /// An org gets half of the pool.
    pub fn of(pool_size: u32) -> Self {
        Self { each: (pool_size as usize / 2).max(2), orgs: Mutex::default() }
    }

    /// Waits behind the org's own calls only.
    pub async fn take(&self, org: OrgId) -> Result<OwnedSemaphorePermit, Fault> {
        let share = timeout(ACQUIRE_TIMEOUT, self.semaphore(org).acquire_owned()).await;
        share.map_err(|_| sqlx::Error::PoolTimedOut)?.map_err(Fault::internal)
    }

    fn semaphore(&self, org: OrgId) -> Arc<Semaphore> {
        let mut orgs = self.orgs.lock().unwrap_or_else(PoisonError::into_inner);
        orgs.get(&org).and_then(Weak::upgrade).unwrap_or_else(|| {
            orgs.retain(|_, semaphore| semaphore.strong_count() > 0);
            let semaphore = Arc::new(Semaphore::new(self.each));
            orgs.insert(org, Arc::downgrade(&semaphore));
            semaphore
        })
    }
}
