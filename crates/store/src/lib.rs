//! Postgres: tenant transactions, queries, the event log, the job queue and the private cluster.

pub mod cluster;
