//! Hears from GitHub, Gitea and Forgejo of pull requests, their checks, and issues.
//!
//! A delivery is believed in one thing only: that something may have changed (`intake`). One job for
//! each repository then asks the forge how it stands (`sync`, `api`). So deliveries may come twice or
//! in any order, and a reconciliation that finds what none told of takes the same path.

mod api;
mod connections;
mod github_app;
mod intake;
mod keys;
mod mapping;
mod reader;
mod refresh;
mod sync;

use std::sync::Arc;

use accounts::{Accounts, DirectoryDb};
use futures::FutureExt;
pub use github_app::Manifest;
pub use intake::Received;
use jobs::Worker;
use outbound::Outbound;
use store::Fault;
pub use store::forges::{Forge, ForgeKind, Repository};
use work::Work;

/// A page of a hundred pull requests, each with a long body.
const LARGEST_ANSWER: usize = 16 << 20;
/// In rounds of the slow poll.
const SWEEP_EVERY: u32 = 5;

#[derive(Clone)]
pub struct Forges {
    db: DirectoryDb,
    work: Work,
    outbound: Outbound,
    tokens: Arc<api::Tokens>,
    intake: Arc<intake::Intake>,
}

impl Forges {
    pub fn new(db: DirectoryDb, work: Work, outbound: Outbound) -> Self {
        let outbound = outbound.reading_up_to(LARGEST_ANSWER);
        Self { db, work, outbound, tokens: Arc::default(), intake: Arc::default() }
    }

    pub fn schedule(&self, worker: &mut Worker) {
        worker.read_log(reader::TickReader);
        worker.handle(self.clone());
        let every = self.work.options().poll * SWEEP_EVERY;
        worker.every(every, "sweep of repositories", self.clone(), |it| it.sweep().boxed());
    }

    async fn sweep(&self) -> Result<(), Fault> {
        if self.db.start_due_refreshes().await? {
            self.work.bus().announce_job();
        }
        Ok(())
    }

    fn accounts(&self) -> &Accounts {
        self.work.accounts()
    }
}
