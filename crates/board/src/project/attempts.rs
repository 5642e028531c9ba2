//! Earlier tries at a task: work that was begun and dropped, or opened again.

use lists::{HeldNeed, Interruption, Item, Reopening};
use maud::{Markup, html};

use crate::{
    look::{self, Tone},
    web::InProject,
};

/// For a row or a tile.
pub fn chips(item: &Item) -> Markup {
    html! {
        @if let Some(ended) = item.dropped() {
            span.chip.warn
                title={ "Begun by " (ended.holder.name) ", until " (ended.cause.words()) } {
                "Dropped"
            }
        } @else if item.reopened.is_some() && item.is_open() {
            span.chip.minor { "Opened again" }
        }
        @if let Some(need) = item.reopened_needs.first() {
            span.chip.warn title={ "Built on " (need) (what_became_of(item, *need)) } {
                @if item.is_need_declined(*need) { "Need declined" } @else { "Need reopened" }
            }
        }
    }
}

fn what_became_of(item: &Item, need: lists::Key) -> &'static str {
    if item.is_need_declined(need) { ", which was declined" } else { ", which was opened again" }
}

/// For the item's panel.
pub fn notices(visit: &InProject, item: &Item) -> Markup {
    let has_begun = item.is_open() && !item.interruptions.is_empty();
    let held = if item.is_open() { &item.derived.held_needs[..] } else { &[] };
    let notices = html! {
        (second_round(visit, item))
        @if has_begun {
            (look::notice(if item.claim.is_some() { Tone::Plain } else { Tone::Warn }, html! {
                @for ended in item.interruptions.iter().rev() { (interruption(ended)) }
            }))
        }
        @if !held.is_empty() { (look::notice(Tone::Plain, held_needs(visit, held))) }
    };
    html! { @if !notices.0.is_empty() { #panel-attempts .stack.tight { (notices) } } }
}

/// What a person has to know to judge the work: why it was redone, and what changed under it.
pub fn second_round(visit: &InProject, item: &Item) -> Markup {
    html! {
        @if let Some(again) = &item.reopened { (look::notice(Tone::Plain, reopening(again))) }
        @if !item.reopened_needs.is_empty() {
            (look::notice(Tone::Warn, html! {
                @for &need in &item.reopened_needs {
                    p {
                        "Built on "
                        a.link href=(visit.item_url(need, "")) data-item=(need) { (need) }
                        (what_became_of(item, need)) " since."
                    }
                }
            }))
        }
    }
}

fn reopening(again: &Reopening) -> Markup {
    html! {
        p {
            (look::name(&again.by)) " opened this again " (look::ago(again.at))
            @match &again.reason {
                Some(reason) => { ": " b dir="auto" { (reason) } }
                None => ", and gave no reason.",
            }
        }
    }
}

fn interruption(ended: &Interruption) -> Markup {
    let holder = &ended.holder;
    html! {
        p {
            "Begun by " b { (holder.name) }
            @if let Some(branch) = &holder.branch { " on " code { (branch) } }
            @if let Some(checkout) = &holder.checkout { " in " (checkout) }
            ", until " (ended.cause.words()) " " (look::ago(ended.at)) "."
            @if ended.note.is_some() { " It left a note." }
        }
    }
}

fn held_needs(visit: &InProject, held: &[HeldNeed]) -> Markup {
    html! {
        @for HeldNeed { key, why } in held {
            p {
                "Waits on " a.link href=(visit.item_url(*key, "")) data-item=(key) { (key) }
                ", which is " (why.words()) "."
            }
        }
        p {
            "The project’s " a.link href=(visit.url("/rules")) { "gate" }
            " holds it until you accept that work."
        }
    }
}
