//! What a person can change in a project. Each is the same command that an agent would give.

pub mod arrange;
pub mod edit;
pub mod state;

use lists::Outcome;

/// An item as a toast names it.
fn named(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Changed(changed) => format!("“{}”", lists::text::shorten(&changed.item.title, 48)),
        _ => "it".to_owned(),
    }
}
