//! A ticked task's criteria, each with its proof.

use lists::criteria::{Judged, Standing};
use maud::{Markup, html};

use crate::marks::icon;

pub fn criteria(all: &[Judged]) -> Markup {
    html! {
        @if !all.is_empty() {
            ul.evidence aria-label="Done when" {
                li.faint { "Done when" }
                @for judged in all { (criterion(judged)) }
            }
        }
    }
}

fn criterion(Judged { text, standing, proof }: &Judged) -> Markup {
    let (class, symbol) = match standing {
        Standing::Unmet => ("failed", "close"),
        Standing::CantTell => ("ran", "question"),
        Standing::AgentsWord => ("ran", "agent"),
        Standing::Met => ("passed", "check"),
    };
    html! {
        li class=(class) {
            (icon(symbol))
            span.grow {
                bdi { @for (at, part) in text.split('`').enumerate() { @if at % 2 == 0 { (part) } @else { code { (part) } } } }
                " · " b { (standing.words()) }
                @if !proof.is_empty() { " " span.faint.tally { (proof) } }
            }
        }
    }
}
