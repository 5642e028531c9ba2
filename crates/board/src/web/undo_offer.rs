//! Puts Undo in the message that follows a change, whichever handler made it.

use std::sync::{Arc, OnceLock};

use axum::{extract::Request, middleware::Next, response::Response};
use lists::Seq;
use maud::{Markup, html};

use super::Reply;
use crate::look;

/// Holds the button, once the request has made a change.
#[derive(Clone, Default)]
pub(super) struct UndoOffer(Arc<OnceLock<Markup>>);

impl UndoOffer {
    pub fn make(&self, action: &str, change: Seq) {
        let button = html! { button.button { "Undo" } };
        self.0.get_or_init(|| look::post(action, &[("change", &change.to_string())], button));
    }
}

pub async fn offer_undo(mut request: Request, next: Next) -> Response {
    let offer = UndoOffer::default();
    request.extensions_mut().insert(offer.clone());
    let mut response = next.run(request).await;
    if let Some((reply, button)) = response.extensions_mut().get_mut::<Reply>().zip(offer.0.get()) {
        reply.add_to_toast(button);
    }
    response
}
