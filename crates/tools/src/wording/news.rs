//! The news block.

use itertools::Itertools;
use lists::{
    Actor, Event, Note, SessionId, What,
    news::{Line, Told, Unheard},
};

use super::{event, names, note, room::size};
use crate::quote::{indented, inline, quoted};

const HEADING: &str = "Crewlist news since your last call:";
const MORE: &str = "More news waits: it comes under your next reply, or call news.";
/// The most of a person's note that one piece of news holds: what is sure to fit a reply that has
/// nothing else. The rest of a longer one is read with `list`.
const LONGEST_NOTE: usize = 7_000;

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
    pub told: Told,
}

/// The room that the block takes when it can tell nothing but that there is more.
pub fn least(unheard: &Unheard, elsewhere: &[Elsewhere]) -> usize {
    size(HEADING)
        + size(MORE) * usize::from(unheard.more || !unheard.events.is_empty())
        + pointer(elsewhere).as_deref().map_or(0, size)
}

pub fn word(unheard: &Unheard, elsewhere: &[Elsewhere], me: SessionId, room: usize) -> News {
    let room = room.saturating_sub(least(unheard, elsewhere));
    let digest = unheard.digest(me, room, |told| size(&line(told, unheard, me)));
    let mut lines: Vec<_> = digest.lines.iter().map(|told| line(told, unheard, me)).collect();
    lines.extend(pointer(elsewhere));
    lines.extend(digest.more.then(|| MORE.into()));
    let block = (!lines.is_empty()).then(|| format!("{HEADING}\n{}", lines.join("\n")));

    let mut told = Told { through: Some(digest.through), ..Told::default() };
    for event in unheard.events.iter().take_while(|event| event.seq <= digest.through) {
        let whole = unheard.notes.get(&event.seq).filter(|it| note::body_size(it) <= LONGEST_NOTE);
        told.notes.extend(event.item.as_ref().zip(whole).map(|(on, it)| (on.key.id, it.number)));
        told.decisions.extend(event.is_decision().then_some(event.seq));
        let is_tracked = event.actor.is_human() || event.audience.is_some();
        let is_message = matches!(event.what, What::Message { .. });
        told.messages.extend((is_message && is_tracked).then_some(event.seq));
    }
    News { block, told }
}

pub fn only_elsewhere(elsewhere: &[Elsewhere]) -> Option<String> {
    pointer(elsewhere).map(|line| format!("{HEADING}\n{line}"))
}

fn line(line: &Line, unheard: &Unheard, me: SessionId) -> String {
    match line {
        Line::One(event) => format!("- {}", one(event, unheard.notes.get(&event.seq), me)),
        Line::Bulk { first, count, named } => {
            let yours = if first.concerns(me) { " that you held" } else { "" };
            let items = format!("{}{yours}", names::counted(*count, "item"));
            let said = event::sentence_about(first, items, Some(me));
            let cut = cut_mark(first).unwrap_or_default();
            format!("- {said} ({}){cut}", some_of(named, *count))
        }
        Line::Run { verb: "receipted", count, .. } => {
            format!(
                "- {} of your messages were heard, or their readers ended; see list with history",
                names::number(*count)
            )
        }
        Line::Run { actor, verb, count, named } if named.is_empty() => {
            format!("- {} {verb} things {}", names::actor(actor), names::counted(*count, "time"))
        }
        Line::Run { actor, verb, count, named } => {
            let did = match *verb {
                "noted" => "added notes to",
                "assumed" => "assumed answers to",
                "flagged" => "opened again what was needed by",
                "handed" => "handed over",
                "retracted" => "removed notes from",
                "undone" => "undid changes to",
                "lapsed" => "freed the lapsed claims on",
                "tracked" => "saw git change for",
                "reported" => "changed the verdict of",
                "overlapped" => "saw files shared by",
                verb => verb,
            };
            let items = some_of(named, *count);
            let (who, count) = (names::actor(actor), names::counted(*count, "item"));
            let yours = if named[0].holder == Some(me) { " that you held" } else { "" };
            format!("- {who} {did} {count}{yours}: {items}")
        }
        Line::Counts { agents, items, verbs } => {
            let who = if *agents == 0 {
                "Other agents".into()
            } else {
                names::counted(*agents, "other agent")
            };
            let what =
                if *items == 0 { "the lists".into() } else { names::counted(*items, "item") };
            let verbs = verbs.iter().map(|(verb, count)| format!("{verb} {count}")).join(", ");
            format!("- {who} also changed {what}: {verbs}. See how things stand with list.")
        }
    }
}

/// The named ones among `count` items.
fn some_of(named: &[&lists::Subject], count: usize) -> String {
    let mut items = named.iter().map(|item| format!("{} {}", item.key, quoted(&item.title, 60)));
    match count - named.len() {
        0 => items.join(", "),
        more => format!("{} and {} more", items.join(", "), names::number(more)),
    }
}

/// `note` is what a person wrote with the event.
fn one(event: &Event, note: Option<&Note>, me: SessionId) -> String {
    if let What::Message { to, text, crossed, .. } = &event.what {
        let about = match &event.item {
            Some(item) => format!(" about {}", item.key),
            None if to.trim().eq_ignore_ascii_case("all") => " to all".into(),
            None => String::new(),
        };
        let crossed = if crossed.contains(&me) { ", written before it heard yours" } else { "" };
        let heading = format!("Message from {}{about}{crossed}", names::actor(&event.actor));
        let from = match &event.actor {
            Actor::Person(person) => Some(names::name(&person.name)),
            actor => actor.session().map(|session| session.to_string()),
        };
        let reply = from.map(|from| format!(" (to reply: message, to: {from})"));
        return event::with_message(&heading, text, &reply.unwrap_or_default());
    }
    let for_you = event.actor.agent().is_some() && event.concerns(me);
    let said = match (note, &event.what) {
        (_, What::NoteRemoved { .. }) => event::sentence(event, Some(me)),
        (Some(note), _) => with_whole_note(event, note, me),
        (_, What::InstructionsChanged { text }) if !text.is_empty() => {
            format!(
                "{}. They are now:\n{}",
                event::sentence(event, Some(me)),
                indented(text, "    ")
            )
        }
        _ => event::sentence(event, Some(me)) + &cut_mark(event).unwrap_or_default(),
    };
    if matches!(event.what, What::Declined { .. }) {
        return format!("{said}\n  {}", super::decisions::AFTER_NO);
    }
    format!("{}{said}", if for_you { "For you: " } else { "" })
}

fn with_whole_note(event: &Event, note: &Note, me: SessionId) -> String {
    let heading = event::without_note(event, me);
    let Some(item) = event.item.as_ref().filter(|_| !note.body.is_empty()) else {
        return format!("{heading}: {}", inline(&note.summary, usize::MAX));
    };
    let mut lines = note::within(item.key, note, LONGEST_NOTE);
    let summary = note::summary_over(note, lines.get(1).map(String::as_str));
    lines[0] = format!("{heading}:{}", summary.map(|text| format!(" {text}")).unwrap_or_default());
    lines.join("\n")
}

/// For an event that is told with only the summary of a longer note.
fn cut_mark(event: &Event) -> Option<String> {
    let quotes =
        matches!(event.what, What::Noted { .. } | What::Ticked { .. } | What::Reopened { .. });
    let is_cut = quotes && event.note?.length > 0 && !event.actor.is_human();
    let key = event.item.as_ref().filter(|_| is_cut)?.key;
    Some(format!(" (cut: list with key: {key} has the whole note)"))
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
