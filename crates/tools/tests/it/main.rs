//! The tools' contract, tested without a server.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod arguments;
mod definitions;
mod fixtures;
mod reference;
mod replies;
