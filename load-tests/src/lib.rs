//! Benchmarks and the fault run. Both drive real `crewlist-server` processes over HTTP, on a real
//! Postgres with fsync on and a real Redis, all started here on loopback.
//!
//! Like a test, everything here panics at what it does not expect, a refusal included.

pub mod bench;
pub mod faults;
mod nginx;
mod rig;
mod site;
mod slow_link;
