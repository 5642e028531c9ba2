//! Every test that needs a running server, in one binary to keep builds short.
//! One module to a topic; `testkit` has the server, the database and the clients.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod accounts;
mod admin_api;
mod backups;
mod board;
mod contracts;
mod conversation;
mod demo;
mod denials;
mod faults;
mod forges;
mod handover;
mod leases;
mod limits;
mod mcp;
mod meaning;
mod nodes;
mod notices;
mod oauth;
mod operator;
mod optimistic;
mod outages;
mod pool;
mod races;
mod rate_limits;
mod rest_api;
mod retries;
mod row_security;
mod runs;
mod statements;
mod strangers;
mod taps;
mod telemetry;
mod tools;
mod transfer;
mod trust;
mod undo;
mod waking;
mod week;
