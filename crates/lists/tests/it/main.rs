//! Seeded property tests of the rules, each against a slow and obvious model.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bulk;
mod criteria;
mod dates;
mod digest;
mod gate;
mod naming;
mod order;
mod project;
mod rules;
mod versions;
mod zones;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
