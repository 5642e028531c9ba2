//! API tokens: a person's own, and everyone's that reach an org.

use accounts::{
    OrgRole, Scope, Secret,
    manage::{Made, NewToken, Token, TokenReach},
};
use chrono::{TimeDelta, Utc};
use maud::{Markup, html};

use super::{
    api_links, confirm_first, connections, draw, form,
    reach::{Reader, org_name},
    roles::Roster,
    second_thought, section,
};
use crate::{
    look::{self, Field, Tone, icon},
    made::{self, Confirmation},
    web::{AtField, Done, Drawn, InOrg, PageError, Params, Reply, Sent, SignedIn},
};

/// A page that lists tokens, and where its forms go.
struct TokenPage {
    page: String,
    /// What `/revoke` and `/resume` are under.
    actions: String,
}

impl TokenPage {
    fn own() -> Self {
        let page = "/settings/tokens".to_owned();
        Self { actions: page.clone(), page }
    }

    fn of_org(visit: &InOrg) -> Self {
        Self { page: visit.url("/access"), actions: visit.url("/tokens") }
    }
}

pub async fn show(visit: SignedIn) -> Drawn {
    let (accounts, caller) = (visit.accounts(), &visit.caller);
    let tokens = accounts.tokens(caller).await?;
    if let Some(token) = to_revoke(&tokens, &visit.here)? {
        let made = accounts.made_with(caller, token.id).await?;
        return draw(&visit, None, "Tokens", revocation(token, &made, &TokenPage::own())).await;
    }
    let mut reaches = vec![(String::new(), "All my projects".to_owned())];
    let orgs = accounts.memberships(caller).await?;
    reaches.extend(orgs.iter().map(|org| {
        let which = if org.role == OrgRole::Member { "My projects in" } else { "All of" };
        (org.slug.clone(), format!("{which} {}", org_name(org, &orgs)))
    }));
    let projects = accounts.projects(caller).await?;
    reaches
        .extend(projects.iter().map(|access| (access.project().path(), access.project().path())));
    let reach = Field::new("token", "reach", "Reach").select(look::options(reaches, ""));
    let reader = Reader::Owner { orgs, projects };
    let lead = "For an agent or a script. It acts for you, and never has more rights than you.";
    let content = html! {
        (section("new-token", "New token", lead, html! {
            (form("token", "/settings/tokens", token_fields(reach), "Make token"))
            (look::reveal_slot())
            p.faint.small { "For what a script can do with one, " (api_links()) }
        }))
        (section("tokens", "Your tokens", "", list(&tokens, &TokenPage::own(), &reader)))
    };
    draw(&visit, None, "Tokens", content).await
}

pub async fn create(visit: SignedIn, sent: Sent) -> Done {
    let (token, secret) =
        visit.accounts().create_token(&visit.caller, described(&sent)?).await.at("name")?;
    let orgs = visit.accounts().orgs(&visit.caller).await?;
    let caps = orgs.iter().map(|it| it.org()).filter(|org| token.reach().touches(org.id));
    Ok(Reply::reveal(html! {
        (shown_once(&secret))
        @for (days, org) in caps.filter_map(|org| Some((org.rules.token_days?, &org.slug))) {
            p.small.faint { (org) " lets a token work there for " (look::plural(days, "day")) " at most." }
        }
        @for hold in visit.caller.holds.iter().filter(|hold| token.reach().touches(hold.org)) {
            (look::notice(Tone::Warn, format!("It does not reach {}, since this login does not.", hold.slug)))
        }
    }))
}

pub async fn revoke(visit: SignedIn, sent: Sent) -> Done {
    let (id, keep) = (sent.required::<i64>("id")?.into(), Some(made::kept(&sent)));
    let closed = visit.accounts().revoke_token(&visit.caller, id, keep).await?;
    Ok(Reply::go(TokenPage::own().page).saying(made::report("Revoked", &closed)))
}

