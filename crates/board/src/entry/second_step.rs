//! Asking for a second factor.

use accounts::{Error, Refusal, Secret};
use axum::http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use sign_in::Answer;

use super::{Answered, Form, enter, to_sign_in};
use crate::{
    assets,
    look::{self, Entry},
    web::{Cookie, PageError, Params, Sent, Visit},
};

pub async fn show(visit: Visit, headers: HeaderMap) -> Answered {
    page(&visit, &step(&visit, &headers), Form::new(&visit.here)).await
}

pub async fn send(visit: Visit, headers: HeaderMap, sent: Sent) -> Answered {
    let step = step(&visit, &headers);
    let given = answer(&sent).unwrap_or(Answer::Code(""));
    match visit.sign_in().second_step(step.expose(), given, visit.address).await {
        Ok(login) => enter(&visit, login, sent.text("next")).await,
        Err(error) => {
            page(&visit, &step, Form::refused(&sent, &PageError::from(error).at("factor"))).await
        }
    }
}

fn step(visit: &Visit, headers: &HeaderMap) -> Secret {
    Cookie::second_step(visit.accounts()).read(headers).unwrap_or_else(|| String::new().into())
}

async fn page(visit: &Visit, step: &Secret, form: Form<'_>) -> Answered {
    let email =
        visit.sign_in().read_second_step(step.expose()).await.map_err(|error| match error {
            Error::Refused(Refusal::DeadLink) => PageError::new(
                StatusCode::GONE,
                "This sign-in took too long, or has ended. Start it again.",
            ),
            other => other.into(),
        })?;
    let buttons = html! {
        button.button.primary { "Sign in" }
        @if let Some(button) = passkey_button(visit, "Use a passkey") { (button) }
    };
    let page =
        Entry::new("One more step").lead(html! { "for " b { (email) } }).footer(to_sign_in());
    form.answer(page.draw(form.draw_with("/login/second-step", code_field(form), buttons)))
}

pub(super) fn code_field(form: Form) -> Markup {
    let hint = "An authenticator app’s, if you have one, or a recovery code.";
    html! { (form.field("factor", "Code").kind("text", "one-time-code").optional().hint(hint)) }
}

/// Sends its form with a passkey's answer. None where browsers have no passkeys for this server.
pub(super) fn passkey_button(visit: &Visit, label: &str) -> Option<Markup> {
    visit.sign_in().offers_passkeys().then(|| {
        html! {
            (look::hidden(&[("passkey", "")]))
            button.button data-passkey="get" { (label) }
            script type="module" src=(assets::url("passkeys.js")) {}
        }
    })
}

pub(super) fn answer(sent: &Params) -> Option<Answer<'_>> {
    sent.get("passkey").map(Answer::Passkey).or_else(|| sent.get("factor").map(Answer::Code))
}
