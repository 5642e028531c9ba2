//! Bounds the time that one request's body takes, and the memory that all of them take together.
//!
//! Each door limits a body's size by itself, since only it knows what the body is for.

use std::{
    pin::Pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{Request, State},
    http::StatusCode,
    middleware::Next,
    response::Response,
};
use hyper::body::{Frame, SizeHint};
use tokio::time::{Sleep, sleep};
use work::LargeUpload;

use super::problem;

/// Bytes a second that a sender must keep up, once our patience is used.
const SLOWEST: f64 = 16.0 * 1024.0;
/// What all requests in flight may hold in memory: the largest export that is read whole, and a few other imports.
const BUDGET: usize = work::LARGEST_EXPORT + (32 << 20);
/// Bodies this small are never shed, so that large ones cannot crowd out ordinary calls.
const SMALL: usize = 16 << 10;

#[derive(Clone)]
pub(crate) struct BodyBudget {
    patience: Duration,
    in_flight: Arc<AtomicUsize>,
}

impl BodyBudget {
    pub(crate) fn new(patience: Duration) -> Self {
        Self { patience, in_flight: Arc::default() }
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Cut {
    #[error("The request's body came too slowly. Send it again.")]
    TooSlow,
    #[error("This node is busy with other large requests. Try again in a moment.")]
    OverBudget,
}

/// One request's part of the budget, returned when both its body and its handler are done.
struct Share {
    budget: BodyBudget,
    bytes: AtomicUsize,
    cut: OnceLock<Cut>,
    large: LargeUpload,
}

impl Share {
    fn grow(&self, bytes: usize) -> Result<(), axum::Error> {
        if self.large.goes_to_disk() {
            return Ok(());
        }
        let own = self.bytes.fetch_add(bytes, Relaxed) + bytes;
        let all = self.budget.in_flight.fetch_add(bytes, Relaxed) + bytes;
        if own > SMALL && all > BUDGET { Err(self.cut(Cut::OverBudget)) } else { Ok(()) }
    }

    fn cut(&self, why: Cut) -> axum::Error {
        axum::Error::new(*self.cut.get_or_init(|| why))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.in_flight.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

pub(crate) async fn guard_body(
    State(budget): State<BodyBudget>,
    mut request: Request,
    next: Next,
) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let large = request.extensions_mut().get_or_insert_default::<LargeUpload>().clone();
    let share = Arc::new(Share { budget, large, bytes: AtomicUsize::new(0), cut: OnceLock::new() });
    let guarded = |body| Body::new(Guarded { body, share: share.clone(), deadline: None });
    let response = next.run(request.map(guarded)).await;
    // The door saw only a broken body, so its answer would not say what happened.
    match share.cut.get() {
        None => response,
        Some(cut @ Cut::TooSlow) => {
            problem(StatusCode::REQUEST_TIMEOUT, "too_slow", &cut.to_string())
        }
        Some(cut @ Cut::OverBudget) => {
            problem(StatusCode::SERVICE_UNAVAILABLE, "overloaded", &cut.to_string())
        }
    }
}

struct Guarded {
    body: Body,
    share: Arc<Share>,
    /// Starts when we first have to wait, so time spent before the door reads is not the sender's.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl HttpBody for Guarded {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let Self { body, share, deadline } = self.get_mut();
        let patience = share.budget.patience;
        let Poll::Ready(frame) = Pin::new(body).poll_frame(cx) else {
            ready!(deadline.get_or_insert_with(|| Box::pin(sleep(patience))).as_mut().poll(cx));
            return Poll::Ready(Some(Err(share.cut(Cut::TooSlow))));
        };
        if let Some(Ok(frame)) = &frame
            && let Some(data) = frame.data_ref()
        {
            share.grow(data.len())?;
            if let Some(deadline) = deadline {
                let earned =
                    deadline.deadline() + Duration::from_secs_f64(data.len() as f64 / SLOWEST);
                deadline.as_mut().reset(earned.min(tokio::time::Instant::now() + patience));
            }
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
