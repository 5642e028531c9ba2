//! A part of one state of a project.
//!
//! Every item that changes on the way to the next state is taken in. So a set of items that was
//! held whole, such as a parent's subtasks, stays whole, and only has to be picked out again.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use chrono::NaiveDate;
use lists::{
    Event, Item, ItemId, Letter, List, Place, Prio, Section, Seq, Time, What,
    rules::{Head, Taker},
};
use serde::Deserialize;

use super::check::Seat;
use crate::{
    Entry, Fault, Intent, Record,
    project::{parsed, row::ItemRow},
};

/// Past either of these, a snapshot starts over.
const MOST_ITEMS: usize = 1_000;
const MOST_SETS: usize = 500;
/// As many as `project_since` gives.
const MOST_EVENTS: usize = 128;

#[derive(Clone)]
pub(super) struct Snapshot {
    pub stamp: i64,
    /// No earlier than anything in it.
    pub at: Time,
    pub head: Head,
    pub flags: Flags,
    items: HashMap<ItemId, Arc<Item>>,
    /// The end of the log, without a gap.
    events: VecDeque<Arc<Event>>,
    whole: Arc<Whole>,
    item_bytes: usize,
    event_bytes: usize,
}

/// The sets of items that a snapshot has all of.
#[derive(Clone, Default)]
pub(super) struct Whole {
    /// A list's open items, up to and with this place.
    pub open: HashMap<Letter, Place>,
    /// The items before a place, back to and with another.
    pub before: HashMap<(Letter, Place), Place>,
    /// The tasks on offer to a taker, up to and with this one in their order, or else all.
    pub offered: HashMap<Taker, Option<(Prio, NaiveDate, Place)>>,
    pub subtasks: HashSet<ItemId>,
    pub dependents: HashSet<ItemId>,
    /// Some sections, by [`lists::text::name_key`]. A change to any ends the snapshot.
    pub sections: HashMap<(Letter, String), Section>,
    /// A change to them ends the snapshot too.
    pub instructions: Option<lists::Instructions>,
}

/// What spares a call a query that would find nothing. Each may be true in vain.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Flags {
    has_unheard_decisions: bool,
    has_doubts: bool,
    pub has_reports: bool,
}

/// What `project_since` gives, beside the flags if a transaction may have changed them.
#[derive(Deserialize)]
pub(super) struct Update {
    stamp: i64,
    last_event: Seq,
    key_seed: i64,
    keys_used: i32,
    lists: Vec<List>,
    gate: String,
    has_instructions: bool,
    has_forge: bool,
    /// `items` has all that changed since the known state.
    follows: bool,
    pub seat: Option<Seat>,
    items: Vec<ItemRow>,
    events: Vec<Event>,
}

impl Snapshot {
    /// About what one with [`MOST_ITEMS`] takes.
    pub const LARGE_BYTES: usize = 1 << 20;

    pub fn updated(
        known: Option<&Self>,
        update: Update,
        flags: Option<Flags>,
        at: Time,
    ) -> Result<Self, Fault> {
        let Update {
            stamp,
            last_event,
            key_seed,
            keys_used,
            lists,
            has_instructions,
            has_forge,
            ..
        } = update;
        let known = known.filter(|_| update.follows);
        let mut snapshot = Self {
            stamp,
            at,
            head: Head {
                last_event,
                key_seed,
                keys_used,
                lists,
                gate: parsed(&update.gate)?,
                has_instructions,
                has_forge,
            },
            flags: flags
                .or(known.map(|it| it.flags))
                .ok_or_else(|| Fault::corrupt("a project's flags"))?,
            items: known.map(|it| it.items.clone()).unwrap_or_default(),
            events: known.map(|it| it.events.clone()).unwrap_or_default(),
            whole: known.map(|it| it.whole.clone()).unwrap_or_default(),
            item_bytes: known.map_or(0, |it| it.item_bytes),
            event_bytes: known.map_or(0, |it| it.event_bytes),
        };
        snapshot.learn(|it| update.items.into_iter().for_each(|row| it.put(row.0)));
        update.events.into_iter().for_each(|event| snapshot.log(event));
        Ok(snapshot)
    }

