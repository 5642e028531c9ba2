//! The HTTP server under the doors: connections, and what one caller may take of a node.

mod bodies;
mod client_address;
mod leftovers;
mod listener;
mod pace;
mod shedding;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    http::{StatusCode, header},
    middleware::{from_fn, from_fn_with_state},
    response::{IntoResponse, Response},
};
pub(crate) use bodies::{BodyBudget, guard_body};
pub(crate) use client_address::{Ranges, find_client, ranges};
use shedding::{Pressure, shed};
use store::Db;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::telemetry::observe_request;

/// What a node puts up with from its callers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub connections: usize,
    /// How long a caller may take over a request's head, or stall in a body in either direction.
    pub patience: Duration,
    /// The longest wait for a database connection at which new requests are still let in.
    pub shed_after: Duration,
}

/// Serves until `stop`, then lets the requests in flight finish. Dropping it cuts them off.
pub(crate) async fn serve(
    listener: TcpListener,
    router: Router,
    db: Db,
    limits: Limits,
    stop: CancellationToken,
) {
    let pressure = Arc::new(Pressure::default());
    let router = router.layer((
        from_fn(leftovers::drain),
        from_fn(observe_request),
        from_fn_with_state(pressure.clone(), shed),
    ));
    tokio::select! {
        () = listener::accept(listener, router, limits, stop) => {}
        () = pressure.gauge(&db, limits.shed_after) => {}
        () = db.keep_watch() => {}
    }
}

/// A refusal from below the doors, as an RFC 9457 problem.
pub(crate) fn problem(status: StatusCode, code: &str, detail: &str) -> Response {
    let body = problem_body(status, code, detail);
    let mut response =
        (status, [(header::CONTENT_TYPE, "application/problem+json")], body).into_response();
    if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::RETRY_AFTER, 1.into());
    }
    response
}

fn problem_body(status: StatusCode, code: &str, detail: &str) -> String {
    let title = status.canonical_reason();
    serde_json::json!({
        "type": "about:blank", "title": title, "status": status.as_u16(), "code": code, "detail": detail,
    })
    .to_string()
}
