//! A project as a rule is changing it: the facts, with the rule's changes laid over them.

use std::collections::{HashMap, HashSet};

use super::{Changes, Facts, Halt, Step, Turn, Want, facts::Links, refuse};
use crate::{
    Changed, Did, Event, Gate, Item, ItemId, Key, KeyAt, Letter, List, Note, NoteRef, Outcome,
    Place, Rank, Refusal, Section, Seq, SessionId, Subject, What,
};

pub(super) struct Draft<'a> {
    pub facts: &'a Facts,
    pub turn: &'a Turn,
    pub lists: Vec<List>,
    pub keys_used: i32,
    /// The items that were added or touched. Boxed, so that a large import never holds them twice.
    pub items: HashMap<ItemId, Box<Item>>,
    pub links: Links,
    /// Places made here, which therefore contain nothing that is stored.
    pub new_places: HashSet<(Letter, Place)>,
    /// Sections made, changed or (as none) removed.
    pub sections: HashMap<(Letter, String), Option<Section>>,
    /// Spares an import of many sections a search for the last one at each.
    pub last_new_section: HashMap<Letter, Rank>,
    pub new_notes: HashMap<ItemId, Vec<Note>>,
    /// Done parents that this change has opened, each before its own parent.
    pub reopened_parents: Vec<ItemId>,
    /// The repeating items that this change has ticked, each with its copy if it has another turn.
    pub repeated: Vec<(ItemId, Option<ItemId>)>,
    /// Dates come from a file, whose "monday" is not the next one.
    pub takes_only_iso_days: bool,
    /// Whatever needs no comparing with the facts goes here at once.
    pub changes: Changes,
}

impl<'a> Draft<'a> {
    pub fn new(facts: &'a Facts, turn: &'a Turn) -> Self {
        Self {
            facts,
            turn,
            lists: facts.head.lists.clone(),
            keys_used: facts.head.keys_used,
            items: HashMap::new(),
            links: Links::default(),
            new_places: HashSet::new(),
            sections: HashMap::new(),
            last_new_section: HashMap::new(),
            new_notes: HashMap::new(),
            reopened_parents: Vec::new(),
            repeated: Vec::new(),
            takes_only_iso_days: false,
            changes: Changes::default(),
        }
    }

    /// Halts unless all of these are loaded. Ask for many at once: each halt costs a round trip.
    pub fn need(&self, wants: impl IntoIterator<Item = Want>) -> Step<()> {
        let is_missing = |want: &Want| match want {
            Want::Item(id) if self.loaded(*id).is_some() => false,
            _ => !self.facts.known.contains(want),
        };
        let missing: HashSet<_> = wants.into_iter().filter(is_missing).collect();
        if missing.is_empty() { Ok(()) } else { Err(Halt::Missing(missing.into_iter().collect())) }
    }

    pub fn need_items(&self, ids: impl IntoIterator<Item = ItemId>) -> Step<()> {
        self.need(ids.into_iter().map(Want::Item))
    }

    pub fn loaded(&self, id: ItemId) -> Option<&Item> {
        self.items.get(&id).map(Box::as_ref).or_else(|| self.stored(id))
    }

