//! The door for taps on a notice's buttons, from ntfy and from Slack. Neither brings a cookie or a
//! token, and only a POST does anything, so a link preview or a scanner answers nothing.

mod slack;

use accounts::Fault;
use axum::{
    Router,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    routing::post,
};
use notices::{Notices, Tapped, Tapper};
use tower_http::cors::CorsLayer;

const LARGEST_BODY: usize = 256 << 10;

pub fn router(notices: Notices) -> Router {
    Router::new()
        // ntfy's web app posts from its own origin.
        .route(addresses::NTFY_TAP, post(ntfy).layer(CorsLayer::permissive()))
        .route("/slack", post(slack::receive))
        .route_layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(notices)
}

/// ntfy tells whoever tapped of any status but a success, and then leaves the notice up.
async fn ntfy(State(notices): State<Notices>, secret: String) -> (StatusCode, String) {
    match notices.tap(&secret, Tapper::Bearer).await {
        Ok(Tapped::Done(words)) => (StatusCode::OK, words),
        Ok(Tapped::Late(words)) => (StatusCode::CONFLICT, words),
        Ok(Tapped::Refused(words)) => (StatusCode::FORBIDDEN, words),
        Err(fault) => failed(&fault),
    }
}

fn failed(fault: &Fault) -> (StatusCode, String) {
    if fault.is_unavailable() {
        tracing::warn!(%fault, "a tap was turned away");
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            "The server is busy or restarting. Tap again in a moment.".into(),
        );
    }
    (StatusCode::INTERNAL_SERVER_ERROR, accounts::apologise(fault))
}
