//! API tokens: a person's own, and everyone's that reach an org.

use accounts::{
    Scope, Secret,
    manage::{NewToken, Token, TokenReach},
};
use chrono::{TimeDelta, Utc};
use maud::{Markup, html};

use super::{connections, draw, form, second_thought, section};
use crate::{
    look::{self, Field, Tone, icon},
    web::{AtField, Done, Drawn, InOrg, Params, Reply, Sent, SignedIn, Trouble},
};

pub async fn show(visit: SignedIn) -> Drawn {
    let (accounts, caller) = (visit.accounts(), &visit.caller);
    let tokens = accounts.tokens(caller).await?;
    let mut reaches = vec![(String::new(), "All my projects".to_owned())];
    let orgs = accounts.memberships(caller).await?;
    reaches.extend(orgs.into_iter().map(|org| (org.slug, format!("All of {}", org.name))));
    let projects = accounts.projects(caller).await?;
    reaches
        .extend(projects.iter().map(|access| (access.project().path(), access.project().path())));
    let reach = Field::new("token", "reach", "Reach").select(look::options(reaches, ""));
    let lead = "For an agent or a script. It acts for you, and never has more rights than you.";
    let content = html! {
        (section("new-token", "New token", lead, html! {
            (form("token", "/settings/tokens", token_fields(reach), "Make token"))
            (look::reveal_slot())
        }))
        (section("tokens", "Your tokens", "", list(&tokens, "/settings/tokens/revoke", false)))
    };
    draw(&visit, None, "Tokens", content).await
}

pub async fn create(visit: SignedIn, sent: Sent) -> Done {
    let (_, secret) =
        visit.accounts().create_token(&visit.caller, described(&sent)?).await.at("name")?;
    Ok(reveal(&secret))
}

pub async fn revoke(visit: SignedIn, sent: Sent) -> Done {
    visit.accounts().revoke_token(&visit.caller, sent.required::<i64>("id")?.into()).await?;
    Ok(Reply::say("Revoked"))
}

pub async fn show_of_org(visit: InOrg) -> Drawn {
    let tokens = visit.accounts().org_tokens(&visit.access).await?;
    let apps = visit.accounts().org_connections(&visit.access).await?;
    let mut services = visit.accounts().members(&visit.access).await?;
    services.retain(|member| member.is_service_account());
    let owners = look::options(services.iter().map(|member| (member.id, &member.name)), "");
    let owner = Field::new("token", "owner", "Service account").select(owners);
    let content = html! {
        (section(
            "tokens",
            "Tokens that reach this organisation",
            "Revoking one here shuts it out of this organisation only.",
            list(&tokens, &visit.url("/tokens/revoke"), true),
        ))
        (section(
            "apps",
            "Connected apps",
            "",
            connections::list(&apps, &visit.url("/connections/revoke"), true),
        ))
        @if !services.is_empty() {
            (section("new-token", "New token for a service account", "", html! {
                (form("token", &visit.url("/tokens"), token_fields(owner), "Make token"))
                (look::reveal_slot())
            }))
        }
    };
    visit.draw("Access", content).await
}

pub async fn create_for_service(visit: InOrg, sent: Sent) -> Done {
    let (owner, new) = (sent.required::<i64>("owner")?.into(), described(&sent)?);
    let made = visit.accounts().create_service_token(&visit.access, owner, new).await;
    Ok(reveal(&made.at("name")?.1))
}

pub async fn revoke_in_org(visit: InOrg, sent: Sent) -> Done {
    visit.accounts().revoke_org_token(&visit.access, sent.required::<i64>("id")?.into()).await?;
    Ok(Reply::say("Revoked"))
}

fn token_fields(whose: Markup) -> Markup {
    let scopes = [("read", "Read"), ("write", "Read and write"), ("admin", "Admin")];
    let lives = [("", "Never"), ("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year")];
    html! {
        .fields {
            (Field::new("token", "name", "Name").placeholder("Laptop"))
            (whose)
            (Field::new("token", "scope", "Scope").select(look::options(scopes, "write")))
            (Field::new("token", "days", "Expires").select(look::options(lives, "")))
        }
    }
}

fn described(sent: &Params) -> Result<NewToken<'_>, Trouble> {
    let reach = match sent.get("reach") {
        None => TokenReach::All,
        Some(path) if path.contains('/') => TokenReach::Project(path),
        Some(org) => TokenReach::Org(org),
    };
    let expires_at =
        sent.parsed::<u16>("days")?.map(|days| Utc::now() + TimeDelta::days(days.into()));
    let scope = sent.parsed("scope")?.unwrap_or(Scope::Write);
    Ok(NewToken { name: sent.text("name"), scope, reach, expires_at })
}

fn reveal(token: &Secret) -> Reply {
    Reply::reveal(html! {
        (look::notice(Tone::Good, "Here is the token. Copy it now: it is not shown again."))
        (look::snippet("the token", token.expose()))
    })
}

fn list(tokens: &[Token], revoke: &str, with_owner: bool) -> Markup {
    html! {
        ul.card.entries {
            @for token in tokens.iter().rev() {
                li id={ "token-" (token.id) } {
                    span.faint { (icon("key")) }
                    .grow {
                        b { (token.name) }
                        @if with_owner { " " span.faint { "of " (token.owner_name) } }
                        p.hint {
                            @match (&token.org, &token.project) {
                                (Some(org), Some(project)) => { (org) "/" (project) }
                                (Some(org), None) => { "All of " (org) }
                                _ => "All projects",
                            }
                            " · "
                            @match token.last_used_at {
                                Some(at) => { "used " (look::ago(at)) }
                                None => "never used",
                            }
                            @if let Some(at) = token.expires_at {
                                @if at < Utc::now() { " · expired " } @else { " · expires " }
                                (look::date(at))
                            }
                        }
                    }
                    span.chip { (token.scope) }
                    (second_thought(
                        &format!("Change {}", token.name),
                        revoke,
                        &[("id", &token.id.to_string())],
                        "Revoke",
                    ))
                }
            }
            @if tokens.is_empty() { li.faint { "None yet." } }
        }
    }
}
