//! An item's line: box, key@version, title, then fields and remarks, two spaces apart.

use lists::{
    Agent, Assignee, ChoiceSource, HeldNeed, Item, KNOWN_FIELDS, Prio, Review, State, limits,
};

use super::{Reader, attempts, dates, names, room, watch};
use crate::quote::{inline, quoted};

/// Past this, a line only counts its other fields.
const FIELD_ROOM: usize = 240;

/// What a line need not say, because the lines around it show it.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub parent: bool,
    pub subtasks: usize,
    /// Who ticked it and when, which only a listing of finished work needs.
    pub tick: bool,
}

pub fn whole(item: &Item, Reader { agent: me, now, .. }: &Reader, shown: Shown) -> String {
    let mut parts = vec![start(item, limits::TITLE.most)];
    parts.extend(fields_in_brief(item, me));
    parts.extend(standing(item, me));
    parts.extend(dates::lateness(item, now));
    parts.extend(dates::tick(item, now).filter(|_| !shown.tick));
    if let Some(parent) = item.parent_key().filter(|_| !shown.parent) {
        parts.push(format!("(part of {parent})"));
    }
    let (open, done) = (item.derived.open_subtasks, item.derived.done_subtasks);
    if usize::try_from(open + done).is_ok_and(|all| all > shown.subtasks) {
        parts.push(format!("({done} of {} done)", names::counted(open + done, "subtask")));
    }
    if item.notes > 0 {
        parts.push(format!("({})", names::counted(item.notes, "note")));
    }
    parts.join("  ")
}

/// For an item that is only related to the one in hand.
pub fn brief(item: &Item, me: &Agent) -> String {
    [start(item, 100)].into_iter().chain(standing(item, me)).collect::<Vec<_>>().join("  ")
}

pub fn start(item: &Item, title: usize) -> String {
    format!("{} {}  {}", tick_box(item), item.key_at(), inline(&item.title, title))
}

pub fn tick_box(item: &Item) -> &'static str {
    if item.counted_done().is_some() { "[x]" } else { "[ ]" }
}

/// What stands under the line: why it was opened again, and the summary of this round's newest
/// note. One that starts like an item or a heading is put in quotes.
pub fn summaries(item: &Item) -> impl Iterator<Item = String> {
    let reason = item.reopened.as_deref().and_then(attempts::reason);
    let newest = item.summary_of_this_round().map(|summary| {
        let text = inline(summary, limits::SUMMARY.most);
        if text.starts_with(['[', '#']) { quoted(&text, usize::MAX) } else { text }
    });
    reason.map(|reason| format!("Why: {reason}")).into_iter().chain(newest)
}

/// Every field as `name:value`, the known ones first.
pub fn fields(item: &Item, me: &Agent) -> Vec<String> {
    let is_mine = item.assignee == Some(Assignee::Person(me.person.id));
    let mut fields: Vec<_> = item.fields.iter().collect();
    fields.sort_by_key(|(name, _)| {
        KNOWN_FIELDS.iter().position(|it| it.name == *name).unwrap_or(usize::MAX)
    });
    let word = |(name, value): (&String, &String)| {
        let value = if name == "for" && is_mine { "you" } else { value };
        inline(&format!("{name}:{value}"), usize::MAX)
    };
    fields.into_iter().map(word).collect()
}

pub fn fields_fit(fields: &[String]) -> bool {
    room::total(fields) <= FIELD_ROOM
}

pub fn fields_in_brief(item: &Item, me: &Agent) -> Vec<String> {
    room::fit(fields(item, me), FIELD_ROOM, |left| format!("(+{})", names::counted(left, "field")))
}

/// Remarks on where the item stands.
pub fn standing(item: &Item, me: &Agent) -> Vec<String> {
    let mut remarks = Vec::new();
    if item.state() == State::Deleted {
        let moved =
            item.moved_to.as_ref().map(|to| format!("(moved to {} as {})", to.project, to.key));
        remarks.push(moved.unwrap_or("(deleted)".into()));
    }
    remarks.extend(super::forge::remark(item).map(String::from));
    if item.is_declined() {
        remarks.push("(declined by a person)".into());
    }
    match item.claim.as_ref().map(|claim| &claim.holder) {
        Some(holder) if holder.session == me.session => remarks.push("(claimed by you)".into()),
        Some(holder) => {
            let (who, place) = (names::name(&holder.name), names::whereabouts(holder));
            remarks.push(format!("(claimed by {who}{place})"));
        }
        None => {}
    }
    remarks.extend(item.dropped().map(|ended| {
        let (who, place) = (names::name(&ended.holder.name), names::whereabouts(&ended.holder));
        format!("(begun by {who}{place}, and dropped)")
    }));
    if item.reopened.is_some() {
        remarks.push(if item.done.is_some() { "(redone)" } else { "(opened again)" }.into());
    }
    remarks.extend(attempts::built_on(item).map(|flag| format!("({flag})")));
    match item.derived.waiters_urgency().filter(|&lent| item.is_open() && lent < item.prio()) {
        Some(Prio::Urgent) => remarks.push("(urgent work waits on it)".into()),
        Some(_) => remarks.push("(high-priority work waits on it)".into()),
        None => {}
    }
    if item.is_done_over_open_subtasks() {
        remarks.push("(done, but with open subtasks)".into());
    }
    remarks.extend(dates::put_off(item));
    if item.is_open() && !item.derived.waits_on.is_empty() {
        remarks.push(format!("(waits on {})", waits_on(item)));
    }
    if let Some(choice) = item.question.as_ref().and_then(|question| question.choice.as_ref()) {
        let text = inline(&choice.text, 100);
        remarks.push(match choice.source {
            ChoiceSource::Given => format!("(answered: {text})"),
            ChoiceSource::Relayed => format!("(relayed answer: {text})"),
            ChoiceSource::Assumed => format!("(assumed: {text})"),
        });
    }
    remarks.extend(item.unmerged().map(|branch| format!("({})", watch::branch(branch))));
    if item.state() == State::Done && item.review == Some(Review::Pending) {
        remarks.push("(to review)".into());
    }
    remarks
}

pub fn waits_on(item: &Item) -> String {
    let need = |&key| match HeldNeed::find(&item.derived.held_needs, key) {
        Some(why) => format!("{key} [{}]", why.words()),
        None => key.to_string(),
    };
    names::some(item.derived.waits_on.iter().map(need), 5)
}
