//! The endpoints that OAuth clients call. The pages that people see are in `board`.

mod discovery;
mod endpoints;
mod rejection;
mod request;

use std::time::Duration;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::{
        HeaderValue, Method,
        header::{CACHE_CONTROL, PRAGMA, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    routing::{get, post},
};
use grants::Grants;
use tower_http::{
    cors::{AllowHeaders, Any, CorsLayer},
    set_header::SetResponseHeaderLayer,
};

const LARGEST_BODY: usize = 64 * 1024;

pub fn router(grants: Grants) -> Router {
    // No cookie is read here, so a page of any origin may call.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([WWW_AUTHENTICATE, RETRY_AFTER])
        .max_age(Duration::from_secs(7200));
    let no_store =
        SetResponseHeaderLayer::if_not_present(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let no_cache =
        SetResponseHeaderLayer::if_not_present(PRAGMA, HeaderValue::from_static("no-cache"));
    Router::new()
        .route("/.well-known/{*document}", get(discovery::well_known))
        .route("/oauth/jwks", get(discovery::jwks))
        .route("/oauth/register", post(endpoints::register))
        .route("/oauth/token", post(endpoints::token))
        .route("/oauth/revoke", post(endpoints::revoke))
        .route("/oauth/device", post(endpoints::device))
        .route_layer((no_store, no_cache, cors, DefaultBodyLimit::max(LARGEST_BODY)))
        .with_state(grants)
}
