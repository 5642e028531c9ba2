//! Agents: who is at work, on what, and the means to reach or stop them.

use lists::{Change, Crewmate, Item, Outcome};
use maud::{Markup, html};

use super::{Page, row};
use crate::{
    look::{self, Sheet, icon},
    web::{AtField, Done, Drawn, InProject, Reply, Sent},
};

pub async fn show(page: Page) -> Drawn {
    let mut crew = page.work.crew(&page.access).await?;
    // By who was last heard, the cards would change places under the person's hand.
    crew.sort_by_key(|(mate, held)| (held.is_empty(), mate.agent.name.clone(), mate.agent.session));
    let content = html! {
        #crew .stack data-poll="5" {
            @for (mate, held) in &crew { (card(&page, mate, held)) }
            @if crew.is_empty() {
                (look::empty(
                    "agent",
                    "No agent is at work",
                    "An agent shows here from its first call until it stops or goes quiet.",
                    html! { a.button.primary href=(page.url("/connect")) { "Connect an agent" } },
                ))
            }
        }
        @if crew.len() > 1 && page.may_edit() {
            section #everyone .stack {
                h2.heading { "Tell them all" } (message_form(&page, "all", "every agent"))
            }
        }
    };
    page.draw(Sheet::column("Agents", content)).await
}

fn card(page: &Page, mate: &Crewmate, held: &[Item]) -> Markup {
    let agent = &mate.agent;
    html! {
        article id={ "agent-" (agent.session) } .card.padded.stack data-holds-draft {
            header.line.roomy {
                (look::face(&agent.name, "square large"))
                .grow {
                    .cluster {
                        h2 { (agent.name) " " span.faint.plain { "for " (agent.person.name) } }
                        span.key.end title="Session" { (agent.session) }
                    }
                    .byline {
                        span { "Heard " (look::ago(mate.heard_at)) }
                        @if let Some(checkout) = &agent.checkout { span { "in " (checkout) } }
                        @if let Some(branch) = &agent.branch {
                            span.chip { (icon("branch")) span.clip { (branch) } }
                        }
                    }
                }
            }
            @if held.is_empty() {
                p.faint.small { "Holds no item." }
            } @else {
                ul { @for item in held { (row::mention(page, item, free_button(page, item))) } }
            }
            @if page.may_edit() { (message_form(page, &agent.session.to_string(), &agent.name)) }
        }
    }
}

pub fn free_button(visit: &InProject, item: &Item) -> Markup {
    html! {
        @if visit.may_edit() {
            form.end method="post" action=(visit.item_url(item.key(), "/free")) {
                button.button.quiet { "Free claim" }
            }
        }
    }
}

fn message_form(page: &Page, to: &str, name: &str) -> Markup {
    html! {
        form id={ "message-" (to) } .inline-form method="post" action=(page.url("/messages")) {
            (look::hidden(&[("to", to)]))
            input.input name="text" required autocomplete="off" aria-label={ "Message " (name) }
                placeholder={ "Message " (name) "…" };
            button.button { "Send" }
        }
    }
}

pub async fn message(visit: InProject, sent: Sent) -> Done {
    let message = Change::Message { to: sent.text("to").into(), text: sent.text("text").into() };
    Ok(Reply::say(match visit.act(message).await.at("text")? {
        Outcome::Sent { to } if to.len() == 1 => {
            format!("Sent. {} hears it with its next call.", to[0].name)
        }
        _ => "Sent. Each hears it with its next call.".to_owned(),
    }))
}
