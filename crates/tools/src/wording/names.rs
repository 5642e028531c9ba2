//! How people, agents, items, numbers and times are named in passing.

use itertools::Itertools;
use lists::{Actor, Agent, Count, Mention, Time};

use crate::quote::{inline, quoted};

/// Names of people, agents, branches and checkouts are shortened to this.
const NAME: usize = 60;
/// A title that only reminds the reader which item a key is.
const TITLE: usize = 100;

pub fn name(text: &str) -> String {
    inline(text, NAME)
}

/// `codex (session 51d0be77)`
pub fn agent(agent: &Agent) -> String {
    format!("{} (session {})", name(&agent.name), agent.session)
}

/// `codex (session 51d0be77, on feat/dark in ledger)`
pub fn agent_at_work(agent: &Agent) -> String {
    let place = whereabouts(agent);
    let comma = if place.is_empty() { "" } else { "," };
    format!("{} (session {}{comma}{place})", name(&agent.name), agent.session)
}

/// ` on feat/dark in ledger`, as far as it is known.
pub fn whereabouts(agent: &Agent) -> String {
    let parts = [("on", &agent.branch), ("in", &agent.checkout)].into_iter();
    parts.filter_map(|(word, part)| Some(format!(" {word} {}", name(part.as_ref()?)))).collect()
}

pub fn actor(actor: &Actor) -> String {
    match actor {
        Actor::Person(person) => format!("{} (human)", name(&person.name)),
        Actor::Agent(who) => agent(who),
        Actor::NtfyButton(person) => format!("{}'s ntfy button (no sign-in)", name(&person.name)),
        Actor::Card { person, app } => {
            format!("{}'s card in {} (not proved human)", name(&person.name), name(app))
        }
        Actor::Imported { name, .. } => format!("{} (imported)", quoted(name, NAME)),
        Actor::Forge { forge, user: None, .. } => name(forge),
        Actor::Forge { forge, user: Some(user), is_outsider } => {
            let mark = if *is_outsider { " (outsider)" } else { "" };
            format!("{} on {}{mark}", quoted(user, NAME), name(forge))
        }
        Actor::Crewlist => "Crewlist".into(),
    }
}

pub fn title(title: &str) -> String {
    quoted(title, TITLE)
}

/// `B-7m2d@2 "Export invoices as CSV"`
pub fn item(item: &Mention) -> String {
    format!("{} {}", item.key, title(&item.title))
}

pub fn items(items: &[Mention]) -> String {
    some(items.iter().map(item), 6)
}

/// What follows the name of an item that is in another project now.
pub fn moved(to: &lists::Forwarding) -> String {
    format!("has moved to {}, where it is {}. Use that project and key.", to.project, to.key)
}

/// The line that offers the next task.
pub fn next_up(next: &Mention) -> String {
    let title = inline(&next.title, TITLE);
    format!("Next up: {} {}. Take it with claim.", next.key, title.trim_end_matches('.'))
}

/// The first `most` of them, and how many more there are.
pub fn some(mut all: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = all.len().saturating_sub(most);
    let named = all.by_ref().take(most).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// `1 item`, `1,200 items`
pub fn counted(count: impl TryInto<usize>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `1,000+` where counting stopped.
pub fn count(count: Count) -> String {
    format!("{}{}", number(count.number), if count.at_least { "+" } else { "" })
}

pub fn number(number: usize) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1_000), number % 1_000),
    }
}

pub fn time(at: Time) -> String {
    at.format("%Y-%m-%d %H:%M UTC").to_string()
}
