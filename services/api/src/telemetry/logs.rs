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
    let wanted = filter(&settings.log).context(
        "CREWLIST_LOG is not a level (error, warn, info, debug or trace), or a filter such as \
         info,server=debug",
    )?;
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

/// `Targets` would take a mistyped level for the one module to log, and so silence all others.
fn filter(text: &str) -> Option<Targets> {
    let is_known = |part: &str| part.contains('=') || part.parse::<LevelFilter>().is_ok();
    text.parse().ok().filter(|_| text.split(',').all(is_known))
}
