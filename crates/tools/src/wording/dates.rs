//! Starts, due dates and repeats in words, by the reader's own calendar.

use lists::{Item, Kind, Now, Repeat, SOMEDAY, Start, Time, day_in_words, iso_day};

use super::names;
use crate::quote::quoted;

/// What follows the name of an item that is not ready for that reason.
pub fn deferral(starts: Start) -> String {
    match starts {
        Start::On { day, .. } => format!("starts on {day}"),
        Start::Someday => "is parked".into(),
    }
}

pub fn put_off(item: &Item) -> Option<String> {
    Some(match item.derived.starts.filter(|_| item.is_open())? {
        Start::On { day, .. } => format!("(not before {day})"),
        Start::Someday => "(parked)".into(),
    })
}

/// What holds an item back that its own fields don't show.
pub fn put_off_with_others(item: &Item) -> Option<String> {
    let starts =
        item.derived.starts.filter(|&it| item.is_open() && Some(it) > item.schedule.start)?;
    let cause = if item.in_parked_section { "section" } else { "parent" };
    Some(format!("It {}, with its {cause}.", deferral(starts)))
}

pub fn lateness(item: &Item, now: &Now) -> Option<String> {
    let days = (now.today() - item.due().filter(|_| item.is_open())?).num_days();
    match days {
        ..0 => None,
        0 => Some("(due today)".into()),
        _ => Some(format!("({} overdue)", names::counted(days, "day"))),
    }
}

/// `Mon 28 Dec 2026 00:00 (Europe/Berlin)`
pub fn moment(time: Time, now: &Now) -> String {
    format!("{} ({})", now.zone.local(time).format("%a %-d %b %Y %R"), now.zone.name())
}

/// Who finished it, when, and what its checks came to.
pub fn tick(item: &Item, now: &Now) -> Option<String> {
    let done = item.done.as_ref()?;
    let who = match done.by.agent() {
        Some(agent) => {
            format!("{} for {}", names::name(&agent.name), names::name(&agent.person.name))
        }
        None => names::actor(&done.by),
    };
    let at = now.zone.local(done.at);
    let when =
        at.format(if (now.time - done.at).num_days() < 300 { "%a %-d %b %R" } else { "%-d %b %Y" });
    let verdict =
        item.verdict().map(|it| format!(", {}", it.title().to_lowercase())).unwrap_or_default();
    Some(format!("(by {who}, {when}{verdict})"))
}

/// What a field that was just set was understood to mean.
pub fn understood(item: &Item, name: &str, now: &Now) -> Option<String> {
    let typed = item.fields.get(name)?;
    let unread = |effect: &str, examples: &str| {
        format!(
            "{name}: {} was not understood, so it is only text and {effect}. Give such as {examples}.",
            quoted(typed, 60)
        )
    };
    Some(match (name, iso_day(typed)) {
        ("start", _) if typed == SOMEDAY => {
            "It is parked, with its subtasks, until start is changed.".into()
        }
        ("start", Some(day)) if item.schedule.start.is_none() => {
            format!("Its start, {}, has come already.", day_in_words(day))
        }
        ("start", Some(day)) => format!(
            "It starts on {} ({}), and is not ready before.",
            day_in_words(day),
            now.zone.name()
        ),
        ("start", None) => unread("holds nothing back", "monday, 3d, 2027-01-31 or someday"),
        ("due", Some(day)) if item.start_day().is_some_and(|start| start > day) => {
            format!("It is due on {}, which is before its start.", day_in_words(day))
        }
        ("due", Some(day)) => format!("It is due on {}.", day_in_words(day)),
        ("due", None) => unread("never falls due", "friday, 2w or 2027-01-31"),
        ("repeat", _) if item.kind() == Kind::Question => {
            "A question does not repeat. Give repeat to a request or a task.".into()
        }
        ("repeat", _) => {
            match item.schedule.series.as_ref().and_then(|it| Repeat::read(typed, it.first)) {
                None => {
                    unread("repeats nothing", "every monday, every 2 weeks, monthly or an RRULE")
                }
                Some(rule) => match rule
                    .next_after(item.own_day().map_or(now.today(), |day| day.max(now.today())))
                {
                    Some(next) => {
                        format!("Its tick makes a copy; the next turn is {}.", day_in_words(next))
                    }
                    None => "That repeat has no further turn, so a tick makes no copy.".into(),
                },
            }
        }
        _ => return None,
    })
}
