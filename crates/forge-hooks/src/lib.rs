//! The door for a forge's deliveries. Their signature is their only credential.

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, State},
    http::{HeaderMap, StatusCode},
    routing::post,
};
use forges::{Forges, Received};
use lists::OrgId;

/// GitHub's own limit.
const LARGEST_BODY: usize = 25 << 20;

pub fn router(forges: Forges) -> Router {
    Router::new()
        .route(&addresses::forge_deliveries("{org}", "{forge}"), post(receive))
        .route_layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(forges)
}

/// A forge shows these answers beside each delivery.
async fn receive(
    State(forges): State<Forges>,
    Path((org, forge)): Path<(i64, i64)>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, String) {
    let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let (event, signature) = (header("x-github-event"), header("x-hub-signature-256"));
    let (status, words) = match forges.receive((OrgId(org), forge), event, signature, &body).await {
        Ok(Received::Noted) => (StatusCode::ACCEPTED, "Noted."),
        Ok(Received::Ignored) => (StatusCode::OK, "Crewlist has no use for this event."),
        Ok(Received::UnknownForge) => {
            (StatusCode::NOT_FOUND, "No connection has this address. Copy it again from Forges.")
        }
        Ok(Received::Unsigned) => {
            (StatusCode::UNAUTHORIZED, "The signature is wrong. Check the webhook's secret.")
        }
        Ok(Received::Unreadable) => (
            StatusCode::BAD_REQUEST,
            "This can't be read. Set the content type to application/json.",
        ),
        Ok(Received::OtherInstallation) => (
            StatusCode::FORBIDDEN,
            "This installation is not the one that was connected. Connect anew.",
        ),
        Err(fault) if fault.is_unavailable() => {
            tracing::warn!(%fault, "a forge's delivery was turned away");
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "The server is busy or restarting. It will ask for what it missed.",
            )
        }
        Err(fault) => return (StatusCode::INTERNAL_SERVER_ERROR, accounts::apologise(&fault)),
    };
    (status, words.into())
}
