//! The rest of a large export. The import itself makes the items, and keeps a range of the log
//! free; the history and the notes then follow from the spool, a batch at a time.

use std::{collections::HashMap, io};

use super::backup::recalled;
use crate::{
    Attachments, Event, ItemId, Key, Kind, Seq, SharedSpool, Spooled,
    rules::{Changes, Draft, Facts, Halt, Turn},
};

#[derive(Debug)]
pub struct Remainder {
    pub(super) spool: SharedSpool,
    /// The keys of the added items, by their exported ids.
    pub(super) keys: HashMap<ItemId, Key>,
    /// Whether the events that are of no item come too.
    pub(super) is_first: bool,
    pub(super) source: String,
    pub(super) first_seq: Seq,
    /// How many numbers are kept free from there.
    pub events: usize,
}

impl Remainder {
    /// The events that fill the free range.
    pub fn history(&self) -> io::Result<Spooled<Event>> {
        let (keys, is_first, mut seq) = (self.keys.clone(), self.is_first, self.first_seq - 1);
        let mut recall = move |event: Event| {
            let is_kept =
                event.item.as_ref().map_or(is_first, |item| keys.contains_key(&item.key.id));
            seq += Seq::from(is_kept);
            is_kept.then(|| recalled(event, seq, &keys))
        };
        Ok(Box::new(
            self.spool.0.history()?.filter_map(move |read| read.map(&mut recall).transpose()),
        ))
    }

    pub fn attachments(&self) -> io::Result<Spooled<Attachments>> {
        self.spool.0.attachments()
    }
}

/// Gives the items that the import added their notes and their evidence. It logs nothing.
pub fn attach(
    facts: &Facts,
    turn: &Turn,
    rest: &Remainder,
    batch: &[Attachments],
) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    let added = || batch.iter().filter_map(|given| Some((rest.keys.get(&given.item)?.id, given)));
    draft.need_items(added().map(|(id, _)| id))?;
    for (id, given) in added() {
        given.notes.iter().try_for_each(|note| draft.import_note(id, note, &rest.source))?;
        let item = draft.touch(id)?;
        if let Some(again) = &mut item.reopened {
            again.notes_before = given.notes_before.clamp(0, item.last_note);
        }
        let proven =
            item.done.clone().filter(|_| item.kind() == Kind::Task).zip(given.evidence.clone());
        draft.changes.imported_evidence.extend(proven.map(|(done, seen)| (id, done, seen)));
    }
    draft.into_changes()
}
