//! What a person can change in a project. Each is the same command that an agent would give.

pub mod arrange;
pub mod bulk;
pub mod edit;
pub mod notes;
pub mod state;
pub mod undo;

use lists::{Did, Outcome};

/// An item as a toast names it.
pub(super) fn named(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Changed(changed) => format!("“{}”", lists::text::shorten(&changed.item.title, 48)),
        _ => "it".to_owned(),
    }
}

/// What a change did to parents, as sentences to follow a toast's own; or nothing.
fn about_parents(outcome: &Outcome) -> String {
    let Outcome::Changed(changed) = outcome else { return String::new() };
    let mut said = String::new();
    if let Did::Edit { removed, .. } = &changed.did
        && let Some(parent) = removed.parent
    {
        said += &format!(". It is no longer a subtask of {parent}");
    }
    for parent in &changed.reopened_parents {
        said += &format!(". “{}” is open again", lists::text::shorten(&parent.title, 48));
    }
    said
}
