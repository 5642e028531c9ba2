//! Reads what is left of a request's body when the answer is ready before it.
//!
//! hyper would hang up on such a connection without a word, and the caller would find that out with
//! its next request, or in place of the answer.

use std::{
    mem,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::Request,
    http::{HeaderValue, header},
    middleware::Next,
    response::Response,
};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Frame, SizeHint};
use tokio::{sync::oneshot, time::timeout};

/// Past either of these, the answer goes out and says that the connection ends with it.
const MOST_BYTES: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_millis(500);
/// How long the rest is then thrown away. A proxy whose sending fails before it has seen the answer
/// takes the node for dead, and gives its other callers a 502 too.
const LINGER: Duration = Duration::from_secs(5);

pub(super) async fn drain(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    // Reading would ask this caller for a body that it has held back.
    let is_held_back = request.headers().contains_key(header::EXPECT);
    let (back, mut left) = oneshot::channel();
    let mut response =
        next.run(request.map(|body| Body::new(Lent { body, back: Some(back) }))).await;
    let Ok(mut body) = left.try_recv() else { return response };
    if !is_held_back {
        if timeout(PATIENCE, discard(Limited::new(&mut body, MOST_BYTES))).await == Ok(true) {
            return response;
        }
        tokio::spawn(timeout(LINGER, discard(body)));
    }
    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    response
}

/// Whether the body was read to its end.
async fn discard(mut body: impl HttpBody + Unpin) -> bool {
    while let Some(frame) = body.frame().await {
        if frame.is_err() {
            return false;
        }
    }
    true
}

/// A body that goes back to its lender if it is dropped before its end.
struct Lent {
    body: Body,
    back: Option<oneshot::Sender<Body>>,
}

impl HttpBody for Lent {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        self.back.take_if(|_| frame.is_none());
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some(back) = self.back.take().filter(|_| !self.body.is_end_stream()) {
            let _ = back.send(mem::take(&mut self.body));
        }
    }
}
