//! The program's wait for news for an idle session.

use std::time::Duration;

use async_stream::try_stream;
use axum::{
    Extension, Json,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use evidence::wire::Wait;
use futures::Stream;
use utoipa_axum::routes;
use wakes::{Sleep, Slept, Wakes};
use work::{Fault, SessionKey};

use crate::{Answer, Body, InProject, Problem, Routes};

/// Well within the minute that proxies let a response be silent.
const HEARTBEAT: Duration = Duration::from_secs(20);
const MOST_TRUSTED: usize = 1_000;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(wait_for_wake))
}

/// Wait for news that is for an idle session
///
/// For the `crewlist` program. The body is a line break every 20 seconds, and then one JSON value.
#[utoipa::path(post, path = "/projects/{org}/{project}/wakes", tag = "Program",
    request_body = Option<Wait>,
    responses(
        (status = 200, description = "What to wake the agent with, or null to ask again", body = Option<Object>),
        (status = 204, description = "`Crewlist-Session` names no session that has used the project")))]
async fn wait_for_wake(
    project: InProject,
    Extension(wakes): Extension<Wakes>,
    Body { form: wait, .. }: Body<Wait>,
) -> Answer {
    if wait.trusts.len() > MOST_TRUSTED || !wait.trusts.iter().all(|it| lists::text::is_plain(it)) {
        return Err(Problem::malformed(
            "`trusts` takes up to 1,000 e-mail addresses, or everyone.",
        ));
    }
    let slept = match project.identity().key {
        key @ SessionKey::Header(_) => Box::pin(wakes.sleep(&project.access, &key, wait)).await?,
        _ => None,
    };
    Ok(match slept {
        None => StatusCode::NO_CONTENT.into_response(),
        Some((_, Some(nudge))) => Json(nudge).into_response(),
        Some((sleep, None)) => {
            // After the look, so that a caller with no place left is still served when it asks again.
            let place = project.work.accounts().open_stream(project.access.caller())?;
            let headers =
                [(CONTENT_TYPE.as_str(), "application/json"), ("x-accel-buffering", "no")];
            (headers, axum::body::Body::from_stream(body(sleep, place))).into_response()
        }
    })
}

/// A fault breaks the body off, and the program asks again.
fn body(mut sleep: Sleep, place: impl Send) -> impl Stream<Item = Result<String, Fault>> {
    try_stream! {
        let _held_while_open = place;
        let nudge = loop {
            yield "\n".to_owned();
            match sleep.next(HEARTBEAT).await? {
                Slept::On => {}
                Slept::Out => break None,
                Slept::Woken(nudge) => break Some(nudge),
            }
        };
        yield serde_json::json!(nudge).to_string();
    }
}
