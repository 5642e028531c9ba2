//! Messages between people and agents: a session's thread, what waits to be read, and the forms.

use accounts::Access;
use lists::{Agent, Change, Event, Outcome, Seq, SessionId, What, text};
use maud::{Markup, html};
use work::{AttentionCount, Glance, Message};

use super::Page;
use crate::{
    look::project_url,
    look::{self, icon},
    web::{Address, AtField, Done, InProject, PageError, Reply, Sent},
};

/// How many unread messages Needs you shows at once.
const UNREAD: usize = 30;

fn text_of(event: &Event) -> &str {
    match &event.what {
        What::Message { text, .. } => text,
        _ => "",
    }
}

/// The page with one session's card alone, and all of its thread.
pub fn session_url(visit: &InProject, session: SessionId) -> Address {
    Address::new(visit.url("/agents"), "").with("session", session)
}

fn is_unread(page: &Page, message: &Message) -> bool {
    message.to_person && message.pending && message.person_id == page.caller.person.id
}

/// One session's messages, oldest first.
pub fn thread(page: &Page, messages: &[&Message], has_ended: bool) -> Markup {
    html! {
        ol.thread {
            @for message in messages {
                @let (event, session) = (&message.event, message.agent.session);
                li id={ "said-" (session) "-" (event.seq) } .from-person[!message.to_person] {
                    .byline {
                        b { (look::name(&event.actor)) }
                        @if let What::Message { to, .. } = &event.what {
                            @if message.to_person && message.person_id != page.caller.person.id {
                                span { "to " (to) }
                            } @else if event.audience.is_none() {
                                span { "to all" }
                            }
                        }
                        span { (look::ago(event.at)) }
                        span.end {
                            @if !message.to_person { (hearing(message, has_ended)) }
                            @else if is_unread(page, message) { span.chip.accent { "New" } }
                        }
                    }
                    .prose dir="auto" { (look::markdown(text_of(event))) }
                }
            }
        }
    }
}

/// No event says that a message was heard, so the page looks again.
fn hearing(message: &Message, has_ended: bool) -> Markup {
    html! {
        @if !message.pending {
            span.chip.good { (icon("check")) "Heard" }
        } @else if has_ended {
            span.chip.warn { "Not heard" }
        } @else {
            span.chip data-poll="2" title="It hears with its next call" {
                span.dot.waiting.warn {} "Not yet heard"
            }
        }
    }
}

/// Writes to `to`, and so deals with those of the `shown` messages that wait for the person.
pub fn form(page: &Page, id: &str, to: &str, label: &str, shown: &[&Message]) -> Markup {
    html! {
        form id=(id) .inline-form.grow method="post" action=(page.url("/messages")) {
            (look::hidden(&[("to", to), ("read", &unread_among(page, shown))]))
            input.input name="text" required autocomplete="off" aria-label=(label)
                placeholder={ (label) "…" };
            button.button { "Send" }
        }
    }
}

/// Deals with those of the `shown` messages that wait for the person, if there are any.
pub fn read_button(page: &Page, label: &str, shown: &[&Message]) -> Markup {
    let unread = unread_among(page, shown);
    html! {
        @if !unread.is_empty() {
            (look::post(&page.url("/messages/read"), &[("read", &unread)], html! {
                button.button { (icon("check")) (label) }
            }))
        }
    }
}

fn unread_among(page: &Page, shown: &[&Message]) -> String {
    let unread = shown.iter().filter(|message| is_unread(page, message));
    unread.map(|message| message.event.seq.to_string()).collect::<Vec<_>>().join(" ")
}

