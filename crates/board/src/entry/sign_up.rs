//! Making an account: the server's first, or anybody's where sign-up is open.

use accounts::Refusal;
use axum::http::StatusCode;
use maud::html;
use sign_in::{Link, Login, Signup};

use super::{
    Answered, Form, MOTTO, about_password, account_fields, check_your_mail, enter, new_account, sso,
};
use crate::{
    look::Entry,
    web::{AtField, PageError, Params, Sent, Visit},
};

pub async fn show(visit: Visit) -> Answered {
    page(&visit, Form::new(&visit.here)).await
}

pub async fn send(visit: Visit, sent: Sent) -> Answered {
    match try_sign_up(&visit, &sent).await {
        Ok(Some(login)) => enter(&visit, login, sent.text("next")).await,
        Ok(None) => check_your_mail("We have sent a link to that address. Open it to go on."),
        Err(error) => page(&visit, Form::refused(&sent, &error)).await,
    }
}

/// With mail, sign-up starts from the address alone, and gives no login yet.
fn starts_by_mail(visit: &Visit, values: &Params) -> bool {
    visit.accounts().mailer().is_on() && !values.has("code")
}

async fn try_sign_up(visit: &Visit, sent: &Params) -> Result<Option<Login>, PageError> {
    if starts_by_mail(visit, sent) {
        visit.sign_in().request_sign_up(sent.text("email"), visit.address).await.at("email")?;
        return Ok(None);
    }
    let login = visit.sign_in().sign_up(new_account(sent)?, sent.get("code"), visit.address).await;
    login.map(Some).map_err(about_password)
}

async fn page(visit: &Visit, form: Form<'_>) -> Answered {
    let link = match form.values.get("code") {
        Some(code) => Some(visit.sign_in().read_link(code).await?.ok_or(Refusal::DeadLink)?),
        None => None,
    };
    let (lead, fields) = match link {
        Some(Link::FirstAccount) => {
            ("It is this server’s first, so it becomes the operator.", account_fields(form, None))
        }
        Some(Link::SignUp { email }) => ("One step to go.", account_fields(form, Some(&email))),
        Some(_) => return Err(Refusal::DeadLink.into()),
        None if visit.sign_in().options().signup == Signup::Invite => {
            let message = "This server takes new people by invitation. Ask an admin of your team.";
            return Err(PageError::new(StatusCode::FORBIDDEN, message));
        }
        None if starts_by_mail(visit, form.values) => {
            ("We will mail you a link to go on with.", html! { (form.email()) })
        }
        None => (MOTTO, account_fields(form, None)),
    };
    let button = if starts_by_mail(visit, form.values) { "Send the link" } else { "Make account" };
    let footer = html! { "Have an account? " a.link href=(form.instead("/login")) { "Sign in" } };
    let page = Entry::new("Make your account").lead(lead).footer(footer);
    form.answer(page.draw(html! {
        (form.draw("/sign-up", fields, button))
        @if !form.values.has("code") { (sso::buttons(visit, form.values.text("next"), false)) }
    }))
}
