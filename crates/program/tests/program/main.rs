//! The built `crewlist`, with real git and a real server. `tests/payloads` holds what Claude Code,
//! Codex and gh really sent.

mod board;
mod branches;
mod checkouts;
mod checks;
mod commands;
mod cursor;
mod doctor;
mod evidence;
mod histories;
mod init;
mod install;
mod kit;
mod login;
mod outages;
mod privacy;
mod pull_requests;
mod routes;
mod run_faults;
mod run_trust;
mod runs;
mod sessions;
mod suites;
mod unlinked;
