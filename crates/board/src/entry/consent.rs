//! Allowing an app to connect. The form is shared with the device page.

use accounts::{Access, Scope};
use axum::{
    extract::RawQuery,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use grants::{Approval, Ask, Authorization, Destination, Failure, Resource, Unfit};
use maud::{Markup, html};

use super::Answered;
use crate::{
    look::{self, Entry, Tone},
    web::{PageError, Params, Sent, SignedIn, Visit, guard::leads_elsewhere},
};

pub async fn show(
    visit: Visit,
    person: Result<SignedIn, PageError>,
    RawQuery(query): RawQuery,
) -> Answered {
    let query = query.unwrap_or_default();
    match read(&visit, &query).await? {
        Ok(request) => page(&person?, &request, &query, None).await,
        Err(Unfit { destination, redirect }) => {
            // Anyone can register an address, so a stranger's link must not bounce straight to it.
            if !matches!(destination, Destination::Loopback(_)) {
                person?;
            }
            Ok(Redirect::to(&redirect).into_response())
        }
    }
}

/// Answers 303: after a 307 the browser would post the form on to the app.
pub async fn decide(visit: SignedIn, RawQuery(query): RawQuery, sent: Sent) -> Answered {
    let query = query.unwrap_or_default();
    let onward = match (read(&visit, &query).await?, approval(&sent)) {
        (Err(unfit), _) => unfit.redirect,
        (Ok(request), None) => request.denied(),
        (Ok(request), Some(approval)) => {
            match visit.grants().approve(&visit.caller, &request, &approval).await {
                Ok(address) => address.expose().to_owned(),
                Err(error) => {
                    return page(&visit, &request, &query, Some((&sent, error.into()))).await;
                }
            }
        }
    };
    Ok(Redirect::to(&onward).into_response())
}

async fn read(visit: &Visit, query: &str) -> Result<Result<Authorization, Unfit>, PageError> {
    visit.grants().read_authorization(query, visit.address).await.map_err(|failure| match failure {
        Failure::Denied(denial) => {
            let message = format!(
                "This app’s request can’t be used, so nothing was connected. Start again from the \
                 app. If that fails too, tell its maker: {}",
                denial.error_description
            );
            PageError::new(StatusCode::BAD_REQUEST, message)
        }
        Failure::Other(error) => error.into(),
    })
}

async fn page(
    visit: &SignedIn,
    request: &Authorization,
    query: &str,
    refused: Option<(&Params, PageError)>,
) -> Answered {
    let (tone, place) = match &request.destination {
        Destination::Site(host) => (Tone::Plain, html! { b { (host) } }),
        Destination::Loopback(host) => {
            (Tone::Warn, html! { "a program on this computer, at " b { (host) } })
        }
        Destination::App(scheme) => {
            (Tone::Warn, html! { "the app that opens " b { (scheme) ":" } " links" })
        }
    };
    let caution =
        html! { "Access goes to " (place) ". Allow it only if you have just asked to connect it." };
    let address = format!("/oauth/authorize?{query}");
    let page = consent(visit, &request.ask, &address, look::notice(tone, caution), refused).await?;
    Ok((leads_elsewhere(), page).into_response())
}

/// None if the person said no.
pub(super) fn approval(sent: &Params) -> Option<Approval> {
    let ticked: Vec<_> = sent.all("project").map(str::to_owned).collect();
    let is_some = sent.get("reach").map_or(!ticked.is_empty(), |reach| reach != "all");
    let approval =
        Approval { projects: is_some.then_some(ticked), read_only: sent.has("read_only") };
    (sent.text("decision") == "allow").then_some(approval)
}

/// The page at `address`, whose form posts back to it.
pub(super) async fn consent(
    visit: &SignedIn,
    ask: &Ask,
    address: &str,
    caution: Markup,
    refused: Option<(&Params, PageError)>,
) -> Answered {
    let projects = visit.grants().grantable(&visit.caller, ask).await?;
    let refusing = visit.grants().refusing_orgs(&visit.caller, ask).await?;
    let (sent, error) = refused.unzip();
    let sent = sent.cloned().unwrap_or_default();
    let can_allow = ask.resource == Resource::Account || !projects.is_empty();
    let form = html! {
        form.stack.consent method="post" action=(address) {
            @if let Some(error) = &error {
                div role="alert" { (look::notice(Tone::Bad, error.message())) }
            }
            (super::holds::notices(&visit.caller, address))
            @if projects.is_empty() && !(refusing.is_empty() && visit.caller.holds.is_empty()) { p { "As things are, it gets no project." } }
            @else { (reach(ask, &projects, &sent)) }
            @if !refusing.is_empty() {
                (look::notice(Tone::Warn, html! {
                    "It gets nothing of " b { (refusing.join(", ")) } ", until an admin there allows apps from "
                    b { (ask.origin) } "."
                }))
            }
            @if can_allow {
                @if ask.scope == Scope::Write {
                    label.check {
                        input type="checkbox" name="read_only" value="yes"
                            checked[sent.has("read_only")];
                        "Only let it read"
                    }
                }
                (caution)
                button.button.primary name="decision" value="allow" { "Allow" }
            }
            button.button name="decision" value="deny" { "Cancel" }
        }
    };
    let lead = html! {
        @if let Some(host) = ask.publisher() { "This app from " b { (host) } } @else { "This app" }
        @if ask.scope == Scope::Write { " wants to read and change" } @else { " wants to read" }
        " your lists, as your agent."
    };
    let footer = html! {
        p { "Signed in as " (visit.caller.email.as_deref().unwrap_or_default()) }
        (look::post("/logout", &[("next", address)], html! {
            button.link { "Use another account" }
        }))
    };
    let page = Entry::new(format!("Connect {}?", ask.app())).lead(lead).footer(footer).draw(form);
    Ok((error.map_or(StatusCode::OK, |error| error.status()), page).into_response())
}

fn reach(ask: &Ask, projects: &[Access], sent: &Params) -> Markup {
    let is_some = sent.text("reach") == "some";
    html! {
        @match (&ask.resource, projects.first()) {
            (Resource::Project(path), Some(access)) => {
                p {
                    "It gets one project: " b { (access.project().name) } " " span.faint { (path) }
                }
            }
            (Resource::Project(path), None) => {
                (look::notice(Tone::Bad, html! {
                    "There is no project " b { (path) } ", or it is not shared with you. "
                    "Check the address in the app, or use another account."
                }))
            }
            (Resource::Account, None) => {
                p { "You have no project yet. It will get those that you start or join." }
            }
            (Resource::Account, Some(_)) => {
                fieldset.field {
                    legend { "Projects" }
                    label.check {
                        input type="radio" name="reach" value="all" checked[!is_some];
                        "All, including later ones"
                    }
                    label.check {
                        input type="radio" name="reach" value="some" checked[is_some];
                        "Only some"
                    }
                    .choices {
                        @for project in projects.iter().map(Access::project) {
                            @let path = project.path();
                            label.check {
                                input type="checkbox" name="project" value=(path)
                                    checked[sent.all("project").any(|ticked| ticked == path)];
                                span.clip {
                                    (project.name) span.faint { " in " (project.org_slug) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
