//! Every door, behind the layers that they share.

use axum::{
    Router,
    http::StatusCode,
    middleware::{from_fn_with_state, map_request_with_state},
    response::Response,
};
use tower_http::catch_panic::CatchPanicLayer;
use work::Work;

use crate::{
    Settings, health,
    http::{BodyBudget, find_client, guard_body, problem},
};

/// Each request carries `ConnectInfo<SocketAddr>`.
pub(crate) fn router(work: &Work, settings: &Settings) -> Router {
    Router::new()
        .merge(health::router(work.accounts().db().clone()))
        .merge(mcp::router(work.clone(), settings.mcp()))
        .merge(board::router(work.clone()))
        .merge(oauth::router(work.accounts().clone()))
        .merge(rest::router(work.clone()))
        .merge(admin::router(work.clone()))
        .layer((
            map_request_with_state(
                settings.trusted_proxies.clone().unwrap_or_default(),
                find_client,
            ),
            CatchPanicLayer::custom(|_| panicked()),
            from_fn_with_state(BodyBudget::new(settings.limits().patience), guard_body),
        ))
}

fn panicked() -> Response {
    tracing::error!("a request's handler panicked");
    let detail = "Something went wrong on the server, and has been logged. Try again.";
    problem(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
}
