//! A semaphore for each key, so that whoever crowds one waits behind their own calls only.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct KeyedSemaphore<K> {
    permits: usize,
    /// Each lives only as long as somebody holds it or waits for it.
    semaphores: Mutex<HashMap<K, Weak<Semaphore>>>,
}

/// Held until it is dropped.
pub struct Permit {
    permit: OwnedSemaphorePermit,
    of: usize,
}

impl Permit {
    /// Whether somebody waits under the same key.
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(self.permit.semaphore()) > self.of
    }
}

impl<K: Eq + Hash> KeyedSemaphore<K> {
    /// `permits` are for each key.
    pub fn new(permits: usize) -> Self {
        Self { permits, semaphores: Mutex::default() }
    }

    pub async fn acquire(&self, key: K) -> Permit {
        let permit = self.semaphore(key).acquire_owned().await.expect("it is never closed");
        Permit { permit, of: self.permits }
    }

    fn semaphore(&self, key: K) -> Arc<Semaphore> {
        let mut all = self.semaphores.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(semaphore) = all.get(&key).and_then(Weak::upgrade) {
            return semaphore;
        }
        if all.len() == all.capacity() {
            all.retain(|_, semaphore| semaphore.strong_count() > 0);
        }
        let semaphore = Arc::new(Semaphore::new(self.permits));
        all.insert(key, Arc::downgrade(&semaphore));
        semaphore
    }
}
