//! The waiting side of the bus.

use std::sync::Arc;

use lists::{OrgId, Seq};
use tokio::sync::watch::Receiver;

use crate::topics::{Topic, Topics};

/// Why a [`Watch`] woke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// The log may have grown: read it.
    Event,
    /// Somebody's access has changed: authorise again.
    Access,
}

/// A subscription. Wake-ups that come while nobody awaits it are kept, merged into one of each kind.
pub struct Watch {
    log: Receiver<Seq>,
    access: Receiver<Seq>,
    /// Owns the senders, so that the channels stay open.
    _topics: Arc<Topics>,
}

impl Watch {
    pub(crate) fn new(topics: &Arc<Topics>, org: OrgId, log: Topic) -> Self {
        Self {
            log: topics.subscribe(log),
            access: topics.subscribe(Topic::Access(org)),
            _topics: topics.clone(),
        }
    }

    /// Returns at the first wake-up since the watch was made or last returned. Cancel-safe.
    pub async fn changed(&mut self) -> Wake {
        tokio::select! {
            biased;
            _ = self.access.changed() => Wake::Access,
            _ = self.log.changed() => Wake::Event,
        }
    }
}
