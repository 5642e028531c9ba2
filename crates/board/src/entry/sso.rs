//! Signing in with an outside provider, and adding one to an account.

use accounts::{Caller, Secret};
use axum::{
    extract::RawQuery,
    http::HeaderMap,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use sign_in::sso::{Provider, SsoOutcome};

use super::{Answered, admit};
use crate::{
    look::{self, Entry},
    web::{
        Cookie, Done, PageError, Reply, SignedIn, Visit, encode, guard::leads_elsewhere, local_path,
    },
};

/// A button for each provider. They are links, since `form-action` would stop a form's redirect.
pub fn buttons(visit: &Visit, next: &str, again: bool) -> Markup {
    html! {
        @for provider in &visit.sign_in().options().providers {
            a.button href={ "/login/" (provider.id) "?next=" (encode(local_path(next))) @if again { "&again=yes" } } {
                "Continue with " (provider.label)
            }
        }
    }
}

/// A signed-in person is asked first, so that no other site's link adds a way into their account.
pub async fn start(visit: Visit) -> Answered {
    let provider = visit.sign_in().provider(visit.path.text("provider"))?;
    let again = visit.here.has("again");
    let Some(caller) = visit.caller().await?.filter(|_| !again) else {
        return set_out(
            &visit,
            &provider.asking_again(again),
            local_path(visit.here.text("next")),
            None,
        )
        .await;
    };
    let card = html! {
        p { "You will be able to sign in as " b { (caller.email.unwrap_or_default()) } " with it." }
        form.stack method="post" action={ "/login/" (provider.id) } {
            button.button.primary { "Continue with " (provider.label) }
        }
    };
    let back = html! { a.link href="/settings" { "Back to Settings" } };
    let page = Entry::new(format!("Add {}", provider.label)).footer(back).draw(card);
    Ok((leads_elsewhere(), page).into_response())
}

pub async fn add(visit: SignedIn) -> Answered {
    let provider = visit.sign_in().provider(visit.path.text("provider"))?;
    set_out(&visit, provider, "/settings", Some(&visit.caller)).await
}

pub async fn remove(visit: SignedIn) -> Done {
    let provider = visit.sign_in().provider(visit.path.text("provider"))?;
    visit.sign_in().unlink_provider(&visit.caller, provider).await?;
    Ok(Reply::say(format!("{} is removed", provider.label)))
}

pub async fn callback(visit: Visit, headers: HeaderMap, RawQuery(query): RawQuery) -> Answered {
    let provider = visit.sign_in().provider(visit.path.text("provider"))?;
    go_on(&visit, come_back(&visit, provider, &headers, query).await??).await
}

pub(super) async fn come_back(
    visit: &Visit,
    provider: &Provider,
    headers: &HeaderMap,
    query: Option<String>,
) -> Result<Result<SsoOutcome, accounts::Error>, PageError> {
    let flow = Cookie::sso_flow(visit.accounts()).read(headers);
    let flow = flow.as_ref().map_or("", Secret::expose);
    let (query, caller) = (query.unwrap_or_default(), visit.caller().await?);
    Ok(visit.sign_in().finish_sso(provider, &query, flow, caller.as_ref(), visit.address).await)
}

pub(super) async fn go_on(visit: &Visit, outcome: SsoOutcome) -> Answered {
    let onward = match outcome.admission {
        Some(admission) => admit(visit, admission, &outcome.next).await?,
        None => Redirect::to(&outcome.next).into_response(),
    };
    Ok((Cookie::sso_flow(visit.accounts()).end(), onward).into_response())
}

/// The rows of the account's settings, if the server has any provider.
pub async fn settings(visit: &SignedIn) -> Result<Option<Markup>, accounts::Fault> {
    let providers = &visit.sign_in().options().providers;
    if providers.is_empty() {
        return Ok(None);
    }
    let linked = visit.sign_in().linked_providers(&visit.caller).await?;
    Ok(Some(html! {
        .card.entries {
            @for provider in providers {
                div {
                    b.grow { (look::sentence_case(&provider.label)) }
                    @if linked.iter().any(|linked| linked.id == provider.id) {
                        (look::post(&format!("/login/{}/remove", provider.id), &[], html! {
                            button.button { "Remove" }
                        }))
                    } @else {
                        a.button href={ "/login/" (provider.id) } { "Add" }
                    }
                }
            }
        }
    }))
}

pub(super) async fn set_out(
    visit: &Visit,
    provider: &Provider,
    next: &str,
    linking: Option<&Caller>,
) -> Answered {
    let accounts = visit.accounts();
    let redirect = visit.sign_in().begin_sso(provider, next, linking).await?;
    let cookie = Cookie::sso_flow(accounts).set(&redirect.cookie);
    Ok((cookie, Redirect::to(&redirect.url)).into_response())
}
