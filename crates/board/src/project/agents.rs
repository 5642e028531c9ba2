//! Agents: who is at work, on what, what was said to them, and the means to reach or stop them.

use lists::{Agent, Item, Seq, SessionId, Time, wake::MOST_UNATTENDED};
use maud::{Markup, html};
use work::Message;

use super::{Page, messages, row};
use crate::{
    look::{self, Sheet, Tone, icon},
    web::{Drawn, InProject, PageError},
};

const CARDS: usize = 30;
/// Of one agent's claims, unless its card is shown alone.
const CLAIMS: usize = 10;
/// Of a thread on a card among others, and on a card alone.
const MESSAGES: usize = 4;
const MESSAGES_ALONE: usize = 50;

struct Session {
    agent: Agent,
    held: Vec<Item>,
    /// None once it has ended.
    heard_at: Option<Time>,
    is_script: bool,
    can_be_woken: bool,
    is_capped: bool,
}

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    AtWork,
    Idle,
    Ended,
    Scripts,
}

impl Session {
    fn ended(agent: Agent) -> Self {
        Self {
            agent,
            held: Vec::new(),
            heard_at: None,
            is_script: false,
            can_be_woken: false,
            is_capped: false,
        }
    }

    fn group(&self) -> Group {
        match self.heard_at {
            None => Group::Ended,
            _ if !self.held.is_empty() => Group::AtWork,
            _ if self.is_script => Group::Scripts,
            _ => Group::Idle,
        }
    }

    fn listens(&self) -> bool {
        self.heard_at.is_some() && !self.is_script
    }

    /// `find` is in lower case.
    fn is_found(&self, find: &str) -> bool {
        let agent = &self.agent;
        let (id, place) = (agent.session.to_string(), agent.checkout.iter().chain(&agent.branch));
        let has_it = |word: &String| word.to_lowercase().contains(find);
        [&agent.name, &agent.person.name, &id].into_iter().chain(place).any(has_it)
            || self.held.iter().any(|item| has_it(&item.title) || has_it(&item.key().to_string()))
    }

    /// Whether only its id tells it from another of these.
    fn has_twin(&self, all: &[Self]) -> bool {
        fn looks(agent: &Agent) -> impl PartialEq {
            (&agent.name, &agent.person.name, &agent.checkout, &agent.branch)
        }
        all.iter().filter(|other| looks(&other.agent) == looks(&self.agent)).count() > 1
    }
}

pub async fn show(page: Page) -> Drawn {
    let live = page.work.crew(&page.access).await?.into_iter().map(|(mate, held)| Session {
        agent: mate.agent,
        held,
        heard_at: Some(mate.heard_at),
        is_script: mate.is_script,
        can_be_woken: mate.can_be_woken,
        is_capped: mate.is_capped,
    });
    let live: Vec<_> = live.collect();
    let content = match page.here.parsed("session")? {
        Some(id) => alone(&page, live, id).await?,
        None => everyone(&page, live).await?,
    };
    page.draw(Sheet::column("Agents", content)).await
}

async fn everyone(page: &Page, mut crew: Vec<Session>) -> Drawn {
    let listeners = crew.iter().filter(|session| session.listens()).count();
    let mut ended = page.work.sessions_in_touch(&page.access).await?;
    ended.retain(|agent| crew.iter().all(|live| live.agent.session != agent.session));
    crew.extend(ended.into_iter().map(Session::ended));
    // By who was last heard, the cards would change places under the person's hand.
    crew.sort_by_key(|it| (it.group(), it.agent.name.clone(), it.agent.session));
    let (everyone, find) = (crew.len(), page.here.text("find").trim().to_lowercase());
    crew.retain(|session| session.is_found(&find));
    let last_page = crew.len().saturating_sub(1) / CARDS * CARDS;
    let from = page.here.parsed("from")?.unwrap_or(0).min(last_page);
    let until = crew.len().min(from + CARDS);
    let shown = &crew[from..until];
    let most_claims = if crew.len() == 1 { usize::MAX } else { CLAIMS };
    let ids: Vec<_> = shown.iter().map(|session| session.agent.session).collect();
    let said = page.work.threads(&page.access, &ids, Seq::MAX, MESSAGES + 1).await?;

    let card_of = |session: &Session| {
        let id = session.agent.session;
        let said: Vec<_> = said.iter().filter(|message| message.agent.session == id).collect();
        let (earlier, said) = said.split_at(said.len().saturating_sub(MESSAGES));
        let whole = messages::session_url(page, id).to_string();
        let thread = Thread { said, earlier: (!earlier.is_empty()).then_some(whole) };
        card(page, session, session.has_twin(shown), most_claims, &thread)
    };
    Ok(html! {
        @if everyone > CARDS || !find.is_empty() {
            form #find-agent .inline-form action=(page.here.path) {
                input.input type="search" name="find" value=(page.here.text("find"))
                    aria-label="Find an agent" placeholder="Agent, person, branch or task";
                button.button { "Find" }
            }
        }
        #crew .stack data-poll="5" {
            @for group in shown.chunk_by(|one, next| one.group() == next.group()) {
                @match group[0].group() {
                    Group::AtWork => h2 #crew-at-work .heading { "At work" },
                    Group::Idle => h2 #crew-idle .heading { "Idle" },
                    Group::Ended => h2 #crew-ended .heading { "Ended" },
                    Group::Scripts => h2 #crew-scripts .heading { "Scripts" },
                }
                @if group[0].group() == Group::Scripts { (scripts(page, group)) }
                @else { @for session in group { (card_of(session)) } }
            }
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
        @if listeners > 1 && page.may_edit() {
            section #everyone .stack {
                h2.heading { "Tell them all" }
                (messages::form(page, "message-all", "all", "Message every agent", &[]))
            }
        }
    })
}

