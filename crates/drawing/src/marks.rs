//! Small things that say who, what and how many.

use std::fmt::Display;

use lists::Actor;
use maud::{Markup, Render, html};

use crate::assets::ICONS_VERSION;

/// `name` is a symbol in `assets/icons.svg`.
pub fn icon(name: &str) -> Markup {
    html! {
        svg.icon aria-hidden="true" { use href={ "/assets/" (*ICONS_VERSION) "/icons.svg#" (name) } {} }
    }
}

/// An initial on a colour that follows from the name. `shape` has further classes.
///
/// The commonest names all start with C, so they get a symbol instead.
pub fn face(name: &str, shape: &str) -> Markup {
    let (hue, symbol) = match name {
        "claude" => (0, Some("spark")),
        "codex" => (1, Some("prompt")),
        "Crewlist" => (2, Some("check")),
        _ => (2 + crc32fast::hash(name.as_bytes()) % 4, None),
    };
    let initial = name.chars().find(|c| c.is_alphanumeric()).unwrap_or('?').to_uppercase();
    html! {
        span class={ "avatar hue-" (hue) " " (shape) } aria-hidden="true"
            data-initial=[symbol.is_none().then_some(initial)] {
            @if let Some(symbol) = symbol { (icon(symbol)) }
        }
    }
}

pub fn avatar(actor: &Actor) -> Markup {
    face(name(actor), if actor.is_human() { "" } else { "square" })
}

pub fn name(actor: &Actor) -> &str {
    match actor {
        Actor::Person(person) => &person.name,
        Actor::Agent(agent) => &agent.name,
        Actor::NtfyButton(_) => "An ntfy button",
        Actor::Card { .. } => "A chat’s card",
        Actor::Imported { name, .. } => name,
        Actor::Forge { forge, user, .. } => user.as_ref().unwrap_or(forge),
        Actor::Crewlist => "Crewlist",
    }
}

/// Who did something. A name that nobody vouches for says so.
pub fn byline(actor: &Actor) -> Markup {
    html! {
        (avatar(actor))
        b { (name(actor)) }
        @match actor {
            Actor::Agent(agent) => span { "for " (agent.person.name) },
            Actor::NtfyButton(person) => span { "of " (person.name) "’s, with no sign-in" },
            Actor::Card { person, app } => span { "of " (person.name) "’s, in " (app) },
            Actor::Imported { .. } => span { "(imported)" },
            Actor::Forge { forge, user: Some(_), is_outsider } => span { "on " (forge) @if *is_outsider { ", an outsider" } },
            _ => {}
        }
    }
}

/// Counts that are not stored stop at `cap`.
pub fn capped(number: usize, cap: usize) -> String {
    if number > cap { format!("{cap}+") } else { number.to_string() }
}

/// A number beside a label, or nothing for none.
pub fn count(number: usize, cap: usize, urgent: bool) -> Markup {
    html! { @if number > 0 { span.count.urgent[urgent] { (capped(number, cap)) } } }
}

pub fn plural(number: impl Display, noun: &str) -> String {
    match number.to_string().as_str() {
        "1" => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}

pub fn sentence_case(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Good,
    Warn,
    Bad,
}

pub fn notice(tone: Tone, content: impl Render) -> Markup {
    let (class, symbol) = match tone {
        Tone::Plain => ("notice", "info"),
        Tone::Good => ("notice good", "done"),
        Tone::Warn => ("notice warn", "alert"),
        Tone::Bad => ("notice bad", "alert"),
    };
    html! { div class=(class) { (icon(symbol)) .grow { (content) } } }
}

/// What a page with nothing on it says. `next` holds the buttons for what to do about it.
pub fn empty(symbol: &str, title: &str, text: &str, next: Markup) -> Markup {
    html! {
        .empty {
            (icon(symbol))
            h2 { (title) }
            p { (text) }
            @if !next.0.is_empty() { .cluster { (next) } }
        }
    }
}

/// Each tab is its label, its address and whether it is the one showing.
pub fn tabs(label: &str, tabs: Vec<(Markup, String, bool)>) -> Markup {
    html! {
        nav.tabs aria-label=(label) {
            @for (label, address, showing) in tabs {
                a href=(address) aria-current=[showing.then_some("true")] { (label) }
            }
        }
    }
}

pub fn section(id: &str, heading: &str, lead: &str, content: Markup) -> Markup {
    html! {
        section id=(id) .stack {
            div { h2.heading { (heading) } @if !lead.is_empty() { p.faint.small { (lead) } } }
            (content)
        }
    }
}
