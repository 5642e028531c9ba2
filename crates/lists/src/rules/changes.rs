//! What a rule decided, as rows to write.

use std::collections::HashSet;

use evidence::Evidence;

use super::{Draft, Origin, Step};
use crate::{
    Agent, Done, Event, Gate, Gathered, Instructions, Item, ItemId, Letter, List, Note, Section,
    Seq, SessionId, UndoStep, View,
    terms::{self, Part, Terms},
};

#[derive(Debug, Default)]
pub struct Changes {
    pub events: Vec<Event>,
    /// Set when items were added.
    pub keys_used: Option<i32>,
    /// Set when an empty project takes over the keys of an exported one.
    pub key_seed: Option<i64>,
    /// Added or changed, whole, in the boxes that the draft had them in.
    pub items: Vec<Box<Item>>,
    /// Pairs of an item and what it needs.
    pub added_needs: Vec<(ItemId, ItemId)>,
    pub removed_needs: Vec<(ItemId, ItemId)>,
    pub added_notes: Vec<(ItemId, Note)>,
    pub removed_notes: Vec<(ItemId, i32)>,
    /// What edited notes said before. The notes themselves are among the removed and the added.
    pub replaced_notes: Vec<(ItemId, Note)>,
    /// Its item, its number and, unless it was removed before, its summary.
    pub erased_note: Option<(ItemId, i32, Option<String>)>,
    pub added_terms: Vec<ItemTerms>,
    pub removed_terms: Vec<ItemTerms>,
    /// All of them, if any changed.
    pub lists: Option<Vec<List>>,
    pub removed_lists: Vec<Letter>,
    pub sections: Vec<Section>,
    /// By list and [`name_key`](crate::text::name_key).
    pub removed_sections: Vec<(Letter, String)>,
    pub views: Vec<View>,
    /// By [`name_key`](crate::text::name_key).
    pub removed_views: Vec<String>,
    pub gate: Option<Gate>,
    /// `Some(None)` removes them.
    pub instructions: Option<Option<Instructions>>,
    pub origins: Vec<(Origin, ItemId)>,
    /// The items that no import is to know again.
    pub forgotten_origins: Vec<ItemId>,
    /// Set when claims came back whose leases nobody has looked at.
    pub restores_claims: bool,
    /// Of a person's change. An agent is told of them in the reply.
    pub side_effects: crate::SideEffects,
    /// Set for a person's change.
    pub undo: Option<Box<UndoStep>>,
    pub thread_entries: Vec<super::ThreadEntry>,
    /// Each message's number, sender and reader, for the sender to learn what became of it.
    pub awaited_receipts: Vec<(Seq, SessionId, Agent)>,
    pub work_counts: crate::WorkCounts,
    /// What stands beside each new tick, with the tick's number.
    pub ticks: Vec<(ItemId, Seq, Gathered)>,
    /// All the pull requests of each task that has a change to one.
    pub pulls: std::collections::HashMap<ItemId, Vec<crate::Link>>,
    /// What a large import has yet to write, in the same transaction.
    pub remainder: Option<Box<super::Remainder>>,
    /// What an import brought beside a task's tick.
    pub imported_evidence: Vec<(ItemId, Done, Evidence)>,
}

#[derive(Debug)]
pub struct ItemTerms {
    pub item: ItemId,
    pub serial: i32,
    pub part: Part,
    /// One term to a line, which keeps a large import small in memory.
    pub lines: String,
}

impl ItemTerms {
    /// None if there are no terms.
    pub fn new(item: &Item, part: Part, terms: Terms) -> Option<Self> {
        let lines = Vec::from_iter(terms).join("\n");
        (!lines.is_empty()).then_some(Self { item: item.id, serial: item.serial, part, lines })
    }
}

impl Changes {
    /// Every change is logged, so without an event there is none.
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }
}

impl Draft<'_> {
    pub fn into_changes(mut self) -> Step<Changes> {
        let mut ids: Vec<_> = self.touched().map(|item| (item.serial, item.id)).collect();
        ids.sort_unstable();
        self.log_readiness(ids.iter().map(|&(_, id)| id));
        self.add_particulars()?;
        for &(_, id) in &ids {
            self.compare_terms(id)?;
        }

        let Self { facts, mut items, mut new_notes, mut changes, .. } = self;
        for item in ids.into_iter().filter_map(|(_, id)| items.remove(&id)) {
            let before = facts.items.get(&item.id);
            let needs = |item: &Item| item.needs.iter().map(|need| (item.id, need.id)).collect();
            let (old, new): (HashSet<_>, _) = (before.map(needs).unwrap_or_default(), needs(&item));
            changes.added_needs.extend(new.difference(&old));
            changes.removed_needs.extend(old.difference(&new));
            let notes = new_notes.remove(&item.id).unwrap_or_default();
            changes.added_notes.extend(notes.into_iter().map(|note| (item.id, note)));
            if before != Some(&*item) {
                changes.work_counts.replace(before, &item);
                changes.items.push(item);
            }
        }
        for (name, section) in self.sections {
            match section {
                Some(section) => changes.sections.push(section),
                None => changes.removed_sections.push(name),
            }
        }
        changes.lists = Some(self.lists).filter(|lists| *lists != facts.head.lists);
        changes.keys_used = Some(self.keys_used).filter(|&used| used != facts.head.keys_used);
        Ok(changes)
    }

    /// Each part has its own terms, so only the text that changed is read.
    fn compare_terms(&mut self, id: ItemId) -> Step<()> {
        let (item, before) = (self.item(id)?, self.stored(id));
        let mut parts = Vec::new();
        let mut compare = |part, of: fn(&Item) -> Terms| {
            parts.push((part, before.map(of).unwrap_or_default(), of(item)));
        };
        if before.is_none_or(|before| before.title != item.title) {
            compare(Part::TITLE, terms::of_title);
        }
        if before.is_none_or(|before| {
            (&before.fields, &before.question, before.own_assignee())
                != (&item.fields, &item.question, item.own_assignee())
        }) {
            compare(Part::DETAILS, terms::of_details);
        }
        let removed = self.changes.removed_notes.iter().filter(|(on, _)| *on == id);
        for note in removed.filter_map(|&(_, number)| self.stored_note(id, number)) {
            parts.push((Part::note(note.number), terms::of_note(note), Terms::new()));
        }
        for note in self.new_notes.get(&id).into_iter().flatten() {
            parts.push((Part::note(note.number), Terms::new(), terms::of_note(note)));
        }

        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for (part, old, new) in parts {
            added.extend(ItemTerms::new(item, part, &new - &old));
            removed.extend(ItemTerms::new(item, part, &old - &new));
        }
        self.changes.added_terms.append(&mut added);
        self.changes.removed_terms.append(&mut removed);
        Ok(())
    }
}
