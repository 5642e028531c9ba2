//! The marks of an item: where it stands, its priority, its dates and a question's options.

use chrono::{Datelike, NaiveDate};
use lists::{Item, Kind, Prio, Start, State, option_label};
use maud::{Markup, html};

use crate::marks::icon;

/// Where an item stands, as its icon shows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    pub label: &'static str,
    pub symbol: &'static str,
    pub class: &'static str,
}

impl Standing {
    pub const READY: Self = Self::new("Ready", "ready", "");
    pub const WAITING: Self = Self::new("Waiting", "waiting", "");
    pub const CLAIMED: Self = Self::new("Claimed", "claimed", "claimed");
    pub const DONE: Self = Self::new("Done", "done", "done");

    const fn new(label: &'static str, symbol: &'static str, class: &'static str) -> Self {
        Self { label, symbol, class }
    }

    pub fn of(item: &Item) -> Self {
        match (item.state(), item.kind()) {
            (State::Deleted, _) => Self::new("Deleted", "deleted", ""),
            _ if item.is_declined() => Self::new("Declined", "close", ""),
            (State::Done, Kind::Question) => Self::new("Answered", "done", "done"),
            (State::Done, _) => Self::DONE,
            _ if item.claim.is_some() => Self::CLAIMED,
            (_, Kind::Question) if item.meets_need() => Self::new("Assumed", "question", "assumed"),
            (_, Kind::Question) => Self::new("Needs an answer", "question", "asks"),
            (_, Kind::Request) => Self::new("Needs a person", "request", "asks"),
            _ if item.derived.starts == Some(Start::Someday) => Self::new("Parked", "waiting", ""),
            _ if item.is_deferred()
                || item.awaits_acceptance()
                || !item.derived.waits_on.is_empty() =>
            {
                Self::WAITING
            }
            _ if item.derived.open_subtasks > 0 => Self::new("Open", "ready", ""),
            _ => Self::READY,
        }
    }

    pub fn mark(self) -> Markup {
        html! {
            span class={ "state " (self.class) } role="img" aria-label=(self.label)
                title=(self.label) {
                (icon(self.symbol))
            }
        }
    }
}

pub fn prio(item: &Item) -> Markup {
    html! {
        @match item.prio() {
            Prio::Urgent => span.chip.bad { "Urgent" },
            Prio::High => span.chip.warn { "High" },
            Prio::Low => span.chip.minor { "Low" },
            Prio::Normal => {}
        }
    }
}

/// What holds it back until when, when it is due, and whether it comes back.
pub fn dates(item: &Item, today: NaiveDate) -> Markup {
    let due = item.due().filter(|_| item.is_open());
    html! {
        @match item.derived.starts.filter(|_| item.is_open()) {
            Some(Start::Someday) => span.chip.minor { "Parked" },
            Some(Start::On { day, .. }) => span.chip.minor { "From " (day_name(day, today)) },
            None => {}
        }
        @if let Some(day) = due {
            span.chip.bad[day < today].warn[day == today] {
                (icon("calendar")) @if day < today { "Was due " } @else { "Due " } (day_name(day, today))
            }
        } @else if let Some(text) = item.fields.get("due").filter(|_| item.is_open()) {
            span.chip.minor { span.clip { "Due " (text) } }
        }
        @if let Some(rule) = item.fields.get("repeat").filter(|_| item.schedule.series.is_some()) {
            span.chip.minor title=(rule) { "Repeats" }
        }
    }
}

/// `tomorrow`, `Tue 5 Jan`, and the year if it is not this one.
pub fn day_name(day: NaiveDate, today: NaiveDate) -> String {
    match (day - today).num_days() {
        -1 => "yesterday".into(),
        0 => "today".into(),
        1 => "tomorrow".into(),
        -60..=60 => day.format("%a %-d %b").to_string(),
        _ if day.year() == today.year() => day.format("%-d %b").to_string(),
        _ => day.format("%-d %b %Y").to_string(),
    }
}

/// What the button of the option at this place holds.
pub fn option(at: usize, option: &str, tag: Option<&str>) -> Markup {
    html! {
        span.number aria-hidden="true" { (at + 1) }
        span.grow {
            b { (option_label(option)) }
            @if let Some((_, why)) = option.split_once(": ") { " " span.why { (why) } }
        }
        @if let Some(tag) = tag { span.tag { (tag) } }
    }
}
