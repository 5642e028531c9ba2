//! One change to several items: each item's own rule, and then one settling for all.

use std::{cmp::Reverse, collections::HashSet};

use super::{Draft, Halt, Step, Want, invalid};
use crate::{
    Bulk, BulkChanged, Did, Edit, Item, ItemId, Key, KeyAt, NewItem, Outcome, Review, What, limits,
    text,
};

impl Draft<'_> {
    pub fn bulk(&mut self, bulk: &Bulk) -> Step<Outcome> {
        if bulk.count() == 0 {
            return invalid("No item is named. Give at least one.");
        }
        limits::BULK.check(bulk.count())?;
        limits::BULK_TEXT.check(bulk.text_size())?;
        let mut keys = self.check_all(bulk)?;
        let mut edits = Vec::new();
        let verb = match bulk {
            Bulk::Add(items) => {
                keys = self.add_all(items)?;
                "added"
            }
            Bulk::Edit { edit, .. } => {
                edits = self.edit_all(&keys, edit)?;
                match edit.delete {
                    Some(true) => "deleted",
                    _ if edits.iter().any(|(_, did)| matches!(did, Did::Restore { .. })) => {
                        "restored"
                    }
                    _ => "changed",
                }
            }
            Bulk::Tick { note, force, .. } => {
                // A parent takes no force when its open subtasks are named too.
                let keys = self.sorted(&keys, |item| Reverse(item.place.depth()));
                self.each(&keys, |it, &key| it.apply_tick(key.into(), note.as_deref(), *force))?;
                self.each(&keys, |it, key| it.repeat_if_ticked(key.id))?;
                "ticked"
            }
            Bulk::Reopen { note, .. } => {
                let opened =
                    self.each(&keys, |it, &key| it.apply_reopen(key.into(), note.as_deref()))?;
                self.flag_work_on(&Vec::from_iter(opened.into_iter().flatten()))?;
                "reopened"
            }
            Bulk::Accept { .. } => {
                self.each(&keys, |it, &key| it.apply_review(key.into(), true))?;
                "accepted"
            }
        };
        // Settling touches items that were already so, for what follows from the others.
        let changed = keys.iter().map(|key| self.stored(key.id) != self.loaded(key.id)).collect();
        self.settle()?;
        self.bulk_outcome(bulk, verb, (&keys, changed), edits)
    }

    /// Gives each item's key once. Versions are checked before anything is done, since the change
    /// to one item may raise another's.
    fn check_all(&self, bulk: &Bulk) -> Step<Vec<Key>> {
        self.need_items(bulk.keys().iter().map(|at| at.key.id))?;
        let (mut keys, mut seen) = (Vec::new(), HashSet::new());
        for &at in bulk.keys() {
            let item = self.find(at.key)?;
            if !is_already_so(bulk, item) {
                self.check_version(at)?;
            }
            keys.extend(seen.insert(item.id).then(|| item.key()));
        }
        Ok(keys)
    }

    /// Runs `rule` on each, and asks at once for all the facts that any of them lacks. Halting at
    /// the first would cost a round trip, and a run over all before it, for every item.
    fn each<T, U>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        mut rule: impl FnMut(&mut Self, T) -> Step<U>,
    ) -> Step<Vec<U>> {
        let (mut results, mut missing) = (Vec::new(), HashSet::new());
        for one in all {
            match rule(self, one) {
                Ok(result) => results.push(result),
                Err(Halt::Missing(wants)) => {
                    // Next up is asked for only to word a refusal.
                    let is_refusing = wants.iter().any(|want| matches!(want, Want::NextUp(..)));
                    missing.extend(wants);
                    if is_refusing {
                        break;
                    }
                }
                Err(refused) if missing.is_empty() => return Err(refused),
                // It may be refused only because an earlier item was left half done.
                Err(Halt::Refused(_)) => break,
            }
        }
        if missing.is_empty() { Ok(results) } else { Err(Halt::Missing(Vec::from_iter(missing))) }
    }

    fn sorted<O: Ord>(&self, keys: &[Key], by: impl Fn(&Item) -> O) -> Vec<Key> {
        let mut keys = keys.to_vec();
        keys.sort_by_cached_key(|key| self.loaded(key.id).map(&by));
        keys
    }

    fn add_all(&mut self, items: &[NewItem]) -> Step<Vec<Key>> {
        let mut added = Vec::new();
        self.each(items, |it, new| {
            let home = it.home_of_new(new)?;
            it.add_with_subtasks(new, &home, &mut added)
        })?;
        limits::BULK.check(added.len())?;
        self.refuse_loops(&added)?;
        added.into_iter().map(|id| self.item(id).map(Item::key)).collect()
    }

    fn edit_all(&mut self, keys: &[Key], edit: &Edit) -> Step<Vec<(Key, Did)>> {
        let for_one = [
            ("title", edit.title.is_some()),
            ("options", edit.options.is_some()),
            ("recommended", edit.recommended.is_some()),
            ("remove_note", edit.remove_note.is_some()),
            ("before or after", edit.beside.is_some()),
        ];
        if let Some((part, _)) = for_one.iter().find(|(_, is_given)| *is_given && keys.len() > 1) {
            return invalid(format!(
                "{part} is for one item at a time. Leave it out, or give a single key."
            ));
        }
        // A move must not halt half-way, since the next item may be in the same family.
        self.need((edit.kind.is_some() || edit.parent.is_some()).then_some(Want::Members))?;
        // Parents go first, so that a subtask that is named too has gone along already.
        let keys = self.sorted(keys, |item| item.place.depth());
        let is_live =
            |it: &Self, key: &Key| it.loaded(key.id).is_some_and(|i| i.deleted_with.is_none());
        let deletes = edit.delete == Some(true);
        let mut own = Edit { delete: edit.delete.filter(|_| !deletes), ..edit.clone() };
        let edited = keys.iter().filter(|key| !deletes || is_live(self, key));
        let edits = self.each(Vec::from_iter(edited), |it, &key| {
            own.key = KeyAt::from(key);
            it.apply_edit(&own).map(|did| (key, did))
        })?;
        if deletes {
            self.each(&keys, |it, key| match is_live(it, key) {
                true => it.delete(key.id, edit.force),
                false => Ok(0),
            })?;
        }
        Ok(edits)
    }

    fn bulk_outcome(
        &self,
        bulk: &Bulk,
        verb: &'static str,
        (keys, changed): (&[Key], Vec<bool>),
        edits: Vec<(Key, Did)>,
    ) -> Step<Outcome> {
        let named: HashSet<ItemId> = keys.iter().map(|key| key.id).collect();
        let items: Vec<_> = keys.iter().filter_map(|key| self.loaded(key.id)).collect();
        let went_along = self.changes.events.iter().filter(|event| {
            matches!(event.what, What::Deleted | What::Restored | What::Ticked { .. })
                && event.item.as_ref().is_some_and(|item| !named.contains(&item.key.id))
        });
        let note = match bulk {
            Bulk::Tick { note, .. } | Bulk::Reopen { note, .. } => note,
            Bulk::Edit { edit, .. } => &edit.add_note,
            Bulk::Add(_) | Bulk::Accept { .. } => &None,
        };
        let has_note = text::note(None, note.as_deref())?.is_some();
        let ticks = matches!(bulk, Bulk::Tick { .. });
        let is_held = |item: &&&Item| item.derived.was_needed && self.gate().hold(item).is_some();
        let mut evidence: Vec<(_, Vec<Key>)> = Vec::new();
        for key in keys {
            let Some(seen) = self.facts.gathered.get(&key.id) else { continue };
            match evidence.iter_mut().find(|(same, _)| *same == seen.evidence) {
                Some((_, keys)) => keys.push(*key),
                None => evidence.push((seen.evidence.clone(), vec![*key])),
            }
        }
        let parents = self.reopened_parents.iter().filter_map(|&id| self.loaded(id));
        let offers = ticks && self.session().is_some();
        let ticked = keys.iter().filter(|_| offers);
        self.need(ticked.clone().flat_map(|key| self.want_criteria(key.id)))?;
        let judged = ticked.map(|&key| self.judge_tick(key.id).map(|(all, red)| (key, all, red)));
        Ok(Outcome::BulkChanged(Box::new(BulkChanged {
            verb,
            subtasks: went_along.count(),
            edits,
            note_left_out: has_note && named.iter().any(|id| !self.new_notes.contains_key(id)),
            stays_with_asker: items.iter().any(|item| self.stays_with_asker(item)),
            reopened_parents: parents.map(Item::mention).collect(),
            ready: self.made_ready(|id| named.contains(&id)),
            held: items.iter().filter(|_| ticks).filter(is_held).map(|it| it.mention()).collect(),
            evidence,
            judged: judged.collect::<Step<_>>()?,
            next_turns: keys
                .iter()
                .filter_map(|key| self.next_turn(key.id))
                .map(Item::mention)
                .collect(),
            next_up: if offers { self.mention_next_up()? } else { None },
            items: items.into_iter().cloned().zip(changed).collect(),
        })))
    }
}

/// As for one item, asking for what is so already takes no current version.
fn is_already_so(bulk: &Bulk, item: &Item) -> bool {
    match bulk {
        Bulk::Edit { edit, .. } => edit.delete == Some(true) && item.deleted_with.is_some(),
        Bulk::Tick { .. } => item.counted_done().is_some() && item.derived.open_subtasks == 0,
        Bulk::Reopen { .. } => item.done.is_none(),
        Bulk::Accept { .. } => item.review == Some(Review::Accepted),
        Bulk::Add(_) => false,
    }
}