pub async fn show_of_org(visit: InOrg) -> Drawn {
    let tokens = visit.accounts().org_tokens(&visit.access).await?;
    let token_page = TokenPage::of_org(&visit);
    if let Some(token) = to_revoke(&tokens, &visit.here)? {
        let made = visit.accounts().made_in_org_with(&visit.access, token.id).await?;
        return visit.draw("Access", revocation(token, &made, &token_page)).await;
    }
    let apps = visit.grants().org_connections(&visit.access).await?;
    let roster = Roster::load(&visit).await?;
    let projects = roster.projects.clone();
    let mut services = roster.members.clone();
    services.retain(|member| member.is_service_account());
    let owners = look::options(services.iter().map(|member| (member.id, &member.name)), "");
    let owner = Field::new("token", "owner", "Service account").select(owners);
    let reader = Reader::Admin { org: visit.access.org().slug.clone(), roster };
    let mut lead = "Revoking one here shuts it out of this organisation only.".to_owned();
    if let Some(days) = visit.access.org().rules.token_days {
        lead += &format!(
            " Whatever its own expiry, each stops here {} after it was made.",
            look::plural(days, "day")
        );
    }
    let content = html! {
        @if !projects.is_empty() {
            (section("reach", "Who and what reaches a project", "", html! { .cluster {
                @for project in &projects {
                    a.button href=(visit.url(&format!("/projects/{}/access", project.slug))) { (project.name) }
                }
            } }))
        }
        (section(
            "tokens",
            "Tokens that reach this organisation",
            &lead,
            list(&tokens, &token_page, &reader),
        ))
        (section(
            "apps",
            "Connected apps",
            "",
            connections::list(&apps, &visit.url("/connections/revoke"), &reader),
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
    let (token, secret) = made.at("name")?;
    let (org, roster) = (visit.access.org().slug.clone(), Roster::load(&visit).await?);
    let is_idle = Reader::Admin { org, roster }.token(&token).is_empty();
    Ok(Reply::reveal(html! {
        (shown_once(&secret))
        @if is_idle {
            (look::notice(Tone::Warn, html! {
                p {
                    (token.owner_name) " is on no project, so this token reaches none yet. Put it "
                    "on one under " a href=(visit.url("/projects")) { "Projects" } "."
                }
            }))
        }
    }))
}

pub async fn revoke_in_org(visit: InOrg, sent: Sent) -> Done {
    let (id, keep) = (sent.required::<i64>("id")?.into(), Some(made::kept(&sent)));
    let closed = visit.accounts().revoke_org_token(&visit.access, id, keep).await?;
    Ok(Reply::go(TokenPage::of_org(&visit).page).saying(made::report("Revoked", &closed)))
}

pub async fn resume(visit: InOrg, sent: Sent) -> Done {
    visit.accounts().resume_token(&visit.access, sent.required::<i64>("id")?.into()).await?;
    Ok(Reply::say("It works again"))
}

/// The token that the address asks to revoke.
fn to_revoke<'a>(tokens: &'a [Token], query: &Params) -> Result<Option<&'a Token>, PageError> {
    let find = |id| tokens.iter().find(|token| token.id.0 == id).ok_or_else(PageError::not_found);
    query.parsed::<i64>("revoke")?.map(find).transpose()
}

fn revocation(token: &Token, made: &[Made], token_page: &TokenPage) -> Markup {
    let confirmation = Confirmation {
        heading: &format!("Revoke {}?", token.name),
        lead: "If it has leaked, whoever had it may have made more ways in.",
        action: &format!("{}/revoke", token_page.actions),
        id: &token.id.to_string(),
        button: "Revoke",
        back: &token_page.page,
    };
    confirmation.draw(html! {
        (made::choice("What it made goes with it, unless you keep it", made, &Params::default()))
        @if made.is_empty() { p.small { "Nothing that it made is in use." } }
    })
}

fn token_fields(whose: Markup) -> Markup {
    let scopes = [("read", "Read"), ("write", "Read and write"), ("admin", "Admin")];
    let lives = [
        ("", "Never"),
        ("7", "In a week"),
        ("30", "In 30 days"),
        ("90", "In 90 days"),
        ("365", "In a year"),
    ];
    html! {
        .fields {
            (Field::new("token", "name", "Name").placeholder("Laptop"))
            (whose)
            (Field::new("token", "scope", "Scope").select(look::options(scopes, "write")))
            (Field::new("token", "days", "Expires").select(look::options(lives, "")))
        }
    }
}

fn described(sent: &Params) -> Result<NewToken<'_>, PageError> {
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

fn shown_once(token: &Secret) -> Markup {
    html! {
        (look::notice(Tone::Good, "Here is the token. Copy it now: it is not shown again."))
        (look::snippet("the token", token.expose()))
    }
}

fn list(tokens: &[Token], token_page: &TokenPage, reader: &Reader) -> Markup {
    let shows_owners = matches!(reader, Reader::Admin { .. });
    html! {
        ul.card.entries {
            @for token in tokens.iter().rev() {
                @let reach = reader.token(token);
                li id={ "token-" (token.id) } {
                    span.faint { (icon("key")) }
                    .grow {
                        b { (token.name) }
                        @if shows_owners { " " span.faint { "of " (token.owner_name) } }
                        p.hint {
                            (reach.words)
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
                        @if let Some(reason) = &token.paused_reason { p.hint { "Paused. " (reason) } }
                        (reach.warning())
                    }
                    (reach.chip(token.scope))
                    (controls(token, token_page))
                }
            }
            @if tokens.is_empty() { li.faint { "None yet." } }
        }
    }
}

fn controls(token: &Token, token_page: &TokenPage) -> Markup {
    let (id, label) = (token.id.to_string(), format!("Change {}", token.name));
    html! {
        @if token.paused_reason.is_some() {
            (look::post(&format!("{}/resume", token_page.actions), &[("id", &id)], html! {
                button.button aria-label={ "Switch on " (token.name) } { "Switch on" }
            }))
        }
        // Only an admin token can have made anything.
        @if token.scope == Scope::Admin {
            (confirm_first(&label, &format!("{}?revoke={id}", token_page.page), "Revoke"))
        } @else {
            (second_thought(&label, &format!("{}/revoke", token_page.actions), &[("id", &id)], "Revoke"))
        }
    }
}
