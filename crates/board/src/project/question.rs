//! A question's options as buttons, and what became of its answer.

use lists::{ChoiceSource, Item, Question, SideEffect, SideEffects, State};
use maud::{Markup, html};
use work::Hearing;

use crate::{
    look::{self, icon},
    web::{InProject, shown},
};

/// `place` keeps the form's id apart from that of the same question elsewhere on the page.
/// `work` rests on its present answer, and has been shown with [`resting`].
pub fn answering(
    visit: &InProject,
    item: &Item,
    question: &Question,
    work: &[Item],
    place: &str,
) -> Markup {
    let action = visit.item_url(item.key(), "/answer");
    let may_answer = visit.may_edit() && item.state() != State::Deleted;
    let choice = question.choice.as_ref();
    let chosen = choice.and_then(|choice| question.find_named(&choice.text));
    let favoured = if choice.is_some() { chosen } else { question.recommended };
    let tag = match choice.map(|choice| choice.source) {
        None => "Recommended",
        Some(ChoiceSource::Assumed) => "Confirm",
        Some(_) => "Chosen",
    };
    let shown_work = SideEffect::Reopens(work.iter().map(Item::mention).collect());
    let sure = SideEffects(vec![(item.mention(), shown_work)]).token();
    let prompt = if question.options.is_empty() { "Your answer" } else { "Or in your own words" };
    html! {
        @if !question.options.is_empty() {
            form.options method="post" action=(action) {
                (shown::field(item))
                @if !work.is_empty() { (look::hidden(&[("sure", &sure)])) }
                @for (at, option) in question.options.iter().enumerate() {
                    button.option.favoured[favoured == Some(at)] name="answer" value=(option)
                        disabled[!may_answer] {
                        (drawing::item::option(at, option, (favoured == Some(at)).then_some(tag)))
                    }
                }
            }
        }
        @if may_answer {
            form id={ (place) "-answer-" (item.id.0) } .inline-form method="post" action=(action) {
                (shown::field(item))
                input.input name="answer" required autocomplete="off" placeholder={ (prompt) "…" }
                    aria-label={ "Your answer to: " (item.title) };
                // With the script, this is asked once the answer turns out to differ.
                @if !work.is_empty() {
                    noscript {
                        (look::hidden(&[("sure", &sure)]))
                        button.button name="work" value="keep" { "Answer; the work stands" }
                        button.button name="work" value="reopen" { "Answer, and open it again" }
                    }
                }
                button.button { "Answer" }
            }
        }
    }
}

/// The way to mark a request done.
pub fn ticking(visit: &InProject, item: &Item, place: &str) -> Markup {
    html! {
        @if visit.may_edit() {
            form id={ (place) "-done-" (item.id.0) } .inline-form method="post"
                action=(visit.item_url(item.key(), "/tick")) {
                (shown::field(item))
                input.input name="note" autocomplete="off" placeholder="A note, if you like…"
                    aria-label={ "A note on: " (item.title) };
                button.button.approve { (icon("check")) "Tick as done" }
            }
        }
    }
}

/// The finished work that a different answer would open again.
pub fn resting(visit: &InProject, work: &[Item]) -> Markup {
    html! {
        @if !work.is_empty() {
            p { "A different answer opens this work again:" }
            ul { @for item in work { (super::row::mention(visit, item, html! {})) } }
        }
    }
}

/// No / Can't, for a question or request that is open.
pub fn declining(visit: &InProject, item: &Item, place: &str) -> Markup {
    html! {
        @if visit.may_edit() && item.is_open() {
            .actions {
                details {
                    summary.button.quiet { "No / Can’t…" }
                    form id={ (place) "-decline-" (item.id.0) } .inline-form method="post"
                        action=(visit.item_url(item.key(), "/decline")) {
                        (shown::field(item))
                        input.input name="reason" autocomplete="off" data-first
                            placeholder="Why not, if you like…" aria-label={ "Why not: " (item.title) };
                        button.button { "Say no" }
                    }
                }
            }
        }
    }
}

/// Whether the agent that asked knows the answer yet. No event says so, so the page looks again.
pub fn hearing(hearing: &Hearing) -> Markup {
    html! {
        @match hearing {
            Hearing::Heard(agent) => span.chip.good {
                (icon("check")) span.clip { "Heard by " (agent) }
            },
            Hearing::NotYet(agent) => span.chip data-poll="2" title="It hears with its next call" {
                span.dot.waiting.warn {} span.clip { "Not yet heard by " (agent) }
            },
            Hearing::Gone => span.chip data-poll="10"
                title="The agent that asked has stopped. The next to look at the lists is told." {
                "Kept for the next agent"
            },
            Hearing::NoAgentAsked => {}
        }
    }
}

/// Who chose what, for a question that has a choice.
pub fn choice_line(question: &Question) -> Markup {
    html! {
        @if let Some(choice) = &question.choice {
            (look::name(&choice.by))
            @if let lists::Actor::Card { person, app } = &choice.by { " of " (person.name) "’s, in " (app) "," }
            @match choice.source {
                ChoiceSource::Given => " answered ",
                ChoiceSource::Relayed if matches!(choice.by, lists::Actor::Card { .. }) => " gave the answer ",
                ChoiceSource::Relayed if choice.by.is_by_hand() => " gave, with no sign-in, the answer ",
                ChoiceSource::Relayed => " relayed, from the chat, the answer ",
                ChoiceSource::Assumed => " assumed ",
            }
            b { (choice.text) } " " (look::ago(choice.at)) "."
        }
    }
}
