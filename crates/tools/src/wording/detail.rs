//! One item in full: its facts, then its notes, over as many replies as they take.

use lists::{Choice, ChoiceSource, Cursor, Detail, Item, Kind, Question, State, limits};

use super::{
    Reader, attempts, line, names, note,
    room::{fitting, size, total},
};
use crate::quote::inline;

/// Notes count from 1, so a cursor at note 0 is free to mean a line of the facts.
const FACTS: i32 = 0;
/// Kept for the last line, which says how to go on.
const CLOSING: usize = 100;

pub fn word(detail: &Detail, from: Option<&Cursor>, reader: &Reader, room: usize) -> Vec<String> {
    let item = &detail.item;
    let (part, offset) = match from {
        Some(&Cursor::Note { number, offset }) => (number.max(FACTS), offset),
        _ => (FACTS, 0),
    };
    let mut lines = Vec::new();
    if (part, offset) != (FACTS, 0) {
        lines.push(format!("{}, continued:", names::item(&item.mention())));
    }
    let step = next_step(item, reader);
    let room = room.saturating_sub(CLOSING.max(step.as_deref().map_or(0, size)));

    let mut next = None;
    if part == FACTS {
        let facts = facts(detail, reader);
        let facts = facts.get(offset..).unwrap_or_default();
        let shown = fitting(facts, room.saturating_sub(total(&lines)));
        lines.extend_from_slice(&facts[..shown]);
        next =
            (shown < facts.len()).then_some(Cursor::Note { number: FACTS, offset: offset + shown });
    }
    let next = next.or_else(|| add_notes(&mut lines, detail, (part, offset), room));
    let goes_on =
        |next| format!("There is more: list again with key: {}, from: {next}", item.key());
    lines.extend(next.map(goes_on).or(step));
    lines
}

fn add_notes(
    lines: &mut Vec<String>,
    detail: &Detail,
    (first, offset): (i32, usize),
    room: usize,
) -> Option<Cursor> {
    let start_of = |number| Cursor::Note { number, offset: 0 };
    for note in detail.notes.iter().filter(|note| note.number >= first) {
        let offset = if note.number == first { offset } else { 0 };
        let heading = match offset {
            0 => note::heading(note),
            _ => format!("Note {} by {}, continued:", note.number, names::actor(&note.author)),
        };
        // A heading alone at the end of a page would only be repeated on the next.
        let left = room.checked_sub(total(lines) + size(&heading));
        let Some(left) = left.filter(|&left| left >= note::body_size(note).min(200)) else {
            return Some(start_of(note.number));
        };
        let (body, next) = note::body(note, offset, left);
        lines.push(if offset == 0 { note::heading_over(note, body.as_deref()) } else { heading });
        lines.extend(body);
        if next.is_some() {
            return next;
        }
    }
    detail.next_note.map(start_of)
}

fn facts(detail: &Detail, reader: &Reader) -> Vec<String> {
    let (item, me) = (&detail.item, reader.agent);
    let mut fields = line::fields(item, me);
    let mut first = vec![line::start(item, limits::TITLE.most)];
    if line::fields_fit(&fields) {
        first.append(&mut fields);
    }
    first.extend(line::standing(item, me));
    first.extend(super::dates::lateness(item, reader.now));

    let section = item.section.iter().map(|name| format!(" / {}", inline(name, usize::MAX)));
    let (list, section) = (names::name(&detail.list.name), section.collect::<String>());
    let mut lines = vec![first.join("  ")];
    lines.push(format!("In {list}{section}. Added {}.", names::time(item.added_at)));
    if let Some(claim) = &item.claim {
        let (holder, since) = (names::agent_at_work(&claim.holder), names::time(claim.since));
        lines.push(format!("Claimed by {holder} since {since}."));
    }
    lines.extend(item.reopened.as_deref().map(attempts::reopening));
    lines.extend(item.interruptions.iter().map(|ended| attempts::interruption(ended, me)));
    if let Some(done) = item.done.as_ref().filter(|it| it.declined || item.kind() != Kind::Question)
    {
        let did = if done.declined { "Declined" } else { "Done" };
        lines.push(format!("{did} by {}, {}.", names::actor(&done.by), names::time(done.at)));
    }
    lines.extend(item.issue.as_deref().map(super::forge::issue));
    lines.extend(super::watch::proof(item, detail.proof.as_ref()));
    lines.extend(super::forge::links(&detail.pulls));
    lines.extend(detail.proof.iter().flat_map(|proof| super::criteria::judged(&proof.criteria)));
    lines.extend(item.question.iter().flat_map(|question| &question.choice).map(choice));

    let briefly = |items: &[Item]| items.iter().map(|item| line::brief(item, me)).collect();
    let mut group = |heading: &str, entries: Vec<String>| {
        lines.extend((!entries.is_empty()).then(|| format!("{heading}:")));
        lines.extend(entries.into_iter().map(|entry| format!("  {entry}")));
    };
    group("Options", item.question.as_deref().map(options).unwrap_or_default());
    group("Fields", fields);
    group("Part of", briefly(detail.parent.as_slice()));
    group("Needs", briefly(&detail.needs));
    let capped = detail.needed_by.len() >= limits::RELATED;
    let needed_by = format!("Needed by these {}, and perhaps more", detail.needed_by.len());
    group(if capped { &needed_by } else { "Needed by" }, briefly(&detail.needed_by));
    group(&subtasks_heading(detail), briefly(&detail.subtasks));
    lines
}

fn subtasks_heading(detail: &Detail) -> String {
    let derived = &detail.item.derived;
    let (done, all) = (derived.done_subtasks, derived.open_subtasks + derived.done_subtasks);
    let shown = detail.subtasks.len();
    let cut = match usize::try_from(all) {
        Ok(all) if all > shown => format!("; the first {shown}, and list shows all"),
        _ => String::new(),
    };
    format!("Subtasks ({done} of {all} done{cut})")
}

fn options(question: &Question) -> Vec<String> {
    let option = |(at, text): (usize, &String)| {
        let mark = if question.recommended == Some(at) { "  (recommended)" } else { "" };
        format!("{}. {}{mark}", at + 1, inline(text, limits::OPTION.most))
    };
    question.options.iter().enumerate().map(option).collect()
}

/// Who chose what, and with what authority.
pub fn choice(choice: &Choice) -> String {
    let how = match choice.source {
        ChoiceSource::Given => "Answered",
        ChoiceSource::Relayed => "Answer relayed",
        ChoiceSource::Assumed => "Assumed, not yet confirmed,",
    };
    let text = inline(&choice.text, limits::ANSWER.most);
    format!("{how} by {}: {text}", names::actor(&choice.by))
}

fn next_step(item: &Item, reader: &Reader) -> Option<String> {
    match (item.state(), item.kind()) {
        (State::Deleted, _) => Some(match &item.moved_to {
            Some(to) => format!("It {}", names::moved(to)),
            None => "To bring it back, edit with delete: false.".into(),
        }),
        (State::Done, _) => None,
        (State::Open, Kind::Task) => (item.is_ready() && item.claim.is_none())
            .then(|| "It is ready. Take it with claim.".into()),
        (State::Open, _) => Some(format!("It waits for the human: {}", reader.link_to(item.key()))),
    }
}
