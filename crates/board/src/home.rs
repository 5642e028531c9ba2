//! Home: across all of a person's projects, what waits for them and who is at work.

use accounts::Access;
use futures::{StreamExt, TryStreamExt, stream};
use maud::{Markup, html};
use work::{AttentionCount, Glance};

use crate::{
    look::project_url,
    look::{self, Field, NavLink, Sheet, Shell, icon},
    project::{Standing, absence, messages},
    web::{AtField, Done, Drawn, Reply, Sent, SignedIn},
};

/// A close look at a project costs a transaction, so a page takes only so many, a few at a time.
const PROJECTS_AT_ONCE: usize = 40;
const IN_PARALLEL: usize = 3;

pub async fn show(visit: SignedIn) -> Drawn {
    let projects = visit.accounts().projects(&visit.caller).await?;
    let attention = visit.work.attention(&projects).await?;
    let of = |access: &Access| attention.get(&access.project().id).copied().unwrap_or_default();
    let mut paged: Vec<_> = projects.iter().collect();
    if paged.len() > PROJECTS_AT_ONCE {
        paged.sort_by_key(|access| {
            (of(access).waiting == 0, of(access).urgency, !of(access).has_crew)
        });
    }
    let from = visit.here.parsed("from")?.unwrap_or(0).min(projects.len());
    let shown: Vec<_> = paged.drain(from..projects.len().min(from + PROJECTS_AT_ONCE)).collect();
    let elsewhere: Vec<_> = paged.into_iter().filter(|access| of(access).waiting > 0).collect();
    let looks: Vec<_> = shown.iter().map(|access| visit.work.glance(access)).collect();
    let glances: Vec<_> = stream::iter(looks).buffered(IN_PARALLEL).try_collect().await?;
    let seen: Vec<_> = shown.iter().copied().zip(&glances).collect();
    let orgs = visit.accounts().memberships(&visit.caller).await?;
    let new_project = html! {
        form #new-project .stack method="post" action="/projects" {
            (Field::new("new-project", "name", "Project’s name").first())
            (crate::settings::projects::org_choice(&orgs))
            button.button.primary { "Start project" }
        }
    };
    let content = html! {
        @for org in orgs.iter().filter(|org| org.suspended) {
            (look::notice(look::Tone::Warn, accounts::Refusal::suspended(&org.slug).to_string()))
        }
        @if projects.is_empty() && !visit.caller.holds.is_empty() {
            p.faint { "Your projects show here once this sign-in gets in." }
        } @else if projects.is_empty() {
            (look::empty(
                "folder",
                "Start your first project",
                "A project holds the lists that you and your agents share. To join a team’s, ask \
                 its admin.",
                html! {},
            ))
            .card.padded.slim { (new_project) }
        } @else {
            (waiting(&seen, &elsewhere))
            (absence::summaries(&seen))
            (at_work(&seen))
            section #projects .stack data-poll="10" {
                h2.heading { "Projects" }
                .tiles { @for (access, glance) in &seen { (tile(access, glance)) } }
                @if projects.len() > from + shown.len() {
                    p.small { a href={ "/?from=" (from + shown.len()) } { "The next projects" } }
                }
            }
        }
    };
    let actions = html! {
        @if !projects.is_empty() {
            details.menu {
                summary.button { (icon("plus")) "New project" } .menu-body { (new_project) }
            }
        }
    };
    let mine = |glance: &Glance| glance.overview.waiting.mine;
    let link = |symbol, label: &str, address| NavLink::new(symbol, label, address, "/");
    let shell = Shell {
        caller: &visit.caller,
        projects: &projects,
        live: None,
        within: None,
        waiting: attention.values().map(|project| project.waiting).sum(),
        nav: html! {
            (crate::agenda::links("/"))
            #nav-projects {
                @if !seen.is_empty() { .group { h2 { "Projects" } } }
                @for (access, glance) in &seen {
                    (link("folder", &look::project_name(access.project(), &projects), url(access, ""))
                        .count(look::count(mine(glance), AttentionCount::CAP, true)))
                }
            }
        },
        foot: html! { (link("settings", "Settings", "/settings".into())) },
        beside: html! {},
    };
    let content = html! { (crate::entry::holds::notices(&visit.caller, "/")) (content) };
    Ok(shell.draw(Sheet::column("Home", content).actions(actions)))
}

