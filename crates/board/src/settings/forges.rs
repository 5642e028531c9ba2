//! An organisation's connections to forges, and which project each repository goes to.

use forges::{Forge, ForgeKind, Repository};
use maud::{Markup, html};

use super::{form, second_thought, section};
use crate::{
    look::{self, Field, Tone},
    web::{AtField, Done, Drawn, InOrg, Reply, Sent},
};

/// An org's page follows no one project, so it asks how its repositories fare.
const REFRESH_SECONDS: u8 = 3;

pub async fn show(visit: InOrg) -> Drawn {
    let (forges, access) = (visit.forges(), &visit.access);
    let (all, repositories) = (forges.all(access).await?, forges.repositories(access).await?);
    let projects = visit.accounts().org_projects(access).await?;
    let projects = look::options(projects.iter().map(|it| (&it.slug, &it.name)), "");
    let may_write = html! {
        label.check { input type="checkbox" name="may_write" value="true"; span { "Close an issue when its task is finished" } }
    };
    let github = html! {
        .fields {
            (Field::new("github", "owner", "Organisation on GitHub").optional().hint("Leave it empty for your own account."))
            (Field::new("github", "url", "Enterprise Server’s address").optional().placeholder("https://github.com"))
        }
        (may_write)
    };
    let gitea = html! {
        .fields {
            (Field::new("gitea", "url", "Forge’s address").placeholder("https://codeberg.org"))
            (Field::new("gitea", "token", "Token").kind("password", "off")
                .hint("Of an admin of the repositories. It may read user, repository and issue, and write issue to close them."))
        }
        (may_write)
    };
    let content = html! {
        @if !all.is_empty() {
            (section("connected", "Connected", "", html! {
                @for forge in &all { (connection(&visit, forge, &repositories, &projects)) }
            }))
        }
        (section(
            "adding-github",
            "GitHub",
            "Tasks then show their pull requests and checks, and a merge counts with no laptop on. You get an App of your own, which reads no code.",
            form("github", &visit.url("/forges/github"), github, "Connect GitHub"),
        ))
        (section("adding-gitea", "Gitea or Forgejo", "", html! {
            (form("gitea", &visit.url("/forges/gitea"), gitea, "Connect Gitea"))
            (look::reveal_slot())
        }))
    };
    visit.draw("Forges", content).await
}

fn connection(
    visit: &InOrg,
    forge: &Forge,
    repositories: &[Repository],
    projects: &Markup,
) -> Markup {
    let id = forge.id.to_string();
    let post = |path, values: &[(&str, &str)], label: &str| {
        look::post(
            &visit.url(path),
            &[&[("id", id.as_str())], values].concat(),
            html! { button.button { (label) } },
        )
    };
    let (mapping, token) = (format!("map-{id}"), format!("token-{id}"));
    html! {
        ul id={ "forge-" (id) } .card.entries data-poll=(REFRESH_SECONDS) {
            li.wraps {
                .grow {
                    b { (forge.host()) } " " (forge.account)
                    (standing(visit, forge))
                }
                .cluster.end {
                    @if !forge.is_set_up() {
                        a.button.primary href=(visit.url(&format!("/forges/{id}"))) target="_self" { "Finish setting up" }
                    } @else if forge.disabled_reason.is_some() {
                        (post("/forges/update", &[], "Switch on"))
                    } @else {
                        (post("/forges/reconcile", &[], "Check now"))
                        @if forge.may_write { (post("/forges/update", &[("may_write", "false")], "Stop closing issues")) }
                        @else { (post("/forges/update", &[("may_write", "true")], "Close issues")) }
                    }
                    (second_thought("Change this connection", &visit.url("/forges/disconnect"), &[("id", &id)], "Disconnect"))
                }
            }
            @for each in repositories.iter().filter(|it| it.forge == forge.id) { (repository(visit, each)) }
        }
        @if forge.is_set_up() {
            (form(&mapping, &visit.url("/forges/map"), html! {
                (look::hidden(&[("id", &id)]))
                .fields {
                    (Field::new(&mapping, "name", "Repository").placeholder("acme/ledger"))
                    (Field::new(&mapping, "project", "Project").select(projects.clone()))
                    (Field::new(&mapping, "label", "Issues’ label").optional().hint("Issues with it come in as tasks."))
                }
            }, "Map repository"))
        }
        @if forge.kind == ForgeKind::Gitea {
            details id={ "replace-" (id) } {
                summary.button.quiet { "Replace the token…" }
                (form(&token, &visit.url("/forges/update"), html! {
                    (look::hidden(&[("id", &id)]))
                    (Field::new(&token, "token", "New token").kind("password", "off"))
                }, "Replace token"))
            }
        }
    }
}