    /// Moves on to the state after a write of this node's.
    pub fn apply(&mut self, Record { turn, changes, .. }: &Record) {
        self.at = self.at.max(turn.now);
        let head = &mut self.head;
        head.last_event = changes.events.last().map_or(head.last_event, |event| event.seq);
        head.keys_used = changes.keys_used.unwrap_or(head.keys_used);
        if let Some(lists) = &changes.lists {
            head.lists.clone_from(lists);
        }
        self.learn(|it| changes.items.iter().for_each(|item| it.put(Item::clone(item))));
        changes.events.iter().for_each(|event| self.log(event.clone()));
    }

    pub fn entry(&self, seat: &Seat, intent: Intent, now: Time) -> Entry {
        Entry {
            now,
            head: self.head.clone(),
            lapse_due: false,
            may_write: true,
            cursor: seat.cursor,
            listed: seat.listed,
            instructed: seat.instructed,
            inbox: seat.inbox.clone().unwrap_or_default(),
            has_unheard_decisions: intent == Intent::Picture && self.flags.has_unheard_decisions,
            has_doubts: intent == Intent::Picture && self.flags.has_doubts,
            stored: None,
        }
    }

    pub fn item(&self, id: ItemId) -> Option<&Item> {
        self.items.get(&id).map(Arc::as_ref)
    }

    /// In no order.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.values().map(Arc::as_ref)
    }

    pub fn events_after(&self, seq: Seq) -> Option<impl Iterator<Item = &Event>> {
        let count = usize::try_from(self.head.last_event - seq).ok()?;
        Some(self.events.range(self.events.len().checked_sub(count)?..).map(Arc::as_ref))
    }

    pub fn whole(&self) -> &Whole {
        &self.whole
    }

    pub fn whole_mut(&mut self) -> &mut Whole {
        Arc::make_mut(&mut self.whole)
    }

    /// Adds to it, within its bounds.
    pub fn learn(&mut self, add: impl FnOnce(&mut Self)) {
        add(self);
        if self.items.len() > MOST_ITEMS || self.whole.count() > MOST_SETS {
            (self.items, self.whole, self.item_bytes) = Default::default();
        }
    }

    pub fn put(&mut self, item: Item) {
        self.flags.has_doubts |= item.is_done_over_open_subtasks();
        self.item_bytes += item_size(&item);
        if let Some(old) = self.items.insert(item.id, Arc::new(item)) {
            self.item_bytes -= item_size(&old);
        }
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.item_bytes + self.event_bytes + self.whole.count() * 100
    }

    fn log(&mut self, event: Event) {
        if self.events.back().is_some_and(|last| last.seq + 1 != event.seq) {
            (self.events, self.event_bytes) = Default::default();
        } else if self.events.len() == MOST_EVENTS {
            self.event_bytes -= self.events.pop_front().map_or(0, |oldest| event_size(&oldest));
        }
        self.event_bytes += event_size(&event);
        self.events.push_back(Arc::new(event));
    }
}

impl Whole {
    fn count(&self) -> usize {
        let Self { open, before, offered, subtasks, dependents, sections, instructions: _ } = self;
        open.len()
            + before.len()
            + offered.len()
            + subtasks.len()
            + dependents.len()
            + sections.len()
    }
}

/// The names, keys and places that any row has.
const SMALL_TEXTS: usize = 200;

fn item_size(item: &Item) -> usize {
    let fields = item.fields.iter().flat_map(|(name, value)| [name, value]);
    let options = item.question.iter().flat_map(|question| &question.options);
    let texts = [&item.title].into_iter().chain(&item.summary).chain(fields).chain(options);
    let parts = 1 + item.interruptions.len() + item.fields.len().min(3);
    size_of::<Item>() + parts * SMALL_TEXTS + texts.map(String::len).sum::<usize>()
}

fn event_size(event: &Event) -> usize {
    let text = match &event.what {
        What::Message { text, .. } | What::InstructionsChanged { text } => text.len(),
        What::Edited { values, was, .. } => values.iter().chain(was).map(String::len).sum(),
        _ => 0,
    };
    let options =
        event.particulars().iter().flat_map(|it| &it.options).map(String::len).sum::<usize>();
    size_of::<Event>() + 3 * SMALL_TEXTS + text + options
}
