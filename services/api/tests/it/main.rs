//! Every test that needs a running server, in one binary to keep builds short.
//! One module to a topic; `testkit` has the server, the database and the clients.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod accounts;
mod limits;
mod mcp;
mod oauth;
mod operator;
mod tools;
mod transfer;
