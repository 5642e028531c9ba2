//! A person decides on an item as it was shown to them, or not at all.

use super::{Draft, Facts, Halt, Turn, refuse};
use crate::{Key, Refusal, Shown};

pub fn check_shown(facts: &Facts, turn: &Turn, key: Key, shown: Shown) -> Result<(), Halt> {
    let draft = Draft::new(facts, turn);
    let item = draft.find(key)?;
    match shown.difference(item) {
        Some(_) => refuse(Refusal::Stale { item: item.mention() }),
        None => Ok(()),
    }
}
