//! Signing in through an organisation's own provider.

use accounts::{Error, Refusal};
use axum::{extract::RawQuery, http::HeaderMap, response::IntoResponse};
use maud::html;

use super::{Answered, Form, sso, to_sign_in};
use crate::{
    look::Entry,
    web::{Cookie, PageError, Sent, SignedIn, Visit, guard::leads_elsewhere, local_path},
};

pub async fn show(visit: Visit) -> Answered {
    page(Form::new(&visit.here))
}

pub async fn find(visit: Visit, sent: Sent) -> Answered {
    match visit.sign_in().provider_for(sent.text("email")).await {
        Ok(provider) => {
            let provider = provider.asking_again(visit.caller().await?.is_some());
            sso::set_out(&visit, &provider, local_path(sent.text("next")), None).await
        }
        Err(error) => page(Form::refused(&sent, &PageError::from(error).at("email"))),
    }
}

fn page(form: Form) -> Answered {
    let page = Entry::new("Single sign-on")
        .lead("Your work address leads to your organisation’s provider.");
    let page =
        form.answer(page.footer(to_sign_in()).draw(form.draw("/sso", form.email(), "Continue")))?;
    Ok((leads_elsewhere(), page).into_response())
}

/// Someone who signed in by themselves is asked first, since this ties the provider to their account.
pub async fn start(visit: Visit) -> Answered {
    let (provider, slug) = (
        visit.sign_in().org_provider(visit.path.text("provider")).await?,
        visit.path.text("provider"),
    );
    let caller = match visit.caller().await? {
        Some(caller) if !caller.is_confined() => caller,
        // An org's login is made anew, and its provider asks again.
        confined => {
            let provider = provider.asking_again(confined.is_some());
            return sso::set_out(&visit, &provider, local_path(visit.here.text("next")), None)
                .await;
        }
    };
    let what = html! {
        @if let Some(rule) = caller.hold_on(slug) { p { (rule) } }
        p { "You are signed in as " b { (caller.email.unwrap_or_default()) } ". From now on, the provider of "
            b { (slug) } " can sign you in to that organisation, and to no other. If you are not a member, this may make you one." }
    };
    let form = Form::new(&visit.here).draw(
        &addresses::org_sso(&crate::web::encode(slug)),
        what,
        "Continue",
    );
    let page =
        Entry::new("Single sign-on").footer(html! { a.link href="/" { "Go to Home" } }).draw(form);
    Ok((leads_elsewhere(), page).into_response())
}

pub async fn pass(visit: SignedIn, sent: Sent) -> Answered {
    let provider = visit.sign_in().org_provider(visit.path.text("provider")).await?;
    sso::set_out(&visit, &provider, local_path(sent.text("next")), Some(&visit.caller)).await
}

pub async fn callback(visit: Visit, headers: HeaderMap, RawQuery(query): RawQuery) -> Answered {
    let provider = visit.sign_in().org_provider(visit.path.text("provider")).await?;
    match sso::come_back(&visit, &provider, &headers, query).await? {
        // The address has an account. Once they have signed in to that, they come here again.
        Err(taken @ Error::Refused(Refusal::Taken(_))) => {
            let here = addresses::org_sso(provider.org_slug().unwrap_or_default());
            Ok((Cookie::destination(visit.accounts()).set(&here.into()), PageError::from(taken))
                .into_response())
        }
        outcome => sso::go_on(&visit, outcome?).await,
    }
}
