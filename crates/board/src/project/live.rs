//! The stream that keeps a page live. It says only which event the project is at.

use std::{convert::Infallible, time::Duration};

use axum::response::{IntoResponse, Response, Sse, sse::Event};
use tokio::time::timeout;

use crate::web::{InProject, PageError};

/// A page's script can't see comments, so the number itself is repeated as the sign of life.
const HEARTBEAT: Duration = Duration::from_secs(20);

pub async fn stream(visit: InProject) -> Result<Response, PageError> {
    let place = visit.accounts().open_stream(&visit.caller)?;
    let mut follower = visit.work.follow(&visit.access, None).await?;
    let events = async_stream::stream! {
        let _held_while_open = place;
        loop {
            yield Ok::<_, Infallible>(Event::default().data(follower.seen().to_string()));
            // On a fault too the stream just ends: the page asks again, and is then told why.
            if let Ok(Ok(None) | Err(_)) = timeout(HEARTBEAT, follower.next_seq()).await {
                break;
            }
        }
    };
    Ok(([("x-accel-buffering", "no")], Sse::new(events)).into_response())
}
