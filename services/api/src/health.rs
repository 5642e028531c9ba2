//! Probes for load balancers and orchestrators.

use std::time::Duration;

use axum::{Router, extract::State, http::StatusCode, routing::get};
use store::Db;
use tokio::time::timeout;

pub(crate) const PROBES: [&str; 2] = ["/healthz", "/readyz"];

/// Shorter than a probe's own timeout should be, so that it gets an answer.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) fn router(db: Db) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state(db)
}

/// Redis is not asked: a node serves without it.
async fn ready(State(db): State<Db>) -> (StatusCode, &'static str) {
    match timeout(PATIENCE, db.ping()).await {
        Ok(Ok(())) if db.is_disk_full() => {
            (StatusCode::SERVICE_UNAVAILABLE, "Postgres's disk is full\n")
        }
        Ok(Ok(())) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "Postgres does not answer, or takes no writes\n"),
    }
}
