//! Which pages and host names may reach the MCP addresses.
//!
//! rmcp has such checks, but would apply them only after authentication, and not to a DELETE.

use std::{sync::Arc, time::Duration};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use outbound::is_loopback;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use url::Url;

use crate::{identity::TRANSPORT_ID, rejection::Rejection};

const HOSTED_APPS: [&str; 2] = ["https://claude.ai", "https://chatgpt.com"];

pub struct Origins {
    public: Option<Url>,
}

impl Origins {
    pub fn new(public_url: &str) -> Self {
        Self { public: public_url.parse().ok() }
    }

    /// A server on this computer also takes pages from this computer, such as the MCP inspector.
    fn allows_origin(&self, origin: &str) -> bool {
        let (Ok(page), Some(public)) = (origin.parse::<Url>(), &self.public) else { return false };
        HOSTED_APPS.contains(&origin)
            || page.origin() == public.origin()
            || (is_loopback(&page) && is_loopback(public))
    }

    /// Rebinding needs a name, so an address passes, as when a balancer calls a node by its own.
    fn allows_host(&self, host: &str) -> bool {
        let Ok(asked) = format!("http://{host}").parse::<Url>() else { return false };
        asked.domain().is_none()
            || is_loopback(&asked)
            || self.public.as_ref().is_some_and(|public| public.host() == asked.host())
    }
}

pub async fn guard(State(origins): State<Arc<Origins>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let passes = |name, allows: fn(&Origins, &str) -> bool| {
        let allowed = |value: &HeaderValue| value.to_str().is_ok_and(|text| allows(&origins, text));
        headers.get_all(name).iter().all(allowed)
    };
    let reason = if !passes(header::HOST, Origins::allows_host) {
        "This server does not go by that host name. Use its public address, or have its operator \
         set CREWLIST_PUBLIC_URL and make the proxy pass the Host header on."
    } else if !passes(header::ORIGIN, Origins::allows_origin) {
        "Pages of that origin may not call this address. Connect from an MCP client instead."
    } else {
        return next.run(request).await;
    };
    Rejection::new(StatusCode::FORBIDDEN, reason).into_response()
}

/// Answers a preflight before authentication. [`guard`] has already judged the origin.
pub fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::WWW_AUTHENTICATE, header::RETRY_AFTER, TRANSPORT_ID])
        .max_age(Duration::from_secs(3600))
}
