//! What a draft changed, as the step that would undo it.

use std::collections::HashSet;

use crate::{
    Change, Container, Diff, How, ItemChange, List, Section, UndoStep, Undoable, View, What,
    rules::{Draft, Step, Want},
    text,
};

impl Draft<'_> {
    /// None if nothing was changed.
    pub fn undo_step(&self, change: &Change) -> Step<Option<UndoStep>> {
        let Some(named) = self.name_change(change) else { return Ok(None) };
        let mut step = UndoStep { change: named, at: self.turn.now, ..UndoStep::default() };
        if self.changes.erased_note.is_some() {
            return Ok(Some(step));
        }
        step.is_import = matches!(change, Change::Import(_));
        step.lists = self.list_diffs();
        step.sections = self.section_diffs()?;
        step.views = self.view_diffs();
        step.gate = self.changes.gate.map(|after| Diff { before: self.facts.head.gate, after });
        if let Some(after) = &self.changes.instructions {
            let after = after.as_ref().map(|it| it.text.clone()).unwrap_or_default();
            step.instructions = Some(Diff { before: self.instructions()?.to_owned(), after });
        }
        self.record_items(&mut step);
        Ok(Some(step))
    }

    fn record_items(&self, step: &mut UndoStep) {
        let mut items: Vec<_> = self.touched().collect();
        items.sort_unstable_by_key(|item| item.serial);
        for item in items {
            let Some(stored) = self.stored(item.id) else {
                step.added_items.push((item.id, item.fingerprint()));
                continue;
            };
            let (mut before, after) = (stored.snapshot(), item.snapshot());
            // A section's new name is a change to the section, and not to each item in it.
            if let [Diff { before: Some(_), after: Some(section) }] = &step.sections[..]
                && let Container::Section(_, name @ Some(_)) = &mut before.position.container
                && item.section.as_ref() == Some(&section.name)
            {
                name.clone_from(&item.section);
            }
            if before != after {
                let open_subtasks = stored.derived.open_subtasks;
                step.items.push(ItemChange { id: item.id, before, after, open_subtasks });
            }
            let notes = self.new_notes.get(&item.id).into_iter().flatten();
            step.added_notes.extend(notes.map(|note| (item.id, note.number)));
        }
        let removed = self.changes.removed_notes.iter();
        step.removed_notes =
            removed.filter_map(|&(id, n)| Some((id, self.stored_note(id, n)?.clone()))).collect();
    }

    fn list_diffs(&self) -> Vec<Diff<Option<List>>> {
        let (old, new) = (&self.facts.head.lists, &self.lists);
        let mut letters: Vec<_> = old.iter().chain(new).map(|list| list.letter).collect();
        letters.sort_unstable();
        letters.dedup();
        let diff = |letter| {
            let named = |lists: &[List]| {
                lists.iter().find(|it| it.letter == letter).map(|it| List::new(letter, &it.name))
            };
            Diff { before: named(old), after: named(new) }
        };
        letters.into_iter().map(diff).filter(|diff| diff.before != diff.after).collect()
    }

    fn section_diffs(&self) -> Step<Vec<Diff<Option<Section>>>> {
        let removed_lists = &self.changes.removed_lists;
        self.need(removed_lists.iter().map(|&list| Want::Sections(list)))?;
        let stored = &self.facts.sections;
        let changed = self.sections.iter().filter(|(key, now)| stored.get(key) != now.as_ref());
        let with_list = stored.values().filter(|section| removed_lists.contains(&section.list));
        let old = changed.clone().filter_map(|(key, _)| stored.get(key)).chain(with_list);
        let new = changed.filter_map(|(_, now)| now.as_ref());
        Ok(paired(old.cloned().collect(), new.cloned().collect()))
    }

    fn view_diffs(&self) -> Vec<Diff<Option<View>>> {
        let is_gone =
            |view: &&View| self.changes.removed_views.contains(&text::name_key(&view.name));
        let old = self.facts.views.iter().filter(is_gone).cloned().collect();
        paired(old, self.changes.views.clone())
    }

    fn name_change(&self, change: &Change) -> Option<Undoable> {
        let events = &self.changes.events;
        let seq = events.first()?.seq;
        let subject =
            change.subject().filter(|_| !matches!(change, Change::Add(_) | Change::Bulk(_)));
        let main = events.iter().rfind(|event| matches!(event.what, What::Imported { .. }));
        let main = main.or_else(|| {
            let is_about = |id| subject.is_some_and(|key| key.id == id);
            events.iter().find(|event| event.item.as_ref().is_some_and(|it| is_about(it.key.id)))
        });
        let main = main.unwrap_or(&events[0]);
        let alike = events.iter().filter(|event| event.what.verb() == main.what.verb());
        let items: HashSet<_> = alike.filter_map(|it| Some(it.item.as_ref()?.key.id)).collect();
        let doing = doing(&main.what);
        Some(match items.len() {
            count @ 2.. if subject.is_none() && main.item.is_some() => {
                Undoable { seq, doing: format!("{doing} {count} items"), item: None }
            }
            _ => Undoable { seq, doing, item: main.item.clone() },
        })
    }
}

/// One that went and one that came are the same one, changed. No change replaces one by another.
fn paired<T>(mut old: Vec<T>, mut new: Vec<T>) -> Vec<Diff<Option<T>>> {
    if (old.len(), new.len()) == (1, 1) {
        return vec![Diff { before: old.pop(), after: new.pop() }];
    }
    let removed = old.into_iter().map(|old| Diff { before: Some(old), after: None });
    removed.chain(new.into_iter().map(|new| Diff { before: None, after: Some(new) })).collect()
}

/// Words that the event's item follows, if it has one.
fn doing(what: &What) -> String {
    let arranging = |thing: &str, name: &str, how: &How| {
        let verb = match how {
            How::Added => "adding",
            How::Renamed { .. } => "renaming",
            How::Moved => "moving",
            How::Parked => "parking",
            How::Unparked => "taking up",
            How::Changed | How::Unchanged => "changing",
            How::Removed => "removing",
        };
        format!("{verb} the {thing} “{}”", text::excerpt(name))
    };
    match what {
        What::Imported { added: 1, .. } => return "importing 1 item".into(),
        What::Imported { added, .. } => return format!("importing {added} items"),
        What::ListChanged { name, how } => return arranging("list", name, how),
        What::SectionChanged { name, how, .. } => return arranging("section", name, how),
        What::ViewChanged { name, how } => return arranging("view", name, how),
        What::InstructionsChanged { .. } => "changing the standing instructions",
        What::GateChanged { .. } => "changing the gate",
        What::Message { .. } => "sending a message",
        What::Added => "adding",
        What::Released => "freeing",
        What::Ticked { .. } | What::CountedDone => "ticking",
        What::Reopened { .. } => "reopening",
        What::Noted { .. } => "adding a note to",
        What::NoteEdited { .. } => "editing a note on",
        What::NoteRemoved { .. } => "removing a note from",
        What::Moved { .. } => "moving",
        What::Reviewed { .. } => "reviewing",
        What::Admitted { .. } => "accepting",
        What::Deleted => "deleting",
        What::Restored => "restoring",
        What::Chosen { .. } => "answering",
        What::Declined { .. } => "saying no to",
        _ => "changing",
    }
    .into()
}
