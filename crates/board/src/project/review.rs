//! To review: the tasks that agents ticked and no person has looked over.

use evidence::Verdict;
use lists::{Item, Review};
use maud::{Markup, html};
use work::Ticked;

use super::{Page, attempts, proof, row};
use crate::{
    look::{self, Sheet, Tone, icon},
    web::{Drawn, InProject, shown},
};

pub async fn show(page: Page) -> Drawn {
    if page.access.is_archived() {
        return super::archived::show(&page, "To review").await;
    }
    let (ticked, more) = page.work.to_review(&page.access, page.whose()).await?;
    let content = html! {
        (super::forge::failures(&page).await?)
        @if !ticked.is_empty() {
            #source {
                (look::notice(Tone::Plain, html! {
                    "Evidence is reported by the agent’s own computer"
                    @if ticked.iter().any(|it| !it.proof.pulls.is_empty()) { ", unless it is marked as from the forge" } "."
                }))
            }
        }
        @for verdict in Verdict::ALL { (group(&page, verdict, &ticked, more)) }
        @if more { p #rest .faint.small { "More work shows here as you look these over." } }
        @if ticked.is_empty() {
            (look::empty(
                "review",
                "Nothing to review",
                "When an agent ticks a task, it waits here until a person has looked it over.",
                html! { a.button href=(page.url("/activity")) { "See what happened lately" } },
            ))
        }
    };
    let tabs = page.whose_tabs(page.overview.to_review);
    page.draw(Sheet::column("To review", content).actions(tabs)).await
}

fn group(page: &Page, verdict: Verdict, all: &[Ticked], more: bool) -> Markup {
    let is_cut = more && all.last().is_some_and(|last| last.proof.verdict() == verdict);
    let ticked: Vec<_> = all.iter().filter(|ticked| ticked.proof.verdict() == verdict).collect();
    let (id, meaning) = proof::group(verdict);
    html! {
        @if !ticked.is_empty() {
            section id=(id) .stack {
                div {
                    h2.heading {
                        (proof::mark(verdict)) (verdict.title()) " " span.count { (ticked.len()) @if is_cut { "+" } }
                    }
                    p.faint.small { (meaning) }
                }
                @for ticked in ticked { (card(page, ticked)) }
            }
        }
    }
}

fn card(page: &Page, Ticked { item, note, proof }: &Ticked) -> Markup {
    html! {
        article id={ "ticked-" (item.id.0) } .card.padded.stack data-holds-draft {
            header.stack.tight {
                .byline { (super::selection::check_box(page, item)) (ticked_by(item)) span.key.end { (item.key()) } }
                h3.card-title { (row::link(page, item, "")) }
            }
            (attempts::second_round(page, item))
            .findings {
                @if let Some(note) = note { (look::note_start(note)) }
                (proof::proof(item, proof))
            }
            (buttons(page, item, "ticked"))
        }
    }
}

pub fn ticked_by(item: &Item) -> Markup {
    html! {
        @if let Some(done) = &item.done {
            (look::byline(&done.by))
            span { "ticked " (look::ago(done.at)) }
            (proof::branch(item))
        }
        @if item.deleted_with.is_some() { span.chip { "Deleted since" } }
    }
}

/// Looks good or Undo, and Open again. `place` keeps ids apart, as the panel has these too.
pub fn buttons(visit: &InProject, item: &Item, place: &str) -> Markup {
    let url = |verb| visit.item_url(item.key(), verb);
    html! {
        @if visit.may_edit() {
            .actions {
                @if item.is_lost() {
                    (look::post(&url("/tick"), &[], html! {
                        (shown::field(item))
                        button.button { (icon("check")) "Count it done" }
                    }))
                } @else if item.review == Some(Review::Accepted) {
                    (look::post(&url("/review"), &[("accepted", "false")], html! {
                        (shown::field(item))
                        button.button { (icon("undo")) "Undo" }
                    }))
                } @else {
                    (look::post(&url("/review"), &[("accepted", "true")], html! {
                        (shown::field(item))
                        button.button.approve { (icon("check")) "Looks good" }
                    }))
                }
                @if item.deleted_with.is_none() {
                    details {
                        summary.button.quiet { "Open again…" }
                        form id={ (place) "-reopen-" (item.id.0) } .inline-form method="post"
                            action=(url("/reopen")) {
                            (shown::field(item))
                            input.input name="reason" autocomplete="off" data-first
                                aria-label="Why it opens again"
                                placeholder="What is wrong or missing?";
                            button.button { "Open again" }
                        }
                    }
                }
            }
        }
    }
}
