//! Opening done work again, and flagging what was built on it.

use std::collections::HashSet;

use super::{Draft, Step};
use crate::{Actor, Did, Item, ItemId, KeyAt, Kind, Outcome, Reopening, Seq, What, limits};

impl Item {
    /// Forgets the reopened needs that it no longer waits on.
    pub(super) fn drop_mended_flags(&mut self) {
        let waits_on = &self.derived.waits_on;
        self.reopened_needs.retain(|need| waits_on.iter().any(|unmet| unmet.id == need.id));
    }
}

impl Draft<'_> {
    pub fn reopen(&mut self, key: KeyAt, note: Option<&str>) -> Step<Outcome> {
        if let Some(id) = self.apply_reopen(key, note)? {
            self.flag_work_on(&[id])?;
            self.settle()?;
        }
        self.changed_with(note, key.key.id, Did::Reopen)
    }

    /// Opens the item, short of flagging and settling. Gives it, unless it was open already.
    pub fn apply_reopen(&mut self, key: KeyAt, note: Option<&str>) -> Step<Option<ItemId>> {
        let item = self.find_tickable(key)?;
        let id = item.id;
        if item.done.is_none() {
            return Ok(None);
        }
        self.check_version(key)?;
        let note = self.add_note(id, None, note)?;
        self.unfinish(id, self.turn.actor.clone(), note.clone())?;
        self.log_with_note(id, What::Reopened { note });
        Ok(Some(id))
    }

    /// Starts another round. `reason` is the summary of the note that was just added to say why.
    pub fn unfinish(&mut self, id: ItemId, by: Actor, reason: Option<String>) -> Step<()> {
        let at = self.turn.now;
        let item = self.revise(id)?;
        let mut undone_ticks = item.reopened.take().map(|it| it.undone_ticks).unwrap_or_default();
        undone_ticks.extend(item.done.take().filter(|done| done.note.is_some()).map(|it| it.at));
        // A briefing reaches no further back than this many notes.
        undone_ticks.drain(..undone_ticks.len().saturating_sub(limits::BRIEFED_NOTES));
        let notes_before = item.last_note - i32::from(reason.is_some());
        item.reopened = Some(Box::new(Reopening { by, at, reason, notes_before, undone_ticks }));
        item.review = None;
        item.interruptions.clear();
        item.reopened_needs.clear();
        Ok(())
    }

    /// Flags the done and claimed tasks that need any of these, or whose ancestors do.
    pub fn flag_work_on(&mut self, reopened: &[ItemId]) -> Step<()> {
        self.flag_work_since(reopened, Seq::MIN)
    }

    /// Like [`Self::flag_work_on`], but leaves out what was done up to the event `since`.
    pub fn flag_work_since(&mut self, reopened: &[ItemId], since: Seq) -> Step<()> {
        let ids = |items: Vec<&Item>| items.iter().map(|item| item.id).collect::<Vec<_>>();
        // Loads the work on all of them in the rounds that one would take.
        self.descendants(&ids(self.dependents(reopened)?))?;
        for &need in reopened {
            let declined = self.item(need)?.is_declined();
            let (need, mut work) = (self.item(need)?.key(), ids(self.dependents(&[need])?));
            work.extend(self.descendants(&work)?);
            let mut seen = HashSet::new();
            for id in work.into_iter().filter(|&id| seen.insert(id)) {
                let item = self.item(id)?;
                let is_built =
                    item.done.as_ref().is_some_and(|done| done.seq > since) || item.claim.is_some();
                if is_built && item.kind() == Kind::Task && item.deleted_with.is_none() {
                    // It is news to whoever built it. Others see the flag on its line.
                    let builder =
                        item.holder().or(item.done.as_ref().and_then(|it| it.by.session()));
                    let flags = &mut self.touch(id)?.reopened_needs;
                    flags.retain(|flagged| flagged.id != need.id);
                    flags.push(need);
                    self.log(Some(id), What::NeedReopened { need, declined }).audience =
                        builder.map(|session| vec![session]);
                }
            }
        }
        Ok(())
    }
}
