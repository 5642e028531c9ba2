//! Every test that needs a running server, in one binary to keep builds short.
//! One module to a topic; `testkit` has the server, the database and the clients.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod accounts;
<<<<<<< HEAD
mod backups;
mod board;
mod faults;
mod leases;
=======
mod admin_api;
mod contracts;
mod denials;
>>>>>>> 742f0dc (Test the REST and admin APIs, and walk every door with every caller)
mod limits;
mod mcp;
mod nodes;
mod oauth;
mod operator;
<<<<<<< HEAD
mod outages;
mod races;
mod retries;
mod row_security;
=======
mod rate_limits;
mod rest_api;
>>>>>>> 742f0dc (Test the REST and admin APIs, and walk every door with every caller)
mod tools;
mod transfer;
