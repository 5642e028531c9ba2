//! Accepting an invitation, with an account or by making one.

use accounts::Refusal;
use axum::response::{IntoResponse, Redirect};
use maud::html;
use sign_in::Login;

use super::{Answered, Form, about_password, account_fields, enter, new_account, sso};
use crate::{
    look::{self, Entry},
    web::{PageError, Params, Sent, Visit, encode},
};

pub async fn show(visit: Visit) -> Answered {
    page(&visit, Form::new(&visit.here)).await
}

pub async fn accept(visit: Visit, sent: Sent) -> Answered {
    match try_accept(&visit, &sent).await {
        Ok(Some(login)) => enter(&visit, login, "/").await,
        Ok(None) => Ok(Redirect::to("/").into_response()),
        Err(error) => page(&visit, Form::refused(&sent, &error)).await,
    }
}

/// Gives a login if it made the account.
async fn try_accept(visit: &Visit, sent: &Params) -> Result<Option<Login>, PageError> {
    let (accounts, code) = (visit.accounts(), sent.text("code"));
    if let Some(caller) = visit.caller().await? {
        accounts.accept_invitation(&caller, code).await?;
        return Ok(None);
    }
    let login = visit.sign_in().sign_up_invited(new_account(sent)?, code, visit.address).await;
    login.map(Some).map_err(about_password)
}

async fn page(visit: &Visit, form: Form<'_>) -> Answered {
    let code = form.values.text("code");
    let invitation = visit.accounts().read_invitation(code).await?.ok_or(Refusal::DeadLink)?;
    let inviter = invitation.invited_by.as_deref().unwrap_or("An admin");
    let role = accounts::describe_roles(invitation.role, &invitation.projects);
    let page = Entry::new(format!("Join {}", invitation.org_name))
        .lead(format!("{inviter} invited you to {}, as {role}.", invitation.org_slug));
    let here = format!("/invite?code={}", encode(code));
    form.answer(match visit.caller().await?.map(|caller| caller.email.unwrap_or_default()) {
        Some(email) if email == invitation.email => {
            let who = html! { p { "You are signed in as " b { (email) } "." } };
            page.draw(form.draw("/invite", who, "Accept invitation"))
        }
        Some(email) => page.draw(html! {
            p {
                "It is for " b { (invitation.email) }
                ", and you are signed in as " b { (email) } "."
            }
            (look::post("/logout", &[("next", &here)], html! {
                button.button { "Sign out and go on" }
            }))
        }),
        None => {
            let sign_in = format!("/login?next={}", encode(&here));
            let fields = account_fields(form, Some(&invitation.email));
            let footer =
                html! { "Have an account? " a.link href=(sign_in) { "Sign in to accept" } };
            let has_provider = visit.sign_in().signs_in_to(&invitation.org_slug, &invitation.email).await?;
            page.footer(footer).draw(html! {
                @if has_provider { a.button href=(addresses::org_sso(&invitation.org_slug)) { "Join with single sign-on" } }
                (form.draw("/invite", fields, "Make account and join"))
                (sso::buttons(visit, &here, false))
            })
        }
    })
}
