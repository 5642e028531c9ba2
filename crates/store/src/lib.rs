//! Postgres: tenant transactions, queries, the event log, the job queue and the private cluster.

pub mod cluster;
mod db;
pub mod directory;
mod fault;
pub mod manage;
mod migrate;
mod transaction;

pub use db::Db;
pub use fault::Fault;
pub use transaction::{Directory, Sweep, Tenant};
