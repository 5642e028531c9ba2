//! The span of each request.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::Response,
};
use opentelemetry::{global, trace::TraceContextExt};
use opentelemetry_http::HeaderExtractor;
use tracing::{Instrument, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Names the route's pattern and never the address, which may hold a one-time link's secret.
pub(crate) async fn observe_request(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str);
    let method = request.method().as_str();
    let span = tracing::info_span!("request", method, route, status = Empty, trace = Empty);
    let caller =
        global::get_text_map_propagator(|it| it.extract(&HeaderExtractor(request.headers())));
    // Fails when traces are off.
    if span.set_parent(caller).is_ok() {
        span.record("trace", span.context().span().span_context().trace_id().to_string());
    }

    let began = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    span.record("status", response.status().as_u16());
    span.in_scope(|| tracing::debug!(ms = began.elapsed().as_secs_f64() * 1000.0, "answered"));
    response
}
