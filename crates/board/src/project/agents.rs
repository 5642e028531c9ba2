//! Agents: who is at work, on what, and the means to reach or stop them.

use lists::{Change, Crewmate, Item, Outcome};
use maud::{Markup, html};

use super::{Page, row};
use crate::{
    look::{self, Sheet, icon},
    web::{AtField, Done, Drawn, InProject, Reply, Sent},
};

const CARDS: usize = 30;
/// Of one agent's claims, unless its card is shown alone.
const CLAIMS: usize = 10;

pub async fn show(page: Page) -> Drawn {
    let mut crew = page.work.crew(&page.access).await?;
    // By who was last heard, the cards would change places under the person's hand.
    crew.sort_by_key(|(mate, held)| (held.is_empty(), mate.agent.name.clone(), mate.agent.session));
    let (everyone, find) = (crew.len(), page.here.text("find").trim().to_lowercase());
    crew.retain(|(mate, held)| is_found(mate, held, &find));
    let last_page = crew.len().saturating_sub(1) / CARDS * CARDS;
    let from = page.here.parsed("from")?.unwrap_or(0).min(last_page);
    let until = crew.len().min(from + CARDS);
    let most_claims = if crew.len() == 1 { usize::MAX } else { CLAIMS };
    let content = html! {
        @if everyone > CARDS || !find.is_empty() {
            form #find-agent .inline-form action=(page.here.path) {
                input.input type="search" name="find" value=(page.here.text("find"))
                    aria-label="Find an agent" placeholder="Agent, person, branch or task";
                button.button { "Find" }
            }
        }
        #crew .stack data-poll="5" {
            @for (mate, held) in &crew[from..until] { (card(&page, mate, held, most_claims)) }
            @if crew.len() > CARDS {
                .cluster {
                    span.faint.grow { (from + 1) " to " (until) " of " (crew.len()) }
                    @if from > 0 {
                        a.button href=(page.here.with("from", from.saturating_sub(CARDS))) { "Previous" }
                    }
                    @if until < crew.len() { a.button href=(page.here.with("from", until)) { "Next" } }
                }
            }
            @if crew.is_empty() && everyone > 0 {
                p.faint.small { "No agent at work is like that." }
            } @else if crew.is_empty() {
                (look::empty(
                    "agent",
                    "No agent is at work",
                    "An agent shows here from its first call until it stops or goes quiet.",
                    html! { a.button.primary href=(page.url("/connect")) { "Connect an agent" } },
                ))
            }
        }
        @if everyone > 1 && page.may_edit() {
            section #everyone .stack {
                h2.heading { "Tell them all" } (message_form(&page, "all", "every agent"))
            }
        }
    };
    page.draw(Sheet::column("Agents", content)).await
}

/// `find` is in lower case.
fn is_found(Crewmate { agent, .. }: &Crewmate, held: &[Item], find: &str) -> bool {
    let (session, place) = (agent.session.to_string(), agent.checkout.iter().chain(&agent.branch));
    let has_it = |word: &String| word.to_lowercase().contains(find);
    [&agent.name, &agent.person.name, &session].into_iter().chain(place).any(has_it)
        || held.iter().any(|item| has_it(&item.title) || has_it(&item.key().to_string()))
}

fn card(page: &Page, mate: &Crewmate, held: &[Item], most_claims: usize) -> Markup {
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
                ul {
                    @for item in held.iter().take(most_claims) {
                        (row::mention(page, item, free_button(page, item)))
                    }
                }
                @if held.len() > most_claims {
                    a.small href=(page.here.with("find", agent.session)) { "All " (held.len()) " that it holds" }
                }
            }
            @if page.may_edit() { (message_form(page, &agent.session.to_string(), &agent.name)) }
        }
    }
}

pub fn free_button(visit: &InProject, item: &Item) -> Markup {
    html! {
        @if visit.may_edit() {
            form.end method="post" action=(visit.item_url(item.key(), "/free")) {
                (crate::web::shown::field(item))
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
