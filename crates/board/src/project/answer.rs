//! The small page that a notice leads to: one question or request, and the ways to settle it.

use lists::{Kind, State};
use maud::html;
use work::Hearing;

use super::question;
use crate::{
    look::{self, Entry, Tone},
    web::{Drawn, InProject, PageError},
};

/// Its forms have no script, and come back here.
pub async fn show(visit: InProject) -> Drawn {
    let detail = visit.detail(visit.key()?, None).await?;
    let item = &detail.item;
    if item.kind() == Kind::Task {
        return Err(PageError::not_found());
    }
    let settled = match (item.state(), &item.question, &item.done) {
        (State::Deleted, ..) => Some(html! { "This was deleted." }),
        (_, _, Some(no)) if no.declined => {
            Some(html! { (look::name(&no.by)) " said no " (look::ago(no.at)) "." })
        }
        (_, Some(question), _) => question.choice.as_ref().map(|_| question::choice_line(question)),
        (_, None, done) => done
            .as_ref()
            .map(|done| html! { (look::name(&done.by)) " did this " (look::ago(done.at)) "." }),
    };
    let hearing = visit.work.hearing(&visit.access, item).await?;
    let card = html! {
        @if let Some(settled) = &settled { (look::notice(Tone::Good, html! { p role="status" { (settled) } })) }
        // The page does not refresh, so it says only what will not change in a moment.
        @if matches!(hearing, Hearing::Gone) {
            p.faint { "The agent that asked has stopped. The next to look at the lists is told." }
        }
        @for note in &detail.notes { (look::note_start(note)) }
        @if settled.is_none() {
            @match &item.question {
                Some(question) => (question::answering(&visit, item, question, &[], "small")),
                None => (question::ticking(&visit, item, "small")),
            }
            (question::declining(&visit, item, "small"))
        }
    };
    let footer = html! {
        a.link href=(visit.item_url(item.key(), "")) { @if settled.is_some() { "Change it" } @else { "See all of it" } }
        " · " a.link href=(visit.url("")) { "All that needs you" }
    };
    let lead = format!("{} · {}", visit.access.project().name, item.key());
    Ok(Entry::new(&item.title).lead(lead).footer(footer).draw(card))
}
