//! Logs go to standard error: readable on a terminal, and JSON elsewhere.

use std::io::{IsTerminal, stderr};

use anyhow::Context;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    Layer,
    filter::{FilterExt, Targets},
    fmt,
};

use super::Reading;
use crate::Settings;

pub(super) fn reading(settings: &Settings) -> anyhow::Result<Reading> {
    let wanted: Targets = settings.log.parse().context("CREWLIST_LOG is not a filter")?;
    // These libraries log whole messages, with users' text in them, whatever the setting asks.
    let allowed = Targets::new()
        .with_default(LevelFilter::TRACE)
        .with_target("rmcp", LevelFilter::OFF)
        .with_target("async_graphql", LevelFilter::OFF)
        .with_target("lettre", LevelFilter::OFF)
        .with_target("sqlx::postgres::notice", LevelFilter::WARN);
    let format = fmt::layer().with_writer(stderr);
    let format = if stderr().is_terminal() {
        format.boxed()
    } else {
        format.json().flatten_event(true).with_current_span(false).boxed()
    };
    Ok(format.with_filter(wanted.and(allowed)).boxed())
}
