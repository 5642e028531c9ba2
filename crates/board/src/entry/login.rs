//! Signing in, by password or by a one-time link, and out.

use accounts::Refusal;
use axum::{
    Extension,
    response::{IntoResponse, Redirect},
};
use maud::html;
use sign_in::{Link, Signup};

use super::{Answered, Form, MOTTO, enter, sso};
use crate::{
    look::Entry,
    web::{Cookie, PageError, Sent, Visit, local_path, once::ChangedNothing},
};

pub async fn show(visit: Visit) -> Answered {
    if visit.caller().await?.is_some() {
        return Ok(Redirect::to(local_path(visit.here.text("next"))).into_response());
    }
    let next = visit.here.get("next").map(|next| local_path(next).to_owned().into());
    let remembered = next.map(|next| Cookie::destination(visit.accounts()).set(&next));
    Ok((remembered, page(&visit, Form::new(&visit.here))?).into_response())
}

pub async fn send(visit: Visit, sent: Sent) -> Answered {
    let (email, password) = (sent.text("email"), sent.text("password"));
    match visit.sign_in().sign_in(email, password, visit.address).await {
        Ok(login) => enter(&visit, login, sent.text("next")).await,
        Err(error) => page(&visit, Form::refused(&sent, &PageError::from(error).at("password"))),
    }
}

fn page(visit: &Visit, form: Form) -> Answered {
    let fields = html! {
        (form.email())
        (form.field("password", "Password").kind("password", "current-password"))
    };
    let footer = html! {
        a.link href="/forgot" { "Forgot your password?" }
        @if visit.sign_in().options().signup == Signup::Open {
            " · " a.link href=(form.instead("/sign-up")) { "Make an account" }
        }
    };
    let page = Entry::new("Sign in to Crewlist").lead(MOTTO);
    form.answer(page.footer(footer).draw(html! {
        (form.draw("/login", fields, "Sign in"))
        (sso::buttons(visit, form.values.text("next")))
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
    let login = visit.sign_in().sign_in_by_link(sent.text("code"), visit.address).await?;
    enter(&visit, login, "/").await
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