pub async fn start_project(visit: SignedIn, sent: Sent) -> Done {
    let started =
        visit.accounts().create_project(&visit.caller, sent.get("org"), sent.text("name"));
    Ok(Reply::go(url(&started.await.at("name")?, "")))
}

fn url(access: &Access, rest: &str) -> String {
    project_url(access.project(), rest)
}

/// `elsewhere` has the projects of other pages in which something waits.
fn waiting(seen: &[(&Access, &Glance)], elsewhere: &[&Access]) -> Markup {
    let is_clear =
        elsewhere.is_empty() && seen.iter().all(|(_, glance)| glance.overview.waiting.mine == 0);
    let mut ranked: Vec<_> = (seen.iter())
        .flat_map(|(access, glance)| glance.waiting.iter().map(move |waiting| (access, waiting)))
        .collect();
    ranked.sort_by_key(|(_, waiting)| waiting.rank());
    html! {
        section #waiting .stack {
            h2.heading { "Waiting for you" }
            .card.entries {
                @for (access, work::Pressing { item, .. }) in ranked {
                    a href=(addresses::item_page(access.project().path(), item.key())) {
                        (Standing::of(item).mark())
                        b.grow.two-lines { (item.title) }
                        (crate::project::prio_chip(item))
                        span.faint.clip.aside { (access.project().name) }
                        span.faint.wide-only { (look::age(item.added_at)) }
                    }
                }
                @for (access, glance) in seen { (messages::entries(access, glance)) }
                @for (access, glance) in seen {
                    @if glance.overview.waiting.mine > glance.waiting.len() + glance.messages.len() {
                        a.faint href=(url(access, "")) { "More in " (access.project().name) }
                    }
                }
                @for access in elsewhere {
                    a.faint href=(url(access, "")) { "More in " (access.project().name) }
                }
                @if is_clear {
                    .faint { span.state.done { (icon("done")) } "Nothing needs you right now." }
                }
            }
        }
    }
}

fn at_work(seen: &[(&Access, &Glance)]) -> Markup {
    html! {
        @if seen.iter().any(|(_, glance)| !glance.crew.is_empty()) {
            section #at-work .stack {
                h2.heading { "At work" }
                .card.entries {
                    @for (access, glance) in seen {
                        @for (mate, held) in &glance.crew {
                            a href=(url(access, "/agents")) {
                                (look::face(&mate.agent.name, "square"))
                                span.grow.clip {
                                    b { (mate.agent.name) } " "
                                    @if let Some(item) = held.first() { span.faint { (item.title) } }
                                }
                                span.faint.clip.aside { (access.project().name) }
                                span.faint.wide-only { (look::age(mate.heard_at)) }
                            }
                        }
                        @if glance.at_work > glance.crew.len() {
                            a.faint href=(url(access, "/agents")) {
                                "All " (glance.at_work) " in " (access.project().name)
                            }
                        }
                    }
                }
            }
        }
    }
}

fn tile(access: &Access, glance: &Glance) -> Markup {
    let (project, overview) = (access.project(), &glance.overview);
    let open: i32 = overview.lists.iter().map(|list| list.open).sum();
    html! {
        a.card.padded.stack href=(url(access, "")) {
            .line.roomy {
                (look::face(&project.name, "square large"))
                .grow { h3.clip { (project.name) } p.hint.clip { (project.path()) } }
            }
            .cluster {
                span.chip { (open) " open" }
                @if glance.idle > 0 { span.chip { (look::plural(glance.idle, "idle agent")) } }
                @if overview.to_review.mine > 0 {
                    span.chip.accent {
                        (look::capped(overview.to_review.mine, AttentionCount::CAP)) " to review"
                    }
                }
                @if access.read_only() == Some(lists::ReadOnly::Archived) {
                    span.chip { "Archived" }
                }
            }
        }
    }
}