/// One session, with a page of its thread that ends at `from`.
async fn alone(page: &Page, live: Vec<Session>, id: SessionId) -> Result<Markup, PageError> {
    let from = page.here.parsed("from")?;
    let (ids, through) = ([id], from.unwrap_or(Seq::MAX));
    let said = page.work.threads(&page.access, &ids, through, MESSAGES_ALONE + 1).await?;
    let session = live.into_iter().find(|session| session.agent.session == id);
    let session = session.or_else(|| Some(Session::ended(said.last()?.agent.clone())));
    let said: Vec<_> = said.iter().collect();
    let (earlier, said) = said.split_at(said.len().saturating_sub(MESSAGES_ALONE));
    let earlier = earlier.last().map(|next| page.here.with("from", next.event.seq).to_string());
    Ok(html! {
        #crew .stack data-poll="5" {
            .cluster {
                h2.heading.grow { "One session" }
                @if from.is_some() { a.button href=(page.here.without(&["from"])) { "Newest" } }
                a.button href=(page.here.path) { "All agents" }
            }
            @match &session {
                Some(session) => (card(page, session, false, usize::MAX, &Thread { said, earlier })),
                None => p.faint.small { "That session is not at work here, and has no messages." },
            }
        }
    })
}

/// The part of a session's thread that its card shows.
struct Thread<'a> {
    said: &'a [&'a Message],
    /// The address of what comes before.
    earlier: Option<String>,
}

fn card(page: &Page, session: &Session, with_id: bool, claims: usize, thread: &Thread) -> Markup {
    let Session { agent, held, heard_at, .. } = session;
    let (id, has_ended) = (agent.session, heard_at.is_none());
    html! {
        article id={ "agent-" (id) } .card.padded.stack data-holds-draft {
            header.line.roomy {
                (look::face(&agent.name, "square large"))
                .grow {
                    .cluster {
                        h3 { (agent.name) " " span.faint.plain { "for " (agent.person.name) } }
                        @if with_id { span.key.end title="Session" { (id) } }
                    }
                    .byline {
                        @match heard_at {
                            Some(at) => span { "Last call " (look::ago(*at)) },
                            None => span { "This session has ended" },
                        }
                        @if let Some(checkout) = &agent.checkout { span { "in " (checkout) } }
                        @if let Some(branch) = &agent.branch {
                            span.chip { (icon("branch")) span.clip { (branch) } }
                        }
                        @if session.is_script { span.chip { "Script" } }
                        @if session.can_be_woken && !session.is_capped {
                            span.chip title="Unless its turn was interrupted" { "Wakes for " (agent.person.name) ", and for answers" }
                        }
                    }
                }
            }
            @if session.is_capped {
                (look::notice(Tone::Warn, format!(
                    "Agents woke it {MOST_UNATTENDED} times in a row, so their news now waits. \
                     A message from {}, or a prompt in its terminal, sets it going again.",
                    agent.person.name
                )))
            }
            @if !held.is_empty() {
                ul {
                    @for item in held.iter().take(claims) {
                        (row::mention(page, item, free_button(page, item)))
                    }
                }
                @if held.len() > claims {
                    a.small href=(messages::session_url(page, id)) { "All " (held.len()) " that it holds" }
                }
            } @else if !has_ended {
                p.faint.small { "Holds no item." }
            }
            @if let Some(earlier) = &thread.earlier { p.small { a href=(earlier) { "Earlier messages" } } }
            @if !thread.said.is_empty() { (messages::thread(page, thread.said, has_ended)) }
            @let actions = html! {
                // The form stays after the end, so that what is being typed into it is not lost.
                @if page.may_edit() && !session.is_script {
                    @let label = format!("Message {}", agent.name);
                    (messages::form(page, &format!("message-{id}"), &id.to_string(), &label, thread.said))
                }
                (messages::read_button(page, "Got it", thread.said))
            };
            @if !actions.0.is_empty() { div id={ "actions-" (id) } .actions { (actions) } }
        }
    }
}

/// A script hears no message, so without a claim it needs no card.
fn scripts(page: &Page, scripts: &[Session]) -> Markup {
    html! {
        #scripts .card.entries {
            @for Session { agent, heard_at, .. } in scripts {
                a href=(messages::session_url(page, agent.session)) {
                    span.grow.clip { b { (agent.name) } " " span.faint { "for " (agent.person.name) } }
                    @if let Some(at) = heard_at { span.faint { (look::age(*at)) } }
                }
            }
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
