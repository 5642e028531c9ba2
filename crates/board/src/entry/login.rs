//! Signing in, by password, passkey or one-time link, and out.

use accounts::Refusal;
use axum::{
    Extension, Json,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use sign_in::{Ceremony, Link, Signup};

use super::{Answered, Form, MOTTO, admit, enter, second_step, sso};
use crate::{
    look::{self, Entry, Tone},
    web::{Address, Cookie, PageError, Sent, Visit, local_path, once::ChangedNothing},
};

pub async fn show(visit: Visit) -> Answered {
    if visit.caller().await?.is_some() && !visit.here.has("again") {
        return Ok(Redirect::to(local_path(visit.here.text("next"))).into_response());
    }
    let next = visit.here.get("next").map(|next| local_path(next).to_owned().into());
    let remembered = next.map(|next| Cookie::destination(visit.accounts()).set(&next));
    Ok((remembered, page(&visit, Form::new(&visit.here)).await?).into_response())
}

pub async fn send(visit: Visit, sent: Sent) -> Answered {
    let (email, password) = (sent.text("email"), sent.text("password"));
    match visit.sign_in().sign_in(email, password, visit.address).await {
        Ok(admission) => admit(&visit, admission, sent.text("next")).await,
        Err(error) => {
            page(&visit, Form::refused(&sent, &PageError::from(error).at("password"))).await
        }
    }
}

pub async fn begin_passkey(visit: Visit) -> Result<Json<Ceremony>, PageError> {
    Ok(Json(visit.sign_in().begin_passkey_sign_in().await?))
}

pub async fn send_passkey(visit: Visit, sent: Sent) -> Answered {
    match visit.sign_in().sign_in_by_passkey(sent.text("passkey"), visit.address).await {
        Ok(login) => enter(&visit, login, sent.text("next")).await,
        Err(error) => {
            let error = PageError::from(error);
            page(&visit, Form::refused(&sent, &PageError::new(error.status(), error.message())))
                .await
        }
    }
}

/// Leads to the sign-in page, also for someone who is signed in, and then back to `next`.
pub fn again_button(next: &str) -> Markup {
    let page = Address::new("/login", "").with("again", "yes").with("next", next);
    html! { a.button href=(page) target="_self" { "Sign in again" } }
}

async fn page(visit: &Visit, form: Form<'_>) -> Answered {
    let again = visit.caller().await?.filter(|_| form.values.has("again"));
    let known = again.as_ref().and_then(|caller| caller.email.as_deref());
    let fields = html! {
        @match known { Some(email) => (form.email().value(email).fixed()), None => (form.email()) }
        (form.field("password", "Password").kind("password", "current-password"))
    };
    let footer = html! {
        a.link href="/forgot" { "Forgot your password?" }
        @if again.is_some() { " · " a.link href=(local_path(form.values.text("next"))) { "Cancel" } }
        @else {
            " · " a.link href=(form.instead("/sso")) { "Single sign-on" }
            @if visit.sign_in().options().signup == Signup::Open {
                " · " a.link href=(form.instead("/sign-up")) { "Make an account" }
            }
        }
    };
    let page = match again {
        Some(_) => Entry::new("Confirm that it is you")
            .lead("What you are about to do needs a fresh sign-in."),
        None => Entry::new("Sign in to Crewlist").lead(MOTTO),
    };
    form.answer(page.footer(footer).draw(html! {
        @if let Some(caller) = &again {
            @if caller.is_confined() {
                @for org in visit.accounts().memberships(caller).await? {
                    a.button.primary href=(form.instead(&addresses::org_sso(&org.slug))) { "Continue with " (org.name) }
                }
            } @else if !visit.sign_in().has_way_in(caller).await? {
                (look::notice(Tone::Warn, html! { "You have no password yet. " a href=(addresses::SETTINGS) { "Set one" } " first." }))
            }
        }
        (form.draw("/login", fields, "Sign in"))
        @if let Some(button) = second_step::passkey_button(visit, "Use a passkey") {
            (Form::new(form.values).draw_with("/login/passkey", "", button))
        }
        (sso::buttons(visit, form.values.text("next"), again.is_some()))
    }))
}

/// Opening the link spends nothing, so a terminal or mail scanner that looks at it does no harm.
pub async fn show_link(visit: Visit) -> Answered {
    let Some(Link::SignIn { email }) = visit.sign_in().read_link(visit.here.text("code")).await?
    else {
        return match visit.caller().await? {
            Some(_) => Ok(Redirect::to("/").into_response()),
            None => Err(Refusal::DeadLink.into()),
        };
    };
    let form = Form::new(&visit.here);
    let what = html! { p { "This link signs you in as " b { (email) } ", and works once." } };
    let page = Entry::new("Welcome to Crewlist").lead(MOTTO);
    form.answer(page.draw(form.draw("/welcome", what, "Open the board")))
}

pub async fn spend_link(visit: Visit, sent: Sent) -> Answered {
    let admission = visit.sign_in().sign_in_by_link(sent.text("code"), visit.address).await?;
    admit(&visit, admission, "/").await
}

pub async fn sign_out(visit: Visit, sent: Sent) -> Answered {
    let caller = visit.caller().await?;
    if let Some(caller) = &caller {
        visit.sign_in().sign_out(caller).await?;
    }
    // Or any stranger could fill the table of answers.
    let unchanged = caller.is_none().then_some(Extension(ChangedNothing));
    let next = sent.get("next").map_or("/login", local_path);
    Ok((unchanged, Cookie::login(visit.accounts()).end(), Redirect::to(next)).into_response())
}
