//! Notices in this browser: the offer of them, and what its script and its service worker send.

use axum::{Json, http::StatusCode};
use maud::html;
use notices::{PushSubscription, Tapped, Tapper};
use serde_json::{Value, json};

use crate::{
    look::icon,
    web::{Done, Drawn, PageError, Reply, Sent, SignedIn},
};

/// Each part shows only in the state that `push.js` has found the browser in.
pub async fn switch(visit: &SignedIn) -> Drawn {
    Ok(html! {
        button.button.primary.push-off type="button" data-push=(visit.notices().push_key().await?) {
            "Turn on notices"
        }
    })
}

/// For where a person has just been asked something.
pub async fn offer(visit: &SignedIn) -> Drawn {
    Ok(html! {
        aside #push-offer .card.padded.cluster.push-offer aria-label="Notices" {
            (icon("bell"))
            span.grow { "Get the next question as a notice, and answer it with one tap." }
            button.button.quiet type="button" data-push-later { "Not now" }
            (switch(visit).await?)
        }
    })
}

/// With `resume`, only a channel that the person has already is taken over.
pub async fn subscribe(visit: SignedIn, sent: Sent) -> Result<Json<Value>, PageError> {
    let [endpoint, p256dh, auth] =
        ["endpoint", "p256dh", "auth"].map(|name| sent.text(name).to_owned());
    let browser = visit.browser.clone().unwrap_or_else(|| "A browser".into());
    let subscription = PushSubscription { endpoint, p256dh, auth, browser };
    let is_on = match sent.has("resume") {
        true => visit.notices().resume_push(&visit.caller, subscription).await?,
        false => visit.notices().add_push(&visit.caller, subscription).await.map(|()| true)?,
    };
    Ok(Json(json!({ "isOn": is_on })))
}

pub async fn tap(visit: SignedIn, sent: Sent) -> Result<Json<Value>, PageError> {
    match visit.notices().tap(sent.text("secret"), Tapper::Login(&visit.caller)).await? {
        Tapped::Done(words) => Ok(Json(json!({ "done": words }))),
        Tapped::Late(words) => Err(PageError::new(StatusCode::CONFLICT, words)),
        Tapped::Refused(words) => Err(PageError::new(StatusCode::FORBIDDEN, words)),
    }
}

pub async fn note_touch(visit: SignedIn) -> Done {
    visit.notices().note_touch(&visit.caller).await?;
    Ok(Reply::done())
}
