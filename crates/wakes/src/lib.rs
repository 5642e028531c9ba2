//! Waking idle agents when there is news for them.
//!
//! `reader` finds in the log which events are for which session. The program waits for those
//! (`sleep`), and a hosted chat takes them as MCP Events (`events`, `subscribe`, `sender`).

mod events;
mod reader;
mod sender;
mod sleep;
mod subscribe;

use accounts::{Access, Accounts, DirectoryDb};
use futures::FutureExt;
use jobs::Worker;
use outbound::Outbound;
use store::{Fault, ProjectTx};
use work::Work;

pub use events::{EVENT, EventError, Feed, Polled, Start, definition};
pub use sleep::{Sleep, Slept};
pub use store::WakeFilter;
pub use subscribe::{Callback, Subscribed};

/// The slow poll looks back over so many of its rounds, since a wake commits after it is dated.
const ROUNDS_LOOKED_BACK: u32 = 10;

#[derive(Clone)]
pub struct Wakes {
    db: DirectoryDb,
    work: Work,
    outbound: Outbound,
}

impl Wakes {
    pub fn new(db: DirectoryDb, work: Work, outbound: Outbound) -> Self {
        Self { db, work, outbound }
    }

    pub fn schedule(&self, worker: &mut Worker) {
        worker.read_log(reader::WakeReader(self.work.bus().clone()));
        worker.handle(self.clone());
        let poll = self.work.options().poll;
        worker.every(poll, "poll for wakes", self.clone(), |wakes| wakes.look_back().boxed());
    }

    /// Rouses the waits that the bus did not.
    async fn look_back(&self) -> Result<(), Fault> {
        let (bus, while_ago) = (self.work.bus(), self.work.options().poll * ROUNDS_LOOKED_BACK);
        if bus.has_watched_sessions() {
            for (project, session, seq) in self.db.recent_wakes(while_ago).await? {
                bus.wake_session(project, session, seq);
            }
        }
        Ok(())
    }

    fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }

    async fn open(&self, access: &Access) -> Result<ProjectTx, Fault> {
        Ok(self.accounts().begin(access).await?.project(access.project().id))
    }
}
