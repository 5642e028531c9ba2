//! Readiness and counts: brings what follows from a change up to date, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use super::{Draft, Step};
use crate::{HeldNeed, Item, ItemId, Key, Review, Start, State, limits};

impl Draft<'_> {
    /// Every rule that changes an item calls this once, after its last change.
    pub fn settle(&mut self) -> Step<()> {
        self.reopen_parents()?;
        self.settle_without_reopening()
    }

    /// For an import, which leaves done what its file says is done.
    pub fn settle_without_reopening(&mut self) -> Step<()> {
        let touched: Vec<_> = self.items.keys().copied().collect();
        self.recount(&touched)?;

        let differs = |&id: &ItemId, by: &dyn Fn(&Item, &Item) -> bool| {
            self.stored(id).is_none_or(|before| by(before, &self.items[&id]))
        };
        let (old_gate, gate) = (self.facts.head.gate, self.gate());
        let as_need = |a: &Item, b: &Item| {
            (a.meets_need(), old_gate.hold(a), a.list) != (b.meets_need(), gate.hold(b), b.list)
        };
        let inputs = |a: &Item, b: &Item| {
            (&a.needs, a.parent, a.holder(), &a.assignee)
                != (&b.needs, b.parent, b.holder(), &b.assignee)
                || (&a.schedule, a.in_parked_section) != (&b.schedule, b.in_parked_section)
        };
        let needs: Vec<_> = touched.iter().filter(|id| differs(id, &as_need)).copied().collect();
        let mut stale: BTreeMap<usize, BTreeSet<ItemId>> = BTreeMap::new();
        let rewired = touched.iter().filter(|id| differs(id, &inputs)).map(|id| &*self.items[id]);
        for item in self.dependents(&needs)?.into_iter().chain(rewired) {
            stale.entry(item.place.depth()).or_default().insert(item.id);
        }

        // Parents before subtasks, since those inherit from them.
        while let Some((depth, level)) = stale.pop_first() {
            let items = level.iter().filter_map(|&id| self.loaded(id));
            self.need_items(
                items.flat_map(|i| i.needs.iter().map(|need| need.id).chain(i.parent)),
            )?;
            let mut passed_on = Vec::new();
            for id in level {
                if self.derive(id)? {
                    passed_on.push(id);
                }
            }
            for subtask in self.subtasks(&passed_on)? {
                stale.entry(depth + 1).or_default().insert(subtask.id);
            }
        }
        self.spread_urgency()
    }

    /// Works out what the item waits on and until when, and whom it is for and reserved for. True if its subtasks
    /// may now inherit something else.
    fn derive(&mut self, id: ItemId) -> Step<bool> {
        let item = self.item(id)?;
        let parent = item.parent.map(|parent| self.item(parent)).transpose()?;
        let reserved_for =
            parent.and_then(|parent| parent.holder().or(parent.derived.reserved_for));
        // Whoever holds the parent has taken its subtasks on, whomever it was meant for.
        let giver = if item.inherits_assignee() {
            parent.filter(|parent| parent.claim.is_none())
        } else {
            Some(item)
        };
        let assignee = giver.and_then(|giver| giver.assignee.clone());
        let mut waits_on = parent.map(|parent| parent.derived.waits_on.clone()).unwrap_or_default();
        let mut held = parent.map(|parent| parent.derived.held_needs.clone()).unwrap_or_default();
        let mut needs: Vec<Key> = Vec::new();
        for need in &item.needs {
            let need = self.item(need.id)?;
            needs.push(need.key());
            let hold = self.gate().hold(need);
            if (!need.meets_need() || hold.is_some()) && !waits_on.contains(&need.key()) {
                waits_on.push(need.key());
                held.extend(hold.map(|why| HeldNeed { key: need.key(), why }));
            }
        }
        let parked = item.in_parked_section.then_some(Start::Someday);
        let starts = item.schedule.start.max(parked).max(parent.and_then(|it| it.derived.starts));
        let due_soon = [item.schedule.due_soon(), parent.and_then(|it| it.derived.due_soon)];
        let due_soon = due_soon.into_iter().flatten().min();
        let same = (&waits_on, &held, reserved_for)
            == (&item.derived.waits_on, &item.derived.held_needs, item.derived.reserved_for)
            && (starts, due_soon) == (item.derived.starts, item.derived.due_soon);
        let same_hands = self
            .stored(id)
            .is_none_or(|before| (before.holder(), &before.assignee) == (item.holder(), &assignee));
        if !same || needs != item.needs || assignee != item.assignee {
            let item = self.touch(id)?;
            item.needs = needs;
            item.assignee = assignee;
            item.derived.waits_on = waits_on;
            item.derived.held_needs = held;
            item.derived.reserved_for = reserved_for;
            (item.derived.starts, item.derived.due_soon) = (starts, due_soon);
        }
        // Work in hand or up for review was built on the need as it was, so its flag outlasts the
        // need's second tick.
        let item = self.item(id)?;
        let is_looked_at = item.claim.is_some() || item.review == Some(Review::Pending);
        if !item.reopened_needs.is_empty() && !is_looked_at {
            self.touch(id)?.drop_mended_flags();
        }
        Ok(!same || !same_hands)
    }

    /// Moves each item from the counts of where it was to those of where it is.
    fn recount(&mut self, touched: &[ItemId]) -> Step<()> {
        let standing = |item: &Item| (item.list, item.parent, item.state());
        let mut moves = Vec::new();
        for id in touched {
            let (before, after) = (self.stored(*id).map(standing), standing(&self.items[id]));
            if before != Some(after) {
                moves.extend(before.map(|before| (before, -1)));
                moves.push((after, 1));
            }
        }
        self.need_items(moves.iter().filter_map(|((_, parent, _), _)| *parent))?;

        let size_before = self.size();
        for ((letter, parent, state), by) in moves {
            let (open, done) = match state {
                State::Open => (by, 0),
                State::Done => (0, by),
                State::Deleted => (0, 0),
            };
            if let Some(list) = self.lists.iter_mut().find(|list| list.letter == letter) {
                list.open += open;
                list.done += done;
            }
            if let Some(parent) = parent {
                let derived = &mut self.touch(parent)?.derived;
                derived.open_subtasks += open;
                derived.done_subtasks += done;
                derived.had_subtasks = true;
            }
        }
        if self.size() > size_before {
            limits::ITEMS.check(self.size())?;
        }
        Ok(())
    }

    /// How many items the project has, not counting deleted ones.
    pub fn size(&self) -> usize {
        self.lists.iter().map(|list| (list.open + list.done).unsigned_abs() as usize).sum()
    }
}
