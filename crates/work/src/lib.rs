//! The operations on a project: load, decide, write, log.
//!
//! Every door comes through [`Work::call`] or [`Work::act`], so the rules, the refusals and the
//! news are the same whichever way a change arrives.

mod across;
mod act;
mod agenda;
mod arrange;
mod call;
mod crew;
mod decide;
mod excerpts;
mod export;
mod figures;
mod follow;
mod forge;
mod hearing;
mod importing;
mod lapses;
mod overview;
mod policy;
mod presenter;
mod program;
mod proofs;
mod queue;
mod read;
mod receipts;
mod retry;
mod runs;
mod search;
mod session;
mod stats;
mod ticks;
mod transaction;
mod transfer;
mod undo;
mod upkeep;
mod wait;

use std::{sync::Arc, time::Duration};

use accounts::Accounts;
use bus::Bus;
use futures::future::BoxFuture;
use queue::Queues;
use store::Db;
use tokio_util::sync::CancellationToken;

pub use across::Across;
pub use agenda::Today;
pub use arrange::{Arranged, Arrangement, GROUPS_AT_ONCE, Group, Window};
pub use call::Call;
pub use excerpts::Match;
pub use export::{AuditFormat, Export};
pub use figures::Span;
pub use follow::Follower;
pub use import::{
    Format,
    export::ExportFormat,
    limits::{
        MAX_BYTES as LARGEST_IMPORT, MAX_EXPORT_BYTES as LARGEST_EXPORT,
        MAX_STREAMED_BYTES as LARGEST_STREAM,
    },
};
pub use importing::{LargeUpload, OrgImported, Unreceived, Uploads};
pub use overview::Missed;
pub use overview::{
    Activity, ActivityFilter, AttentionCount, Glance, Hearing, NeedsYou, Overview, Ticked, Waiting,
    Whose,
};
pub use overview::{Plan, PlanStep, Pressing};
pub use presenter::{Presenter, ReplyContext, Worded};
pub use program::Reported;
pub use retry::Retry;
pub use runs::{Released, RunFilter, Selection, TaskRun};
pub use session::{Identity, SessionKey};
pub use store::{Attention, Day, Fault, Miss, ProjectStats, Session, SessionKind, Unread};
pub use store::{Bookmark, Dated, Fate, Message};
pub use transfer::Transferred;
pub use undo::Undo;

/// A large step of a call. Behind a pointer it is compiled once, here, and not again in each door,
/// and it takes no room in a call that waits.
type Step<'a, T> = BoxFuture<'a, Result<T, Fault>>;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How long a session may be quiet before its claims are let go.
    pub lease: Duration,
    /// How often the node looks for what the bus did not tell it.
    pub poll: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self { lease: Duration::from_secs(1800), poll: Duration::from_secs(2) }
    }
}

#[derive(Clone)]
pub struct Work {
    db: Db,
    bus: Bus,
    accounts: Accounts,
    options: Options,
    draining: CancellationToken,
    queues: Arc<Queues>,
    disk: Arc<importing::Disk>,
}

impl Work {
    pub fn new(db: Db, bus: Bus, accounts: Accounts, options: Options) -> Self {
        Self {
            db,
            bus,
            accounts,
            options,
            draining: CancellationToken::new(),
            queues: Arc::default(),
            disk: Arc::default(),
        }
    }

    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    fn directory_db(&self) -> accounts::DirectoryDb {
        accounts::DirectoryDb::new(self.db.clone(), self.bus.clone())
    }

    pub fn options(&self) -> Options {
        self.options
    }

    /// For a door whose requests can be cancelled from another node.
    pub fn bus(&self) -> &Bus {
        &self.bus
    }

    /// Makes every wait return and every stream end, now and from now on.
    pub fn drain(&self) {
        self.draining.cancel();
    }

    /// Returns once the node drains.
    pub async fn drained(&self) {
        self.draining.cancelled().await;
    }
}
