//! The ways on from a change that would do more than it says.

use lists::{Mention, SideEffect};
use serde::Serialize;

/// A button that sends the same form again, with one more value.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Choice {
    label: &'static str,
    name: &'static str,
    value: &'static str,
    /// Where in the project it goes instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<String>,
}

pub(super) fn choices(item: &Mention, effect: &SideEffect) -> Vec<Choice> {
    let choice = |label, name, value| Choice { label, name, value, action: None };
    match effect {
        SideEffect::Reopens(_) => vec![
            choice("The work stands", "work", "keep"),
            choice("Open it again", "work", "reopen"),
        ],
        SideEffect::Frees(_) => vec![
            Choice {
                action: Some(format!("/items/{}/decline", item.key.key)),
                ..choice("Say No / Can’t instead", "sure", "yes")
            },
            choice("Delete, and let it start", "sure", "yes"),
        ],
        SideEffect::EndsQuestion => vec![choice("Move it", "sure", "yes")],
    }
}
