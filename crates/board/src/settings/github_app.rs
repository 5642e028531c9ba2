//! The pages on the way to a GitHub App. Each leads to GitHub, or is where GitHub sends the admin back.

use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use crate::{
    look::{self, Entry},
    web::{Done, InOrg, PageError, Reply, Sent, guard::leads_elsewhere},
};

type Answered = Result<Response, PageError>;

pub async fn begin(visit: InOrg, sent: Sent) -> Done {
    let begun = visit.forges().begin_github(
        &visit.access,
        sent.get("url"),
        sent.get("owner"),
        sent.has("may_write"),
    );
    Ok(Reply::go(visit.url(&format!("/forges/{}", begun.await?.id))))
}

pub async fn show(visit: InOrg) -> Answered {
    let (forges, access) = (visit.forges(), &visit.access);
    let forge = forges.one(access, id(&visit)?).await?;
    let card = match forges.manifest(access, &forge) {
        _ if forge.is_set_up() => return Ok(Redirect::to(&visit.url("/forges")).into_response()),
        Some(manifest) => html! {
            p {
                "GitHub will make an App that reads pull requests, checks and issues"
                @if forge.may_write { ", and closes issues" } ". Then it asks which repositories the App may see."
            }
            form.stack method="post" action=(manifest.action) {
                (look::hidden(&[("manifest", &manifest.json)]))
                button.button.primary { "Make the App on " (forge.host()) }
            }
        },
        None => {
            let [install, confirm] = forges.install_urls(access, &forge)?;
            html! {
                p { "The App is made. Choose the repositories that it may see." }
                a.button.primary href=(install) { "Install the App" }
                a.button href=(confirm) { "It is installed already" }
            }
        }
    };
    let back = html! { a.link href=(visit.url("/forges")) { "Back to Forges" } };
    Ok((leads_elsewhere(), Entry::new("Connect GitHub").footer(back).draw(card)).into_response())
}

pub async fn made(visit: InOrg) -> Answered {
    let (forges, here) = (visit.forges(), &visit.here);
    let forge =
        forges.take_app(&visit.access, id(&visit)?, here.text("state"), here.text("code")).await?;
    let [install, _] = forges.install_urls(&visit.access, &forge)?;
    Ok(Redirect::to(&install).into_response())
}

pub async fn installed(visit: InOrg) -> Answered {
    let (here, installation) = (&visit.here, visit.here.parsed("installation_id")?);
    visit
        .forges()
        .take_installation(
            &visit.access,
            id(&visit)?,
            here.text("state"),
            here.text("code"),
            installation,
        )
        .await?;
    Ok(Redirect::to(&visit.url("/forges")).into_response())
}

fn id(visit: &InOrg) -> Result<i64, PageError> {
    visit.path.text("forge").parse().map_err(|_| PageError::not_found())
}
