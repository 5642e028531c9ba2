//! What a project's pages say of its forge: a connection that fails, and a task's issue.

use lists::{Change, Item};
use maud::{Markup, html};

use super::{Page, changes::named};
use crate::{
    look::{self, Tone, icon},
    web::{Done, Drawn, InProject, Reply, shown},
};

pub async fn failures(page: &Page) -> Drawn {
    let repositories = page.forges().of_project(&page.access).await?;
    let forges = addresses::org_page(&page.access.project().org_slug, "/forges");
    let is_admin = page.access.org_role() >= accounts::OrgRole::Admin;
    Ok(html! {
        @for repository in &repositories {
            @if let Some(failure) = &repository.failure {
                div id={ "failing-" (repository.id) } {
                    (look::notice(Tone::Warn, html! {
                        p {
                            "What shows here of " b { (repository.name) } " may be out of date. " (failure) " "
                            @if is_admin { a.link href=(forges) { "See Forges" } } @else { "Tell an admin." }
                        }
                    }))
                }
            }
        }
    })
}

/// For a row or a tile.
pub fn chip(item: &Item) -> Markup {
    html! {
        @if item.awaits_acceptance() {
            span.chip.warn { "Outsider’s, not accepted" }
        } @else if item.issue.as_ref().is_some_and(|issue| issue.is_outsiders) {
            span.chip.minor { "Outsider’s" }
        }
    }
}

/// For the item's panel, above the text that it speaks of.
pub fn issue(page: &Page, item: &Item) -> Markup {
    let Some(issue) = &item.issue else { return html! {} };
    let notice = html! {
        p {
            "From "
            @if issue.url.is_empty() { "an issue" } @else {
                a.link href=(issue.url) rel="noreferrer" target="_blank" { "issue #" (issue.number) }
            }
            " on " (issue.forge) ", by " b { bdi { (issue.author) } }
            @if issue.is_outsiders { ", who can’t write to the repository" } "."
            @if item.awaits_acceptance() {
                @if issue.accepted.is_some() { " It has been edited since it was accepted." }
                " No agent can claim it until a member has read and accepted it."
            }
        }
        @if item.awaits_acceptance() && page.may_edit() {
            (look::post(&page.item_url(item.key(), "/accept"), &[], html! {
                (shown::field(item))
                button.button { (icon("check")) "Accept this text" }
            }))
        }
    };
    let tone = if item.awaits_acceptance() { Tone::Warn } else { Tone::Plain };
    html! { #panel-issue { (look::notice(tone, html! { .stack.tight { (notice) } })) } }
}

pub async fn accept(visit: InProject) -> Done {
    let accepted = visit.act(Change::Admit { key: visit.key()?.into() }).await?;
    Ok(Reply::say(format!("Accepted {}", named(&accepted))))
}
