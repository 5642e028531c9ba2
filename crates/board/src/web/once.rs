//! Makes every posted form happen once.
//!
//! A page's forms carry a random key, and the script makes one for each action. A post that repeats
//! an earlier one's key, address and values is not handled again: it gets the first one's answer,
//! with its cookie or its secret.

use std::time::Duration;

use accounts::{Accounts, Fault, Precedent, Secret, Submission};
use axum::{
    Extension,
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header::CONTENT_TYPE, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use tracing::Instrument;
use work::Work;

use super::{Cookie, PageError, Params, guard::Asker, params, shown::Seen};
use crate::{Who, look::FORM_KEY};

/// A page that was offline overnight may still repeat what it sent.
const LIFE: Duration = Duration::from_secs(24 * 3600);
/// The answer to a way in signs its bearer in, so it is kept no longer than a slow link needs.
const ENTRY_LIFE: Duration = Duration::from_secs(600);

/// Marks an answer that is not worth keeping, since its post changed nothing.
#[derive(Clone, Copy)]
pub struct ChangedNothing;

/// An upload passes by: it is too large to hold here, and an import adds nothing twice.
pub async fn once(
    State(work): State<Work>,
    Extension(who): Extension<Who>,
    request: Request,
    next: Next,
) -> Result<Response, PageError> {
    let is_upload = |kind: &HeaderValue| kind.as_bytes().starts_with(b"multipart/");
    if request.method().is_safe() || request.headers().get(CONTENT_TYPE).is_some_and(is_upload) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let body = params::read_body(Request::from_parts(parts.clone(), body)).await?;
    let form = Params::parse(&body);
    let (asker, seen) = (Asker::of(&parts.headers, false).having_typed(&form), Seen::of(&form));
    parts.extensions.insert(seen.clone());

    let accounts = work.accounts();
    let submission =
        form.has(FORM_KEY).then(|| accounts.submission(&identity(accounts, who, &parts, &body)));
    let handle = async move {
        let response = next.run(Request::from_parts(parts, body.into())).await;
        seen.report(asker.answer(response))
    };
    let Some(submission) = submission else { return Ok(handle.await) };
    let life = if who == Who::Anyone { ENTRY_LIFE } else { LIFE };
    // A browser hangs up on the first of two submits, which must not stop it halfway.
    let task = tokio::spawn(handle_once(submission, life, handle).in_current_span());
    task.await.map_err(Fault::internal)?
}

/// Another login's post is another post. The ways in leave the login out, as the first submit may
/// have set the cookie that the second comes with.
fn identity(accounts: &Accounts, who: Who, parts: &Parts, body: &[u8]) -> Vec<u8> {
    let login = Cookie::login(accounts).read(&parts.headers).filter(|_| who != Who::Anyone);
    let login = login.as_ref().map_or("", Secret::expose);
    [format!("{} {login:?}\n", parts.uri).as_bytes(), body].concat()
}

async fn handle_once(
    submission: Submission,
    life: Duration,
    handle: impl Future<Output = Response>,
) -> Result<Response, PageError> {
    match submission.begin(life).await? {
        Precedent::None => {}
        Precedent::Answered(stored) => return Ok(Answer::read(&stored)?),
        Precedent::UnderWay => {
            let message = "The server is still working on this. Try again in a moment; \
                           it will not be done twice.";
            return Err(PageError::new(StatusCode::SERVICE_UNAVAILABLE, message));
        }
        Precedent::InDoubt => return Err(in_doubt()),
    }
    let response = timeout(Submission::DEADLINE, handle).await.map_err(|_| in_doubt())?;
    let status = response.status();
    let (response, recorded) = if status.is_server_error() {
        (response, submission.failed().await)
    } else if status.is_client_error() || response.extensions().get::<ChangedNothing>().is_some() {
        (response, submission.changed_nothing().await)
    } else {
        let (response, answer) = Answer::write(response).await?;
        (response, submission.answered(&answer).await)
    };
    // The answer is true all the same, and a repeat will be told of the doubt.
    if let Err(fault) = recorded {
        tracing::warn!(%fault, "a form's answer was not recorded");
    }
    Ok(response)
}

fn in_doubt() -> PageError {
    let message = "The server failed while doing this, so it may or may not have been done. \
                   Look at the page, and send it again if it was not.";
    PageError::new(StatusCode::CONFLICT, message)
}

/// A response, as it is stored.
#[derive(Deserialize, Serialize)]
struct Answer {
    status: u16,
    headers: Vec<(String, Vec<u8>)>,
    body: String,
}

impl Answer {
    async fn write(response: Response) -> Result<(Response, Vec<u8>), Fault> {
        let (head, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX).await.map_err(Fault::internal)?;
        let headers = head.headers.iter();
        let answer = Self {
            status: head.status.as_u16(),
            headers: headers.map(|(name, it)| (name.to_string(), it.as_bytes().into())).collect(),
            body: String::from_utf8_lossy(&body).into_owned(),
        };
        let stored = serde_json::to_vec(&answer).map_err(Fault::internal)?;
        Ok((Response::from_parts(head, body.into()), stored))
    }

    fn read(stored: &[u8]) -> Result<Response, Fault> {
        let Self { status, headers, body } =
            serde_json::from_slice(stored).map_err(Fault::internal)?;
        let status = StatusCode::from_u16(status).map_err(Fault::internal)?;
        let mut response = (status, Body::from(body)).into_response();
        for (name, value) in headers {
            response.headers_mut().append(
                HeaderName::try_from(name).map_err(Fault::internal)?,
                HeaderValue::try_from(value).map_err(Fault::internal)?,
            );
        }
        Ok(response)
    }
}
