//! Postgres: tenant transactions, queries, the event log and the job queue.

pub mod connection;
mod db;
pub mod directory;
mod fault;
mod figures;
pub mod forges;
pub mod jobs;
pub mod keyed_semaphore;
pub mod log_cursors;
pub mod manage;
mod migrate;
pub mod oauth;
mod pool;
mod project;
mod sessions;
mod transaction;
mod upkeep;
mod watchdog;

pub use db::Db;
pub use fault::{Fault, Miss};
pub use project::{Addressee, Letterhead, Notice, Subscription, Unheeded, WakeFilter};
pub use project::{
    AnyOf, Attention, Day, Entry, Heard, Intent, Listed, Overlap, ProjectStats, ProjectTx,
    RetryKey, Selection, Span, StoredReply, Tick,
};
pub use project::{Asked, Attribute, Dated, Node, Ranked, Sortable, TermRange};
pub use project::{Bookmark, Fate, LastVisit, Message};
pub use project::{Guest, Record, Reply};
pub use project::{KnownPull, QueuedRefresh};
pub use sessions::{NewSession, Session, SessionKind, Unread};
pub use transaction::{Directory, Sweep, Tenant};
