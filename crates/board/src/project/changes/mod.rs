//! What a person can change in a project. Each is the same command that an agent would give.

pub mod arrange;
pub mod edit;
pub mod state;

use lists::{Detail, Item, Key, Outcome, Query};

use crate::web::{InProject, Trouble};

pub async fn detail(visit: &InProject, query: Query) -> Result<Box<Detail>, Trouble> {
    match visit.act(query).await? {
        Outcome::Item(detail) => Ok(detail),
        _ => Err(Trouble::not_found()),
    }
}

pub async fn load(visit: &InProject, key: Key) -> Result<Item, Trouble> {
    Ok(detail(visit, Query::Item { key, from: None }).await?.item)
}

/// An item as a toast names it.
fn named(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Changed(changed) => format!("“{}”", lists::text::shorten(&changed.item.title, 48)),
        _ => "it".to_owned(),
    }
}