fn standing(visit: &InOrg, forge: &Forge) -> Markup {
    html! {
        @if let Some(reason) = &forge.disabled_reason {
            p.warn { (reason) }
        } @else if let Some(until) = forge.paused_until {
            p.warn { "The forge’s rate limit is used up, until " (look::clock(until)) "." }
        } @else if !forge.is_set_up() {
            p.warn { "The App is not installed yet." }
        }
        @match forge.delivered_at {
            Some(at) => p.hint { "Last delivery " (look::ago(at)) },
            None if forge.is_set_up() => p.hint {
                "No delivery has come to " code { (visit.forges().delivery_url(&visit.access, forge)) }
                ". Without any, changes show within 15 minutes."
            },
            None => {}
        }
    }
}

fn repository(visit: &InOrg, repository: &Repository) -> Markup {
    html! {
        li id={ "repository-" (repository.id) } .wraps {
            .grow {
                a.link href=(repository.url) rel="noreferrer" target="_blank" { (repository.name) } " → " (repository.project)
                p.hint {
                    @if repository.is_dormant { "Not followed while the project is archived" }
                    @else if repository.is_behind { "Catching up" } @else { "Caught up" }
                    @if let Some(label) = &repository.issue_label { " · issues labelled “" (label) "”" }
                }
                @if let (Some(failure), Some(since)) = (&repository.failure, repository.failing_since) {
                    p.bad { "Began to fail " (look::ago(since)) ". " (failure) }
                }
            }
            (second_thought("Change this repository", &visit.url("/forges/unmap"), &[("id", &repository.id.to_string())], "Unmap"))
        }
    }
}

pub async fn connect_gitea(visit: InOrg, sent: Sent) -> Done {
    let (forges, access) = (visit.forges(), &visit.access);
    let (forge, secret) = forges
        .connect_gitea(access, sent.text("url"), sent.text("token"), sent.has("may_write"))
        .await?;
    Ok(Reply::reveal(html! {
        (look::notice(
            Tone::Good,
            "On the forge, add a webhook for all events to each repository, or to their organisation, with this \
             address and secret. The secret is not shown again. Then map the repositories above.",
        ))
        (look::snippet("the address", &forges.delivery_url(access, &forge)))
        (look::snippet("the secret", secret.expose()))
    }))
}

pub async fn update(visit: InOrg, sent: Sent) -> Done {
    visit
        .forges()
        .update(&visit.access, sent.required("id")?, sent.sent("token"), sent.parsed("may_write")?)
        .await?;
    Ok(Reply::say("Saved"))
}

pub async fn reconcile(visit: InOrg, sent: Sent) -> Done {
    visit.forges().reconcile(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("Asking the forge"))
}

pub async fn disconnect(visit: InOrg, sent: Sent) -> Done {
    visit.forges().disconnect(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("Disconnected. Remove its App, or its token and webhooks, on the forge too."))
}

pub async fn map(visit: InOrg, sent: Sent) -> Done {
    let (id, name) = (sent.required("id")?, sent.text("name"));
    let mapped = visit
        .forges()
        .map(&visit.access, id, name, sent.text("project"), sent.get("label"))
        .await
        .at("name")?;
    Ok(Reply::say(format!("{} goes to {}", mapped.name, mapped.project)))
}

pub async fn unmap(visit: InOrg, sent: Sent) -> Done {
    visit.forges().unmap(&visit.access, sent.required("id")?).await?;
    Ok(Reply::say("Unmapped"))
}
