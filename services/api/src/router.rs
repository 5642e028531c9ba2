//! Every door, behind the layers that they share.

use axum::{
    Router,
    http::StatusCode,
    middleware::{from_fn_with_state, map_request_with_state},
    response::Response,
};
use tower_http::catch_panic::CatchPanicLayer;

use crate::{
    Services, Settings, health,
    http::{BodyBudget, find_client, guard_body, problem},
};

/// Each request carries `ConnectInfo<SocketAddr>`.
pub(crate) fn router(services: &Services, settings: &Settings) -> Router {
    let Services { db, work, sign_in, grants, webhooks, wakes, notices, forges, .. } =
        services.clone();
    let features = board::Features {
        sign_in,
        grants: grants.clone(),
        webhooks: webhooks.clone(),
        notices: notices.clone(),
        forges: forges.clone(),
    };
    Router::new()
        .merge(health::router(db))
        .merge(mcp::router(work.clone(), wakes.clone(), settings.mcp()))
        .merge(board::router(work.clone(), features))
        .merge(oauth::router(grants.clone()))
        .merge(rest::router(work.clone(), wakes))
        .merge(taps::router(notices))
        .merge(forge_hooks::router(forges.clone()))
        .merge(admin::router(admin::Services {
            sign_in: services.sign_in.clone(),
            work,
            grants,
            webhooks,
            forges,
        }))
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
