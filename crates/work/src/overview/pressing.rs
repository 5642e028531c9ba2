//! One order for all that waits for a person, whatever its kind or project.

use std::cmp::Reverse;

use lists::{Item, Kind, PersonId, Prio};
use store::ProjectTx;

use super::Waiting;
use crate::Fault;

#[derive(Clone, Debug)]
pub struct Pressing {
    pub item: Item,
    holds_up: usize,
}

impl Pressing {
    /// Lower comes first. Among questions and requests this is the order of Needs you, and they come
    /// before tasks that are no more urgent.
    pub fn rank(&self) -> impl Ord + use<> {
        let (item, urgency) = (&self.item, self.item.derived.urgency);
        let (raised, is_task) = (urgency.min(Prio::Normal), item.kind() == Kind::Task);
        (item.meets_need(), raised, is_task, Reverse(self.holds_up), urgency)
    }
}

pub(super) async fn first(
    tx: &mut ProjectTx,
    person: PersonId,
    most: usize,
) -> Result<Vec<Pressing>, Fault> {
    let asked = tx.most_pressing_asks(Some(person), most, Waiting::COUNTED).await?.into_iter();
    let asked = asked.map(|asked| Pressing { item: asked.item, holds_up: asked.holds_up });
    let tasks = tx.most_urgent_tasks(Some(person), most).await?.into_iter();
    let mut all: Vec<_> = asked.chain(tasks.map(|item| Pressing { item, holds_up: 0 })).collect();
    all.sort_by_key(Pressing::rank);
    all.truncate(most);
    Ok(all)
}
