//! The waits on this node, so that `notifications/cancelled` can end one.
//!
//! In the older revisions a client that gives up on a call keeps the request open and drops its
//! reply, so a wait that went on would use up news that nobody reads. A notification that reaches
//! another node ends nothing; `history` then has what was missed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use lists::CredentialId;
use tokio_util::sync::CancellationToken;

/// A request's id means something only within its connection.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WaitKey {
    pub credential: CredentialId,
    pub connection: String,
    pub request: String,
}

#[derive(Clone, Default)]
pub struct Waits(Arc<Mutex<HashMap<WaitKey, CancellationToken>>>);

struct Listed<'a>(&'a Waits, WaitKey);

impl Waits {
    /// What `wait` gives, or nothing if it is cancelled first.
    pub async fn run<T>(&self, key: WaitKey, wait: impl Future<Output = T>) -> Option<T> {
        let cancel = self.all().entry(key.clone()).or_default().clone();
        let _listed = Listed(self, key);
        cancel.run_until_cancelled(wait).await
    }

    pub fn cancel(&self, key: &WaitKey) {
        if let Some(wait) = self.all().remove(key) {
            wait.cancel();
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<WaitKey, CancellationToken>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.0.all().remove(&self.1);
    }
}