    /// The item as it was before this change; none if the change adds it.
    pub fn stored(&self, id: ItemId) -> Option<&'a Item> {
        self.facts.items.get(&id)
    }

    /// The items that were added or touched, in no order.
    pub fn touched(&self) -> impl Iterator<Item = &Item> {
        self.items.values().map(Box::as_ref)
    }

    /// Every loaded item as it now is, in no order.
    pub fn all_loaded(&self) -> impl Iterator<Item = &Item> {
        let untouched = self.facts.items.values().filter(|item| !self.items.contains_key(&item.id));
        self.touched().chain(untouched)
    }

    /// The item that a caller's key names.
    pub fn find(&self, key: Key) -> Step<&Item> {
        self.need_items([key.id])?;
        self.loaded(key.id).ok_or(Halt::Refused(Refusal::UnknownKey { key, found_in: None }))
    }

    /// Like [`Self::find`], but refuses a deleted item.
    pub fn find_live(&self, key: Key) -> Step<&Item> {
        let item = self.find(key)?;
        item.refuse_if_moved()?;
        match item.deleted_with {
            Some(_) => refuse(Refusal::IsDeleted { item: item.mention() }),
            None => Ok(item),
        }
    }

    /// An item that another one refers to.
    pub fn item(&self, id: ItemId) -> Step<&Item> {
        self.find(Key { list: Letter::BACKLOG, id })
    }

    /// The item, to change in ways that leave its version alone.
    pub fn touch(&mut self, id: ItemId) -> Step<&mut Item> {
        if !self.items.contains_key(&id) {
            self.items.insert(id, Box::new(self.item(id)?.clone()));
        }
        Ok(self.items.get_mut(&id).expect("inserted above"))
    }

    /// The item, to change in content or state. Its version rises once in a call.
    pub fn revise(&mut self, id: ItemId) -> Step<&mut Item> {
        let (turn, before) = (self.turn, self.stored(id).map(|item| item.revision));
        let item = self.touch(id)?;
        if before == Some(item.revision) {
            item.revision.raise(turn.author);
            item.changed_at = turn.now;
        }
        Ok(item)
    }

    pub fn check_version(&self, read: KeyAt) -> Step<()> {
        let item = self.find(read.key)?;
        match read.version {
            Some(version) if !item.revision.admits(version, self.turn.author) => {
                refuse(Refusal::Stale { item: item.mention() })
            }
            _ => Ok(()),
        }
    }

    pub fn session(&self) -> Option<SessionId> {
        self.turn.actor.session()
    }

    /// The item's parent, that one's parent, and so on.
    pub fn ancestors(&self, id: ItemId) -> Step<Vec<&Item>> {
        let mut ancestors = Vec::new();
        let mut next = self.item(id)?.parent;
        while let Some(id) = next {
            let parent = self.item(id)?;
            ancestors.push(parent);
            next = parent.parent;
        }
        Ok(ancestors)
    }

    /// The direct subtasks of all these items, in order.
    pub fn subtasks(&self, parents: &[ItemId]) -> Step<Vec<&Item>> {
        let stored = parents.iter().filter_map(|&id| self.stored(id));
        self.need(stored.filter(|item| item.derived.had_subtasks).map(|i| Want::Subtasks(i.id)))?;
        Ok(parents.iter().flat_map(|&parent| self.loaded_subtasks(parent)).collect())
    }

    pub fn loaded_subtasks(&self, parent: ItemId) -> Vec<&Item> {
        let mut subtasks = self.linked(parent, |links| &links.subtasks);
        subtasks.retain(|item| item.parent == Some(parent));
        subtasks
    }

    /// The subtasks of these items at every depth, level by level.
    pub fn descendants(&self, roots: &[ItemId]) -> Step<Vec<ItemId>> {
        let (mut all, mut level) = (Vec::new(), roots.to_vec());
        while !level.is_empty() {
            level = self.subtasks(&level)?.iter().map(|item| item.id).collect();
            all.extend(&level);
        }
        Ok(all)
    }

    /// The items that need any of these.
    pub fn dependents(&self, needs: &[ItemId]) -> Step<Vec<&Item>> {
        let stored = needs.iter().filter_map(|&id| self.stored(id));
        self.need(stored.filter(|item| item.derived.was_needed).map(|i| Want::Dependents(i.id)))?;
        let of = |&id: &ItemId| {
            let linked = self.linked(id, |links| &links.dependents).into_iter();
            linked.filter(move |item| item.needs.iter().any(|need| need.id == id))
        };
        Ok(needs.iter().flat_map(of).collect())
    }

    fn linked(&self, id: ItemId, by: fn(&Links) -> &HashMap<ItemId, Vec<ItemId>>) -> Vec<&Item> {
        let ids =
            [&self.facts.links, &self.links].into_iter().filter_map(|links| by(links).get(&id));
        let mut items: Vec<_> = ids.flatten().filter_map(|&id| self.loaded(id)).collect();
        items.sort_by_key(|&item| (item.list.order(), &item.place));
        items.dedup_by_key(|item| item.id);
        items
    }

    /// The number that the next event will have.
    pub fn next_seq(&self) -> Seq {
        let kept_free = self.changes.remainder.as_ref().map_or(0, |rest| rest.events);
        self.facts.head.last_event + (self.changes.events.len() + kept_free) as Seq + 1
    }

    /// Logs an event for all to hear. Set `audience` on the result to narrow that.
    pub fn log(&mut self, item: Option<ItemId>, what: What) -> &mut Event {
        let item = item.and_then(|id| self.loaded(id)).map(|item| Subject {
            key: item.key(),
            title: item.title.clone(),
            holder: self.stored(item.id).and_then(Item::holder),
            about: None,
        });
        let (seq, actor) = (self.next_seq(), self.turn.actor.clone());
        let event = Event { seq, at: self.turn.now, actor, item, audience: None, what, note: None };
        self.changes.events.push_mut(event)
    }

    /// Logs an event with the note that this change has added to the item, if it has added one.
    pub fn log_with_note(&mut self, id: ItemId, what: What) {
        let note = self.new_notes.get(&id).and_then(|notes| notes.last());
        let note = note.map(|it| NoteRef { number: it.number, length: it.body.chars().count() });
        self.log(Some(id), what).note = note;
    }

    pub fn gate(&self) -> Gate {
        self.changes.gate.unwrap_or(self.facts.head.gate)
    }

    /// The tasks that were held up and are ready now, but for those that the caller named.
    pub fn made_ready(&self, is_named: impl Fn(ItemId) -> bool) -> Vec<crate::Mention> {
        let was_held_up = |item: &&Item| {
            self.stored(item.id).is_some_and(|before| before.is_open() && !before.is_ready())
        };
        let ready = self.touched().filter(|item| !is_named(item.id) && item.is_ready());
        let mut ready: Vec<_> = ready.filter(was_held_up).collect();
        ready.sort_by_key(|&item| (item.list.order(), &item.place));
        ready.into_iter().map(Item::mention).collect()
    }

    /// The outcome of a write to one item, once the draft is settled.
    pub fn changed(&self, id: ItemId, did: Did) -> Step<Outcome> {
        let item = self.item(id)?;
        let parents = self.reopened_parents.iter().filter_map(|&id| self.loaded(id));
        Ok(Outcome::Changed(Box::new(Changed {
            item: item.clone(),
            hold: self.gate().hold(item).filter(|_| item.derived.was_needed),
            did,
            already: self.changes.events.is_empty(),
            note_left_out: false,
            stays_with_asker: self.stays_with_asker(item),
            reopened_parents: parents.map(Item::mention).collect(),
            ready: self.made_ready(|other| other == id),
        })))
    }
}
