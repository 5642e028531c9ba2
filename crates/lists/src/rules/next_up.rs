//! Which task an agent is offered.

use chrono::NaiveDate;

use super::{Draft, Step, Want};
use crate::{Actor, Assignee, Item, Letter, Mention, Place, Prio, SessionId};

/// Whom a task is offered to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Taker {
    pub session: Option<SessionId>,
    pub assignee: Option<Assignee>,
}

impl Taker {
    pub fn of(actor: &Actor) -> Self {
        Self { session: actor.session(), assignee: Assignee::of(actor) }
    }

    pub fn is_offered(&self, item: &Item) -> bool {
        item.list == Letter::BACKLOG && self.may_take(item)
    }

    /// In whichever list it is.
    pub fn may_take(&self, item: &Item) -> bool {
        item.is_ready()
            && item.claim.is_none()
            && !item.was_freed_from(self.session)
            && (item.assignee.is_none() || item.assignee == self.assignee)
            && item.derived.reserved_for.is_none_or(|holder| Some(holder) == self.session)
    }
}

impl Item {
    /// Whether it can be Next up for anyone.
    pub fn is_on_offer(&self) -> bool {
        self.list == Letter::BACKLOG && self.is_ready() && self.claim.is_none()
    }

    /// The least is offered first.
    pub fn offer_order(&self) -> (Prio, NaiveDate, &Place) {
        (self.derived.urgency, self.derived.due_soon.unwrap_or(NaiveDate::MAX), &self.place)
    }
}

impl Draft<'_> {
    /// The best offer is either among the touched items or the best of the stored ones besides.
    pub fn next_up(&self) -> Step<Option<&Item>> {
        let taker = Taker::of(&self.turn.actor);
        let was_offered = |&id: &_| self.stored(id).is_some_and(|item| taker.is_offered(item));
        let mut touched: Vec<_> = self.items.keys().copied().filter(was_offered).collect();
        touched.sort_unstable();
        self.need([Want::NextUp(taker.clone(), touched)])?;
        let offered = self.all_loaded().filter(|item| taker.is_offered(item));
        Ok(offered.min_by_key(|&item| item.offer_order()))
    }

    pub fn mention_next_up(&self) -> Step<Option<Mention>> {
        Ok(self.next_up()?.map(Item::mention))
    }
}
