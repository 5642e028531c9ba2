//! One item in full, beside the page that it was opened from.

mod notes;
mod properties;
mod relations;

use lists::{Cursor, Detail, Item, Key, Kind, Outcome, Query, Review, State};
use maud::{Markup, html};

use super::{Page, attempts, feed::feed, proof, question, review, row};
use crate::{
    look::{self, Tone, icon},
    web::{Drawn, shown},
};

const HISTORY: usize = 20;

/// `projects` are all the person's.
pub async fn draw(page: &Page, key: Key, projects: &[accounts::Access]) -> Drawn {
    let from = page.here.parsed("notes")?.map(|number| Cursor::Note { number, offset: 0 });
    let detail = page.detail(key, from).await?;
    let item = &detail.item;
    let may_edit = page.may_edit() && item.state() != State::Deleted;
    let sections = page.work.sections(&page.access, item.list).await?;
    let answer = answer(page, item).await?;
    let (history, runs) = (history(page, key).await?, super::runs::of_task(page, item).await?);
    let notes = notes::Notes::load(page, &detail, may_edit).await?;
    Ok(html! {
        aside #panel .panel data-item=(item.key()) tabindex="-1"
            aria-label={ "Item " (item.key()) } {
            (bar(page, &detail, may_edit))
            div id={ "item-" (item.id.0) } .scroller {
                .stack {
                    #panel-title .stack.tight {
                        @if let Some(parent) = &detail.parent {
                            ul aria-label="Part of" { (row::mention(page, parent, html! {})) }
                        }
                        (title(page, item, may_edit))
                    }
                    (attempts::notices(page, item))
                    (super::forge::issue(page, item))
                    (notes.opening())
                    (answer)
                    (runs)
                    (outcome(page, &detail))
                    (properties::draw(page, item, &sections, may_edit))
                    @if may_edit { (properties::moving(page, item, projects)) }
                    (relations::draw(page, &detail, may_edit))
                    (notes.rest())
                    (history)
                }
            }
        }
    })
}

fn bar(page: &Page, detail: &Detail, may_edit: bool) -> Markup {
    let (item, key) = (&detail.item, detail.item.key());
    let post = |verb, button: Markup| {
        look::post(&page.item_url(key, verb), &[], html! { (shown::field(item)) (button) })
    };
    let link = format!("{}{}", page.accounts().public_url(), page.item_url(key, ""));
    html! {
        .bar {
            span.faint.small.clip.wide-only { (look::sentence_case(&detail.list.name)) }
            span.key { (key) }
            .cluster.end {
                @if may_edit && item.is_open() && item.kind() != Kind::Question {
                    (post("/tick", html! { button.button { (icon("check")) "Tick as done" } }))
                } @else if page.may_edit() && item.state() == State::Deleted && item.moved_to.is_none() {
                    (post("/restore", html! { button.button { (icon("undo")) "Restore" } }))
                } @else if may_edit && item.review.is_none() && item.kind() != Kind::Question {
                    (post("/reopen", html! { button.button { (icon("undo")) "Open again" } }))
                }
                button.icon-button type="button" data-copy=(link) aria-label="Copy link"
                    title="Copy link" {
                    (icon("copy"))
                }
                @if may_edit {
                    (post("/delete", html! {
                        button.icon-button aria-label="Delete" title="Delete" { (icon("trash")) }
                    }))
                }
                a #close-panel .icon-button href=(page.here.without(&["notes", "history", "versions", "skip"]))
                    aria-label="Close" title="Close (Esc)" { (icon("close")) }
            }
        }
    }
}

fn title(page: &Page, item: &Item, may_edit: bool) -> Markup {
    html! {
        h2.item-title[!may_edit].unseen[may_edit] dir="auto" { (item.title) }
        @if may_edit {
            form id={ "title-" (item.id.0) } .stack.tight method="post"
                action=(page.item_url(item.key(), "/title")) data-autosave {
                (look::hidden(&[("was", &item.title)]))
                textarea.input.bare.item-title name="title" rows="2" aria-label="Title" dir="auto"
                    data-one-line {
                    (item.title)
                }
            }
        }
    }
}

async fn answer(page: &Page, item: &Item) -> Drawn {
    if item.kind() == Kind::Task {
        return Ok(html! {});
    }
    let hearing = page.work.hearing(&page.access, item).await?;
    let work = page.work.resting_on(&page.access, item).await?;
    Ok(html! {
        section #panel-answer .stack aria-label="Answer" {
            @if let Some(no) = item.done.as_ref().filter(|done| done.declined) {
                (look::notice(Tone::Warn, html! {
                    p { (look::name(&no.by)) " said no " (look::ago(no.at)) ". What needs this goes on waiting." }
                    (question::hearing(&hearing))
                }))
            }
            @if let Some(question) = &item.question {
                @if question.choice.is_some() {
                    (look::notice(if item.done.is_some() { Tone::Good } else { Tone::Warn }, html! {
                        p { (question::choice_line(question)) }
                        (question::hearing(&hearing))
                        (question::resting(page, &work))
                    }))
                }
                (question::answering(page, item, question, &work, "panel"))
            }
            (question::declining(page, item, "panel"))
        }
    })
}

/// What an agent's tick left for a person to look over.
fn outcome(page: &Page, detail: &Detail) -> Markup {
    let item = &detail.item;
    html! {
        @if let Some(state) = item.review {
            section #panel-review .card.padded.stack aria-label="Review" {
                .byline {
                    (review::ticked_by(item))
                    @match state {
                        Review::Pending => span.chip.accent.end { "To review" },
                        Review::Accepted => span.chip.good.end { "Looked over" },
                    }
                }
                @if let Some(proof) = &detail.proof {
                    p.small { b { (proof.verdict().title()) }
                        @if proof.by_forge.is_some() {
                            span.faint { @if proof.evidence.is_some() { ", by the forge and the agent’s own computer" } @else { ", by the forge" } }
                        } @else if proof.evidence.is_some() {
                            span.faint { ", as reported by the agent’s own computer" }
                        }
                    }
                    (proof::proof(item, proof))
                }
                (review::buttons(page, item, "panel"))
            }
        } @else if !detail.pulls.is_empty() {
            section #panel-pulls .stack.tight aria-label="Pull requests" {
                @if item.branch().is_some() { .byline { (proof::branch(item)) } }
                @if let Some(proof) = &detail.proof { (drawing::criteria::criteria(&proof.criteria)) }
                (drawing::forge::pulls(&detail.pulls))
            }
        }
    }
}

async fn history(page: &Page, key: Key) -> Drawn {
    let limit = page.here.parsed("history")?.unwrap_or(HISTORY).min(lists::limits::PAGE.most);
    let query = Query::History { key: Some(key), page: lists::Page { from: None, limit } };
    let Outcome::History(history) = page.act(query).await? else { return Ok(html! {}) };
    let older = page.here.with("history", limit * 5).with("item", key);
    Ok(html! {
        @if !history.events.is_empty() {
            section #panel-history .stack.tight {
                h3.heading { "History" }
                (feed(page, &history.events, false))
                @if history.next.is_some() && limit < lists::limits::PAGE.most {
                    p.small { a href=(older) { "Show older" } }
                }
            }
        }
    })
}
