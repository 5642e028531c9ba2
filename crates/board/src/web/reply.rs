//! The answer to a posted form.
//!
//! The board's script asks for JSON, and stays on its page with all that was typed. Without the
//! script, the same answer is a redirect or a page. [`guard`](super::guard) knows which was asked.

use axum::{
    Extension, Json,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, Render, html};
use serde::Serialize;

use crate::look;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) go: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    toast: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reveal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) problem: Option<Problem>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Problem {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// What somebody else wrote in the field meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theirs: Option<String>,
    /// The item as it now is, for the form to carry once the person has been told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    /// A fresh sign-in would let it through.
    #[serde(rename = "isStale", skip_serializing_if = "std::ops::Not::not")]
    pub is_stale: bool,
    /// Makes the message a question.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<super::confirmation::Choice>,
}

impl Reply {
    /// The page is drawn again, and that says it all.
    pub fn done() -> Self {
        Self::default()
    }

    pub fn go(address: impl ToString) -> Self {
        Self { go: Some(address.to_string()), ..Self::default() }
    }

    pub fn say(text: impl Render) -> Self {
        Self::done().saying(text)
    }

    pub fn saying(self, text: impl Render) -> Self {
        Self { toast: Some(html! { span { (text) } }.into_string()), ..self }
    }

    /// Does nothing to a reply that says nothing.
    pub(super) fn add_to_toast(&mut self, more: &Markup) {
        if let Some(toast) = &mut self.toast {
            toast.push_str(&more.0);
        }
    }

    /// Shows a secret in the page's [`look::reveal_slot`]. No address gives it again.
    pub fn reveal(secret: Markup) -> Self {
        Self { reveal: Some(secret.into_string()), ..Self::default() }
    }

    pub(super) fn for_script(self, status: StatusCode) -> Response {
        (status, Json(self)).into_response()
    }

    pub(super) fn for_browser(self, status: StatusCode, back: &str, typed: &[String]) -> Response {
        let page = |title: &str, content: Markup| {
            let onward = html! {
                a.link href=(back) { @if back == "/" { "Go to Home" } @else { "Go back" } }
            };
            (status, look::Entry::new(title).footer(onward).draw(content)).into_response()
        };
        match self {
            Self { go: Some(address), .. } => Redirect::to(&address).into_response(),
            Self { reveal: Some(secret), .. } => page("Copy this now", maud::PreEscaped(secret)),
            Self { problem: Some(problem), .. } => {
                let title = match status {
                    StatusCode::NOT_FOUND => "Nothing here",
                    status if status.is_server_error() => "Sorry, that failed",
                    _ => "That didn't work",
                };
                let content = html! {
                    p { (problem.message) }
                    @if problem.is_stale { (crate::entry::login::again_button(back)) }
                    @if let Some(theirs) = problem.theirs { p { q { (theirs) } } }
                    @if !typed.is_empty() { p.faint { "You sent:" } }
                    @for words in typed { .snippet { pre { (words) } } }
                };
                page(title, content)
            }
            _ => Redirect::to(back).into_response(),
        }
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}
