//! Answers 503 rather than let requests pile up behind a Postgres that is slow.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{
    extract::{Request, State},
    http::StatusCode,
    middleware::Next,
    response::Response,
};
use store::Db;
use tokio::time::{sleep, timeout};

use super::problem;
use crate::health;

const QUEUE_EVERY: Duration = Duration::from_millis(100);
/// Until a response begins. Well above the longest wait and the largest import that is read whole.
const DEADLINE: Duration = Duration::from_secs(120);
/// And then for one that is read as a stream.
const LONG_DEADLINE: Duration = Duration::from_secs(2 * 3600);

#[derive(Default)]
pub(super) struct Pressure {
    /// The queue for database connections is too long to join. It is the time in the queue that
    /// counts, not the number of requests: most of those are waits, which cost nothing.
    overloaded: AtomicBool,
}

impl Pressure {
    /// Never returns.
    pub(super) async fn gauge(&self, db: &Db, bearable: Duration) {
        loop {
            sleep(QUEUE_EVERY).await;
            let mut turn = pin!(db.stand_in_queue());
            if timeout(bearable, &mut turn).await.is_err() {
                tracing::warn!("Postgres does not keep up, so new requests are turned away");
                self.overloaded.store(true, Relaxed);
                turn.await;
                self.overloaded.store(false, Relaxed);
            }
        }
    }
}

pub(super) async fn shed(
    State(pressure): State<Arc<Pressure>>,
    mut request: Request,
    next: Next,
) -> Response {
    let unavailable = |code, detail| problem(StatusCode::SERVICE_UNAVAILABLE, code, detail);
    if health::PROBES.contains(&request.uri().path()) {
        return next.run(request).await;
    } else if pressure.overloaded.load(Relaxed) {
        let detail = "The server is too busy, or its database is away. Try again in a moment.";
        return unavailable("overloaded", detail);
    }
    let large = request.extensions_mut().get_or_insert_default::<work::LargeUpload>().clone();
    let mut answer = pin!(next.run(request));
    if let Ok(response) = timeout(DEADLINE, &mut answer).await {
        return response;
    } else if large.is_long()
        && let Ok(response) = timeout(LONG_DEADLINE, answer).await
    {
        return response;
    }
    tracing::error!("a request passed its deadline");
    let detail = "The server got no answer from its database, so a change may or may not have been \
        made. Try again, with the same Idempotency-Key if the request had one.";
    unavailable("timed_out", detail)
}
