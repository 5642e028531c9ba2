//! Logs go to standard error: readable on a terminal, and JSON elsewhere.

use std::{
    io::{IsTerminal, stderr},
    time::Instant,
};

use anyhow::Context;
use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::Response,
};
use tracing::{Instrument, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    filter::{FilterExt, Targets},
    fmt,
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

use crate::Settings;

pub(crate) fn start(settings: &Settings) -> anyhow::Result<()> {
    let wanted: Targets = settings.log.parse().context("CREWLIST_LOG is not a filter")?;
    // These libraries log whole messages, with users' text in them, whatever the setting asks.
    let allowed = Targets::new()
        .with_default(LevelFilter::TRACE)
        .with_target("rmcp", LevelFilter::OFF)
        .with_target("async_graphql", LevelFilter::OFF)
        .with_target("tungstenite", LevelFilter::OFF)
        .with_target("lettre", LevelFilter::OFF)
        .with_target("sqlx::postgres::notice", LevelFilter::WARN);
    let format = fmt::layer().with_writer(stderr);
    let format = if stderr().is_terminal() {
        format.boxed()
    } else {
        format.json().flatten_event(true).with_span_list(false).boxed()
    };
    Ok(tracing_subscriber::registry().with(format.with_filter(wanted.and(allowed))).try_init()?)
}

/// Names the route's pattern and never the address, which may hold a one-time link's secret.
pub(crate) async fn log_request(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    let span = tracing::info_span!("request", method = %request.method(), route);
    async {
        let began = Instant::now();
        let response = next.run(request).await;
        let status = response.status().as_u16();
        tracing::debug!(status, ms = began.elapsed().as_secs_f64() * 1000.0, "answered");
        response
    }
    .instrument(span)
    .await
}
