//! An item's notes.

use super::{Draft, Step, Want, bad_input, invalid, refuse};
use crate::{
    Actor, BadInput, Did, ItemId, Key, Note, NoteChange, NoteRef, Outcome, Refusal, Time, What,
    criteria, text,
};

/// Stands in the history for the summary of an erased note.
pub const ERASED: &str = "(erased)";

impl<'a> Draft<'a> {
    /// What must be loaded to give an item's newest `count` notes.
    pub fn want_notes(&self, id: ItemId, count: usize) -> Option<Want> {
        self.stored(id).filter(|item| item.notes > 0).map(|_| Want::Notes(id, count))
    }

    /// The item's newest `count` notes, oldest first.
    pub fn notes(&self, id: ItemId, count: usize) -> Step<Vec<&Note>> {
        self.need(self.want_notes(id, count))?;
        let stored = self.facts.notes.get(&id).into_iter().flatten();
        let kept = stored.filter(|note| !self.changes.removed_notes.contains(&(id, note.number)));
        let mut notes: Vec<_> = kept.chain(self.new_notes.get(&id).into_iter().flatten()).collect();
        notes.sort_by_key(|note| note.number);
        Ok(notes.split_off(notes.len().saturating_sub(count)))
    }

    /// The stored note with this number, if it is loaded.
    pub fn stored_note(&self, id: ItemId, number: i32) -> Option<&'a Note> {
        self.facts.notes.get(&id)?.iter().find(|note| note.number == number)
    }

    /// Adds the caller's note, unless both parts are blank, and gives its summary.
    pub fn add_note(
        &mut self,
        id: ItemId,
        summary: Option<&str>,
        body: Option<&str>,
    ) -> Step<Option<String>> {
        let Some((summary, body)) = text::note(summary, body)? else { return Ok(None) };
        self.push_note(id, summary.clone(), body, self.turn.actor.clone(), self.turn.now)?;
        Ok(Some(summary))
    }

    pub fn push_note(
        &mut self,
        id: ItemId,
        summary: String,
        body: String,
        author: Actor,
        at: Time,
    ) -> Step<()> {
        let item = self.touch(id)?;
        item.notes += 1;
        item.last_note += 1;
        item.had_persons_note |= author.is_human();
        item.had_criteria |= criteria::bears_on(&summary) || criteria::bears_on(&body);
        item.summary = Some(summary.clone());
        let note = Note { number: item.last_note, summary, body, author, at };
        self.new_notes.entry(id).or_default().push(note);
        Ok(())
    }

    pub fn remove_note(&mut self, id: ItemId, number: i32) -> Step<()> {
        self.need([Want::Note(id, number)].into_iter().chain(self.want_notes(id, 2)))?;
        let notes = self.notes(id, 2)?;
        let key = self.item(id)?.key();
        let Some(note) = self.stored_note(id, number) else {
            return bad_input(BadInput::UnknownNote { key, number });
        };
        if note.author.may_be_person() && !self.turn.actor.is_human() {
            return invalid(format!(
                "Note {number} of {key} is a person's, so only a person removes it. If it no \
                 longer holds, say so with add_note."
            ));
        }
        let newest = notes.iter().rfind(|note| note.number != number).map(|n| n.summary.clone());
        self.changes.removed_notes.push((id, number));
        let item = self.revise(id)?;
        item.notes -= 1;
        item.summary = newest;
        if let Some(again) = item.reopened.as_mut().filter(|again| again.note() == Some(number)) {
            again.reason = None;
        }
        for ended in &mut item.interruptions {
            ended.note.take_if(|left| *left == number);
        }
        Ok(())
    }

    pub fn change_note(&mut self, key: Key, number: i32, change: &NoteChange) -> Step<Outcome> {
        if !self.turn.actor.is_human() {
            return invalid("Only a person edits or erases a note, on the board.");
        }
        let id = self.find(key)?.id;
        self.need([Want::Note(id, number)].into_iter().chain(self.want_notes(id, 2)))?;
        let did =
            Did::Edit { parts: vec!["notes".into()], removed: Box::default(), kept: Vec::new() };
        let Some(note) = self.stored_note(id, number) else {
            if matches!(change, NoteChange::Erase)
                && (1..=self.item(id)?.last_note).contains(&number)
            {
                self.erase_from_history(id, number, None);
                return self.changed(id, did);
            }
            return invalid(
                "That note has been removed. Reload the page to see those that are left.",
            );
        };
        match change {
            NoteChange::Edit { body } => self.edit_note(id, note, body)?,
            NoteChange::Remove => {
                self.remove_note(id, number)?;
                self.log_removal(id, note);
            }
            NoteChange::Erase => {
                self.remove_note(id, number)?;
                self.quote_anew(id, note, None)?;
                self.erase_from_history(id, number, Some(note.summary.clone()));
            }
        }
        self.changed(id, did)
    }

    fn erase_from_history(&mut self, id: ItemId, number: i32, summary: Option<String>) {
        self.changes.erased_note = Some((id, number, summary));
        self.log(Some(id), What::NoteRemoved { summary: ERASED.into() });
    }

    fn edit_note(&mut self, id: ItemId, note: &Note, body: &str) -> Step<()> {
        if !note.is_by(&self.turn.actor) {
            return invalid("Only its author edits a note. Add one of your own.");
        }
        let Some((summary, body)) = text::note(None, Some(body))? else {
            return invalid("The note would be empty. Write something, or remove it.");
        };
        if (&summary, &body) != (&note.summary, &note.body) {
            self.quote_anew(id, note, Some(&summary))?;
            self.replace_note(id, Note { summary, body, ..note.clone() })?;
            self.summarise(id, 2)?;
        }
        Ok(())
    }

    /// A tick and a reopening each keep the summary of the note that came with them.
    fn quote_anew(&mut self, id: ItemId, note: &Note, summary: Option<&str>) -> Step<()> {
        let item = self.touch(id)?;
        let is_closing = item.closed_with(note);
        if let Some(done) = item.done.as_mut().filter(|_| is_closing) {
            done.note = summary.map(str::to_owned);
        }
        if let Some(again) = item.reopened.as_mut().filter(|it| it.note() == Some(note.number)) {
            again.reason = summary.map(str::to_owned);
        }
        Ok(())
    }

    /// Gives the loaded note of that number another text.
    pub fn replace_note(&mut self, id: ItemId, note: Note) -> Step<()> {
        let old = self.stored_note(id, note.number).map(|old| (id, old.clone()));
        self.changes.replaced_notes.extend(old);
        self.changes.removed_notes.push((id, note.number));
        self.touch(id)?.had_criteria |=
            criteria::may_have(&note.summary) || criteria::may_have(&note.body);
        let summary = note.summary.clone();
        self.new_notes.entry(id).or_default().push(note);
        self.log_with_note(id, What::NoteEdited { summary });
        Ok(())
    }

    pub fn log_removal(&mut self, id: ItemId, note: &Note) {
        let event = self.log(Some(id), What::NoteRemoved { summary: note.summary.clone() });
        event.note = Some(NoteRef { number: note.number, length: 0 });
    }

    /// Gives the item the summary of its newest note, of the `loaded` newest that are stored.
    pub fn summarise(&mut self, id: ItemId, loaded: usize) -> Step<()> {
        let newest = self.notes(id, loaded)?.last().map(|note| note.summary.clone());
        self.touch(id)?.summary = newest;
        Ok(())
    }

    /// Refuses an agent's tick until it has been told what people wrote on the item, on its
    /// ancestors and on the subtasks that go with it. Nothing overrides this, since the refusal
    /// tells it.
    pub fn refuse_if_unheard(&self, id: ItemId, subtasks: &[ItemId]) -> Step<()> {
        let Some(me) = self.session() else { return Ok(()) };
        let item = self.item(id)?;
        let subtasks = subtasks.iter().filter_map(|&id| self.loaded(id));
        let mut family: Vec<_> =
            [item].into_iter().chain(self.ancestors(id)?).chain(subtasks).collect();
        family.retain(|member| member.had_persons_note);
        self.need(family.iter().map(|member| Want::UnheardNotes(member.id, me)))?;

        let mut notes = Vec::new();
        for member in family {
            let unheard = self.facts.unheard_notes.iter().filter(|(on, _)| *on == member.id);
            notes.extend(unheard.map(|(_, note)| (member.mention(), note.clone())));
        }
        if notes.is_empty() {
            return Ok(());
        }
        refuse(Refusal::UnheardNotes { item: item.mention(), notes })
    }
}