/// For Needs you. The oldest come first, so a new one moves none of the others.
pub async fn unread(page: &Page) -> Result<Markup, PageError> {
    let count = page.overview.messages;
    if count == 0 {
        return Ok(html! {});
    }
    let unread = page.work.unread_messages(&page.access, UNREAD).await?;
    let crew = page.work.crew(&page.access).await?;
    let shown: Vec<_> = unread.iter().map(|(message, _)| message).collect();
    Ok(html! {
        section #messages .stack {
            .cluster {
                h2.heading.grow { "Messages " (look::count(count, AttentionCount::CAP, false)) }
                @if shown.len() > 1 {
                    (read_button(page, &format!("Mark these {} as read", shown.len()), &shown))
                }
            }
            @for (message, earlier) in &unread {
                @let mate = crew.iter().find(|(mate, _)| mate.agent.session == message.agent.session);
                (card(page, message, earlier.as_ref(), mate.map(|(mate, _)| mate)))
            }
            @if count > shown.len() { p.faint.small { "More show here as you read these." } }
        }
    })
}

/// `sender` is missing once its session has ended.
fn card(
    page: &Page,
    message: &Message,
    earlier: Option<&Event>,
    sender: Option<&lists::Crewmate>,
) -> Markup {
    let (event, Agent { session, name, .. }) = (&message.event, &message.agent);
    html! {
        article id={ "unread-" (event.seq) } .card.padded.stack data-holds-draft {
            .byline {
                (look::byline(&event.actor))
                span { "wrote " (look::ago(event.at)) }
                @if sender.is_none() { span.chip { "Ended" } }
                a.link.end href=(session_url(page, *session)) { "Conversation" }
            }
            @if let Some(earlier) = earlier {
                p.quote dir="auto" { "You: " (text::shorten(&text::one_line(text_of(earlier)), 200)) }
            }
            .prose dir="auto" { (look::markdown(text_of(event))) }
            .actions {
                @if page.may_edit() && sender.is_some_and(|mate| !mate.is_script) {
                    @let (id, label) = (format!("reply-{}", event.seq), format!("Reply to {name}"));
                    (form(page, &id, &session.to_string(), &label, &[message]))
                }
                (read_button(page, "Got it", &[message]))
            }
        }
    }
}

/// For Home, among what waits.
pub fn entries(access: &Access, glance: &Glance) -> Markup {
    let project = access.project();
    html! {
        @for Message { event, agent, .. } in &glance.messages {
            a id={ "unread-" (project.id) "-" (event.seq) } href=(project_url(project, "")) {
                (look::face(&agent.name, "square"))
                span.grow.two-lines dir="auto" {
                    b { (agent.name) ": " } (text::shorten(&text::one_line(text_of(event)), 300))
                }
                span.faint.clip.aside { (project.name) }
                span.faint.wide-only { (look::age(event.at)) }
            }
        }
    }
}

pub async fn send(visit: InProject, sent: Sent) -> Done {
    let read = numbers(&sent)?;
    let message = Change::Message { to: sent.text("to").into(), text: sent.text("text").into() };
    let outcome = visit.act(message).await.at("text")?;
    if !read.is_empty() {
        visit.work.mark_messages_read(&visit.access, &read).await?;
        visit.notices().refresh(&visit.access).await?;
    }
    Ok(Reply::say(match outcome {
        Outcome::Sent { to, ended: true, .. } => format!(
            "{}’s session has ended, and hears this only if it resumes. To reach the next agent, \
             add a note to a task.",
            to[0].name
        ),
        Outcome::Sent { to, .. } if to.len() == 1 => {
            format!("Sent. {} hears it with its next call.", to[0].name)
        }
        _ => "Sent. Each hears it with its next call.".to_owned(),
    }))
}

pub async fn mark_read(visit: InProject, sent: Sent) -> Done {
    visit.work.mark_messages_read(&visit.access, &numbers(&sent)?).await?;
    visit.notices().refresh(&visit.access).await?;
    Ok(Reply::done())
}

/// The messages that the form was drawn beside.
fn numbers(sent: &Sent) -> Result<Vec<Seq>, PageError> {
    let numbers = sent.text("read").split_whitespace().map(str::parse).collect::<Result<_, _>>();
    numbers
        .map_err(|_| PageError::invalid("This names no message. Reload the page, and try again."))
}
