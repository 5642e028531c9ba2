//! Urgency: what an urgent or high item can't end without is as urgent as that item.
//!
//! An item counts its urgent and high waiters, so a change costs only the items that it reaches.

use std::collections::{BTreeSet, HashMap};

use super::{Draft, Edge, Step, Want};
use crate::{Item, ItemId, Prio};

/// Each wave can cost a round trip. From this one on, all that is still ahead is loaded at once.
const LONG_CHAIN: usize = 4;

/// What an item passes on to others. One that is not open passes on nothing.
#[derive(Default, PartialEq)]
struct Pressure {
    /// For its subtasks.
    urgency: Prio,
    /// The needs that count it among their waiters.
    needs: BTreeSet<ItemId>,
}

impl Pressure {
    fn of(item: &Item) -> Self {
        let urgency = if item.is_open() { item.derived.urgency } else { Prio::Normal };
        let needs = item.derived.waits_on.iter().filter(|_| urgency < Prio::Normal);
        Self { urgency, needs: needs.map(|need| need.id).collect() }
    }
}

impl Draft<'_> {
    /// Goes from the changed items to all that they reach. Their `waits_on` must be up to date.
    pub fn spread_urgency(&mut self) -> Step<()> {
        let mut passed_on: HashMap<ItemId, Pressure> = HashMap::new();
        let differs = |item: &&Item| {
            self.stored(item.id).is_none_or(|before| {
                (
                    before.is_open(),
                    before.parent,
                    before.fields.get("prio"),
                    &before.derived.waits_on,
                ) != (item.is_open(), item.parent, item.fields.get("prio"), &item.derived.waits_on)
            })
        };
        let mut wave: BTreeSet<_> = self.touched().filter(differs).map(|it| it.id).collect();
        for number in 0.. {
            match number {
                _ if wave.is_empty() => break,
                LONG_CHAIN => self.load_ahead(&wave)?,
                _ => {}
            }
            let items = wave.iter().filter_map(|&id| self.loaded(id));
            self.need_items(items.filter(|item| item.is_open()).filter_map(|item| item.parent))?;

            let (mut recounts, mut parents) = (Vec::new(), Vec::new());
            for id in wave {
                self.weigh(id)?;
                let item = self.item(id)?;
                let stored = || self.stored(id).map(Pressure::of).unwrap_or_default();
                let (before, now) =
                    (passed_on.remove(&id).unwrap_or_else(stored), Pressure::of(item));
                if before != now {
                    recounts.extend(before.needs.iter().map(|&need| (need, before.urgency, -1)));
                    recounts.extend(now.needs.iter().map(|&need| (need, now.urgency, 1)));
                }
                if before.urgency != now.urgency && item.derived.open_subtasks > 0 {
                    parents.push(id);
                }
                passed_on.insert(id, now);
            }

            self.need_items(recounts.iter().map(|&(need, ..)| need))?;
            let subtasks = self.subtasks(&parents)?.into_iter().filter(|item| item.is_open());
            wave = subtasks.map(|item| item.id).collect();
            for (need, urgency, by) in recounts {
                let derived = &mut self.touch(need)?.derived;
                match urgency {
                    Prio::Urgent => derived.urgent_waiters += by,
                    _ => derived.high_waiters += by,
                }
                wave.insert(need);
            }
        }
        Ok(())
    }

    fn weigh(&mut self, id: ItemId) -> Step<()> {
        let item = self.item(id)?;
        let mut urgency = item.prio();
        if item.is_open() {
            let parent = item.parent.map(|parent| self.item(parent)).transpose()?;
            match parent.filter(|parent| parent.is_open()).map(|parent| parent.derived.urgency) {
                Some(Prio::Low) if !item.fields.contains_key("prio") => urgency = Prio::Low,
                Some(raised @ (Prio::Urgent | Prio::High)) => urgency = urgency.min(raised),
                _ => {}
            }
            urgency = item.derived.waiters_urgency().map_or(urgency, |lent| lent.min(urgency));
        }
        if urgency != item.derived.urgency {
            self.touch(id)?.derived.urgency = urgency;
        }
        Ok(())
    }

    fn load_ahead(&self, wave: &BTreeSet<ItemId>) -> Step<()> {
        let stored = wave.iter().filter(|&&id| self.stored(id).is_some());
        self.need(stored.map(|&id| Want::Upstream(id, Edge::End)))?;
        let parents = self.facts.items.values().filter(|item| item.derived.open_subtasks > 0);
        self.need(parents.map(|item| Want::Subtasks(item.id)))
    }
}
