//! The news block.

use itertools::Itertools;
use lists::{
    Event, Seq, SessionId, What,
    news::{Line, Unheard},
};

use super::{event, names, room::size};
use crate::quote::quoted;

const HEADING: &str = "Crewlist news since your last call:";
const MORE: &str = "More news waits: it comes under your next reply, or call news.";

/// What a session has not heard in another of its projects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Elsewhere {
    /// `org/project`
    pub project: String,
    pub messages: usize,
    /// Other events.
    pub changes: usize,
}

pub struct News {
    /// None if there is nothing to tell.
    pub block: Option<String>,
    pub through: Seq,
}

/// The room that the block takes when it can tell nothing but that there is more.
pub fn least(unheard: &Unheard, elsewhere: &[Elsewhere]) -> usize {
    size(HEADING)
        + size(MORE) * usize::from(unheard.more || !unheard.events.is_empty())
        + pointer(elsewhere).as_deref().map_or(0, size)
}

pub fn word(unheard: &Unheard, elsewhere: &[Elsewhere], me: SessionId, room: usize) -> News {
    let room = room.saturating_sub(least(unheard, elsewhere));
    let digest = unheard.digest(me, room, |told| size(&line(told, me)));
    let mut lines: Vec<_> = digest.lines.iter().map(|told| line(told, me)).collect();
    lines.extend(pointer(elsewhere));
    lines.extend(digest.more.then(|| MORE.into()));
    let block = (!lines.is_empty()).then(|| format!("{HEADING}\n{}", lines.join("\n")));
    News { block, through: digest.through }
}

pub fn only_elsewhere(elsewhere: &[Elsewhere]) -> Option<String> {
    pointer(elsewhere).map(|line| format!("{HEADING}\n{line}"))
}

fn line(line: &Line, me: SessionId) -> String {
    match line {
        Line::One(event) => format!("- {}", one(event, me)),
        Line::Run { actor, verb, count, named } => {
            let did = match *verb {
                "noted" => "added notes to",
                "assumed" => "assumed answers to",
                verb => verb,
            };
            let items =
                named.iter().map(|item| format!("{} {}", item.key, quoted(&item.title, 60)));
            let more = match count - named.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            let (who, count) = (names::actor(actor), names::counted(*count, "item"));
            format!("- {who} {did} {count}: {}{more}", { items }.join(", "))
        }
        Line::Counts { agents, items, verbs } => {
            let who = names::counted(*agents, "other agent");
            let what =
                if *items == 0 { "the lists".into() } else { names::counted(*items, "item") };
            let verbs = verbs.iter().map(|(verb, count)| format!("{verb} {count}")).join(", ");
            format!("- {who} also changed {what}: {verbs}. See how things stand with list.")
        }
    }
}

fn one(event: &Event, me: SessionId) -> String {
    if let What::Message { to, text } = &event.what {
        let about = match &event.item {
            Some(item) => format!(" about {}", item.key),
            None if to.trim().eq_ignore_ascii_case("all") => " to all".into(),
            None => String::new(),
        };
        let heading = format!("Message from {}{about}", names::actor(&event.actor));
        let reply = event.actor.session().map(|from| format!(" (to reply: message, to: {from})"));
        return event::with_message(&heading, text, &reply.unwrap_or_default());
    }
    let for_you = event.actor.agent().is_some() && event.concerns(me);
    format!("{}{}", if for_you { "For you: " } else { "" }, event::sentence(event, Some(me)))
}

fn pointer(elsewhere: &[Elsewhere]) -> Option<String> {
    let waits = |other: &Elsewhere| {
        let parts = [(other.messages, "message"), (other.changes, "change")].into_iter();
        let parts = parts.filter(|(count, _)| *count > 0).map(|(n, noun)| names::counted(n, noun));
        let wait = if other.messages + other.changes == 1 { "waits" } else { "wait" };
        format!("{} {wait} in {}", { parts }.join(" and "), other.project)
    };
    let waiting = elsewhere.iter().filter(|other| other.messages + other.changes > 0);
    let waiting = waiting.sorted_by_key(|other| std::cmp::Reverse(other.messages)).map(waits);
    (waiting.len() > 0).then(|| format!("- {} (call news with project)", names::some(waiting, 3)))
}
