//! Settings: a person's own, under `/settings`, and an organisation's, under `/o/{org}`.

pub mod account;
pub mod audit;
mod audit_entry;
pub mod connections;
pub mod forges;
pub mod github_app;
pub mod members;
pub mod notices;
mod offboarding;
pub mod org;
pub mod org_sign_in;
pub mod org_transfer;
pub mod projects;
pub mod push;
mod reach;
pub mod reachers;
mod roles;
pub mod security;
pub mod tokens;
pub mod usage;
pub mod webhooks;
pub mod zone;

use accounts::{
    OrgRole,
    manage::{Org, OrgAccess},
};
use maud::{Markup, html};

use crate::{
    entry::holds,
    look::{self, Field, NavLink, Sheet, Shell, section},
    web::{Drawn, InOrg, PageError, Params, SignedIn},
};

/// An org's pages: icon, label, path, and the least role that has a use for it.
const ORG_PAGES: [(&str, &str, &str, OrgRole); 10] = [
    ("settings", "General", "", OrgRole::Member),
    ("person", "Members", "/members", OrgRole::Member),
    ("folder", "Projects", "/projects", OrgRole::Member),
    ("key", "Access", "/access", OrgRole::Admin),
    ("done", "Sign-in and rules", "/sign-in", OrgRole::Admin),
    ("branch", "Forges", "/forges", OrgRole::Admin),
    ("send", "Webhooks", "/webhooks", OrgRole::Admin),
    ("chart", "Figures", "/figures", OrgRole::Admin),
    ("activity", "Usage", "/usage", OrgRole::Admin),
    ("clock", "Audit log", "/audit", OrgRole::Admin),
];

impl InOrg {
    pub async fn draw(&self, title: &str, content: Markup) -> Drawn {
        draw(self, Some(&self.access), title, content).await
    }
}

/// A page of Settings. The sidebar unfolds `org`, or else the person's first.
pub async fn draw(
    visit: &SignedIn,
    org: Option<&OrgAccess>,
    title: &str,
    content: Markup,
) -> Drawn {
    let projects = visit.accounts().projects(&visit.caller).await?;
    let orgs = visit.accounts().orgs(&visit.caller).await?;
    let unfolded = org.or(orgs.first());
    let others = orgs.iter().filter(|other| Some(other.org().id) != unfolded.map(|o| o.org().id));
    let others: Vec<_> = others.map(OrgAccess::org).collect();
    let names = || orgs.iter().map(|access| access.org().name.as_str());
    let name_of = |org: &Org| look::distinct(&org.name, &org.slug, names());
    let link =
        |symbol, label: &str, address| NavLink::new(symbol, label, address, &visit.here.path);
    let nav = html! {
        #nav-back { (link("left", "Home", "/".into())) }
        #nav-account {
            .group { h2 { "You" } }
            (link("person", "Account", "/settings".into()))
            (link("done", "Security", addresses::SECURITY.into()))
            (link("bell", "Notices", addresses::NOTICE_SETTINGS.into()))
            (link("key", "Tokens", "/settings/tokens".into()))
            (link("plug", "Connections", "/settings/connections".into()))
        }
        @if let Some(access) = unfolded {
            #nav-org {
                .group { h2 { (name_of(access.org())) } }
                @for (symbol, label, path, least) in ORG_PAGES {
                    @if access.role() >= least {
                        (link(symbol, label, addresses::org_page(&access.org().slug, path)))
                    }
                }
            }
        }
        @if !others.is_empty() {
            #nav-orgs {
                .group { h2 { "Other organisations" } }
                @for org in others { (link("home", &name_of(org), addresses::org_page(&org.slug, ""))) }
            }
        }
    };
    let within = org.map_or("Settings".to_owned(), |access| name_of(access.org()));
    let shell = Shell {
        caller: &visit.caller,
        projects: &projects,
        live: None,
        within: Some(&within),
        waiting: 0,
        nav,
        foot: html! {
            @for (label, address) in [("REST API", "/api"), ("GraphQL admin API", "/graphql")] {
                a.nav-link href=(address) target="_self" data-command=(label) {
                    (look::icon("prompt")) (label)
                }
            }
        },
        beside: html! {},
    };
    let content = html! {
        @if org.is_none() { (holds::notices(&visit.caller, &visit.here.path)) }
        (content)
    };
    Ok(shell.draw(Sheet::column(title, content)))
}

/// The end of a sentence that leads to both APIs' own pages. Those are no pages of the board, and
/// a `target` keeps its script from fetching them as such.
pub fn api_links() -> Markup {
    html! {
        "see the " a href="/api" target="_self" { "REST reference" } " or try the "
        a href="/graphql" target="_self" { "GraphQL explorer" } "."
    }
}

/// A form in a card, with its button under its fields.
pub fn form(id: &str, action: &str, fields: Markup, button: &str) -> Markup {
    html! {
        form id=(id) .card.padded.stack method="post" action=(action) {
            (fields)
            .line { button.button.primary { (button) } }
        }
    }
}

/// A menu with one entry, so that what can't be taken back takes two taps.
pub fn second_thought(
    label: &str,
    action: &str,
    values: &[(&str, &str)],
    button_label: &str,
) -> Markup {
    let button = html! { button.menu-item.bad { (look::icon("trash")) (button_label) } };
    look::menu("more", label, look::post(action, values, button))
}

/// The same for what has a page of its own to confirm it on.
fn confirm_first(label: &str, address: &str, button_label: &str) -> Markup {
    look::menu(
        "more",
        label,
        html! { a.menu-item.bad href=(address) { (look::icon("trash")) (button_label) } },
    )
}

/// Deleting for good, behind typing the thing's name. [`check_typed`] is its other half.
fn deletion(action: &str, what: &str, consequence: &str, name: &str) -> Markup {
    let (label, button_label) = (format!("Type {name} to confirm"), format!("Delete this {what}"));
    section(
        "deletion",
        &button_label,
        consequence,
        html! {
            form #delete .card.padded.stack method="post" action=(action) {
                (Field::new("delete", "confirm", &label))
                .line { button.button.danger { "Delete for good" } }
            }
        },
    )
}

fn check_typed(sent: &Params, name: &str) -> Result<(), PageError> {
    if sent.text("confirm").trim().eq_ignore_ascii_case(name) {
        return Ok(());
    }
    Err(PageError::invalid(format!("Nothing was deleted. Type {name} to confirm.")).at("confirm"))
}
