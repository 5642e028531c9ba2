//! What is done with Postgres's own programs: running a private server, and backups.

pub mod backup;
mod cluster;

pub use cluster::{Cluster, ClusterError};
