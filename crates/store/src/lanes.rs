//! A queue for each key, so that whoever crowds one waits behind their own calls only.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct Lanes<K> {
    width: usize,
    /// A lane lives only as long as somebody is in it or waits for it.
    lanes: Mutex<HashMap<K, Weak<Semaphore>>>,
}

/// A place in a lane, held until it is dropped.
pub struct Place {
    permit: OwnedSemaphorePermit,
    width: usize,
}

impl Place {
    /// Whether somebody waits for a place in this lane.
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(self.permit.semaphore()) > self.width
    }
}

impl<K: Eq + Hash> Lanes<K> {
    /// Each lane lets `width` in at once.
    pub fn new(width: usize) -> Self {
        Self { width, lanes: Mutex::default() }
    }

    pub async fn enter(&self, key: K) -> Place {
        let permit = self.lane(key).acquire_owned().await.expect("a lane is never closed");
        Place { permit, width: self.width }
    }

    fn lane(&self, key: K) -> Arc<Semaphore> {
        let mut lanes = self.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(lane) = lanes.get(&key).and_then(Weak::upgrade) {
            return lane;
        }
        if lanes.len() == lanes.capacity() {
            lanes.retain(|_, lane| lane.strong_count() > 0);
        }
        let lane = Arc::new(Semaphore::new(self.width));
        lanes.insert(key, Arc::downgrade(&lane));
        lane
    }
}
