//! Needs you: the questions, requests and tasks that wait for a person.

use lists::{Item, Kind, Letter};
use maud::{Markup, html};
use work::{Hearing, Waiting, Whose};

use super::{Page, asides::Asides, lost, question, row};
use crate::{
    look::{self, Sheet, Tone, icon},
    settings::push,
    web::Drawn,
};

pub async fn show(page: Page) -> Drawn {
    if page.access.is_archived() {
        return super::archived::show(&page, "Needs you").await;
    }
    let needs = page.work.needs_you(&page.access, page.whose()).await?;
    let (assumed, waiting): (Vec<_>, Vec<_>) =
        needs.waiting.iter().partition(|waiting| waiting.item.meets_need());
    let messages = super::messages::unread(&page).await?;
    let runs = super::runs::halted(&page).await?;
    let is_clear = needs.waiting.is_empty()
        && runs.0.is_empty()
        && messages.0.is_empty()
        && [&needs.tasks, &needs.lost, &needs.done_too_soon, &needs.unaccepted]
            .iter()
            .all(|all| all.is_empty());
    let rows: Vec<_> =
        needs.tasks.iter().chain(&needs.done_too_soon).chain(&needs.unaccepted).collect();
    let asides = Asides::load(&page, &rows, None).await?;
    let content = html! {
        (super::forge::failures(&page).await?)
        @if !needs.settled.is_empty() {
            ul #settled .card.entries aria-label="Just settled" {
                @for (item, hearing) in &needs.settled { (settled(&page, item, hearing)) }
            }
        }
        (cards(&page, "waiting", "Questions and requests", &waiting))
        (messages)
        (runs)
        (lost::cards(&page, &needs.lost))
        (cards(&page, "assumed", "Assumed, for you to confirm", &assumed))
        @if !needs.tasks.is_empty() {
            section #tasks .stack {
                h2.heading {
                    @if page.whose() == Whose::Mine { "Tasks for you" } @else { "Tasks for people" }
                }
                ul.card.rows { @for item in &needs.tasks { (row::row(&page, item, 0, &asides)) } }
            }
        }
        @if !needs.done_too_soon.is_empty() {
            section #done-too-soon .stack {
                div {
                    h2.heading { "Done, but with open subtasks" }
                    p.faint.small { "Tick or delete the subtasks, or open the parent again." }
                }
                ul.card.rows { @for item in &needs.done_too_soon { (row::row(&page, item, 0, &asides)) } }
            }
        }
        @if !needs.unaccepted.is_empty() {
            section #unaccepted .stack {
                div {
                    h2.heading { "From outsiders" }
                    p.faint.small { "Open each to read and accept it. Until then no agent can claim it." }
                }
                ul.card.rows { @for item in &needs.unaccepted { (row::row(&page, item, 0, &asides)) } }
            }
        }
        @if needs.more {
            p #rest .faint.small {
                "More is waiting. It shows here as you settle these, and all of it is in the lists."
            }
        }
        @if is_clear { (nothing(&page)) }
        @if !(needs.waiting.is_empty() && needs.settled.is_empty()) { (push::offer(&page).await?) }
    };
    let tabs = page.whose_tabs(page.overview.waiting);
    page.draw(Sheet::column("Needs you", content).actions(tabs)).await
}

fn cards(page: &Page, id: &str, heading: &str, waiting: &[&Waiting]) -> Markup {
    html! {
        @if !waiting.is_empty() {
            section id=(id) .stack {
                h2.heading { (heading) " " span.count { (waiting[0].of_its_kind) } }
                @for waiting in waiting { (card(page, waiting)) }
            }
        }
    }
}

fn card(page: &Page, waiting: &Waiting) -> Markup {
    let Waiting { item, asker, notes, holds_up, rests_on_it, .. } = waiting;
    html! {
        article id={ "ask-" (item.id.0) } .card.padded.stack data-holds-draft {
            header.stack.tight {
                .byline {
                    @if let Some(asker) = asker { (look::byline(asker)) }
                    span { "asked " (look::ago(item.added_at)) }
                    span.end {}
                    (row::prio(item))
                    @if *holds_up > 0 && !item.meets_need() {
                        span.chip.accent {
                            "Holds up " (look::plural(holds_up, "task"))
                            @if *holds_up >= Waiting::COUNTED { " or more" }
                        }
                    }
                }
                h3.card-title { (row::link(page, item, "")) }
            }
            @for note in notes { (look::note_start(note)) }
            @if item.notes.unsigned_abs() as usize > notes.len() {
                p.small {
                    a href=(page.item_url(item.key(), "")) data-item=(item.key()) {
                        "All " (item.notes) " notes"
                    }
                }
            }
            @if let Some(question) = &item.question {
                @if question.choice.is_some() {
                    (look::notice(Tone::Warn, html! {
                        p {
                            (question::choice_line(question))
                            @if rests_on_it.is_empty() { " No finished work rests on it yet." }
                        }
                        (question::resting(page, rests_on_it))
                    }))
                }
                (question::answering(page, item, question, rests_on_it, "ask"))
            } @else {
                (question::ticking(page, item, "ask"))
            }
            (question::declining(page, item, "ask"))
        }
    }
}

fn settled(page: &Page, item: &Item, hearing: &Hearing) -> Markup {
    let choice = item.question.as_ref().and_then(|question| question.choice.as_ref());
    html! {
        li id={ "settled-" (item.id.0) } .wraps {
            .line.grow {
                span.state.done { (icon("done")) }
                span.grow {
                    (row::link(page, item, "faint")) " "
                    @if let Some(choice) = choice { b { (choice.text) } }
                    @if item.is_declined() { b { "No" } }
                    @else if item.kind() == Kind::Request { b { "Done" } }
                }
            }
            span role="status" { (question::hearing(hearing)) }
        }
    }
}

fn nothing(page: &Page) -> Markup {
    let overview = &page.overview;
    let to = |address: String, label: &str, primary: bool| {
        html! { a.button.primary[primary] href=(address) { (label) } }
    };
    if overview.seq == 0 && overview.agents == 0 {
        let text = "Connect an agent, and it keeps its plans here. \
                    Whatever it needs from you shows up on this page.";
        let next = html! {
            (to(page.url("/connect"), "Connect an agent", true))
            (to(page.list_url(Letter::BACKLOG), "Add a task", false))
        };
        return look::empty("plug", "Bring your crew aboard", text, next);
    }
    let next = match overview.to_review.mine {
        0 => to(page.list_url(Letter::BACKLOG), "See the backlog", false),
        _ => to(page.url("/review"), "Review finished work", false),
    };
    let text = "When an agent has a question or needs a hand, it shows up here at once.";
    look::empty("inbox", "Nothing needs you", text, next)
}
