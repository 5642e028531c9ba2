//! What only our own export brings: lists, views, keys, answers, deleted items and history.

use std::collections::{HashMap, HashSet};

use super::{Remainder, Run};
use crate::{
    Backup, BackupList, Choice, ChoiceSource, Done, Event, Gate, ItemId, Key, Kind, Letter, Past,
    PlanItem, Revision, Seq, Subject, View, ViewChange, What, limits,
    rules::{Draft, Halt, Step, Want},
    text,
};

impl Draft<'_> {
    /// Takes over the exported project's keys, if this one has made none and they are all sound.
    pub(super) fn adopt_keys(&mut self, backup: &Backup, rows: &[PlanItem]) -> bool {
        let mut serials = HashSet::new();
        let is_sound = |past: &Past| {
            (0..backup.keys_used).contains(&past.serial)
                && ItemId::nth(backup.key_seed, past.serial) == past.key.id
                && serials.insert(past.serial)
        };
        // A forged count could otherwise use up the keys of the project for good.
        let adopts = self.keys_used == 0
            && (0..=ItemId::COUNT / 2).contains(&backup.keys_used)
            && rows.iter().filter_map(|row| row.past.as_deref()).all(is_sound);
        if adopts {
            self.changes.key_seed = Some(backup.key_seed);
        }
        adopts
    }

    /// Adds the lists that are missing: all of them the first time, and later only those that new
    /// rows lie in, since the others may have been removed here.
    pub(super) fn restore_lists(&mut self, run: &Run, backup: &Backup) -> Step<()> {
        let rows = run.import.plan.items.iter().zip(&run.ids).filter(|(_, id)| id.is_none());
        let used: HashSet<_> =
            rows.filter_map(|(row, _)| Some(row.past.as_ref()?.key.list)).collect();
        limits::LISTS.check(backup.lists.len())?;
        for list in backup.lists.iter().filter(|list| run.is_first || used.contains(&list.letter)) {
            if self.counterpart(list).is_none() {
                let name = text::line(&list.name, limits::NAME, "A list's name")?;
                self.add_list(name, Some(list.letter))?;
            }
        }
        Ok(())
    }

    fn counterpart(&self, list: &BackupList) -> Option<Letter> {
        let name = text::fold(&text::one_line(&list.name));
        let named = self.lists.iter().find(|own| text::fold(&own.name) == name);
        Some(list.letter).filter(|letter| letter.is_built_in()).or(named.map(|own| own.letter))
    }

    pub(super) fn restore_sections(&mut self, backup: &Backup) -> Step<()> {
        limits::ITEMS.check(backup.lists.iter().map(|list| list.sections.len()).sum())?;
        for list in &backup.lists {
            let Some(letter) = self.counterpart(list) else { continue };
            let parked: HashSet<_> = list.parked_sections.iter().collect();
            for name in &list.sections {
                let home = self.home_in(letter, Some(name))?;
                let key = (letter, text::name_key(&home.section.unwrap_or_default()));
                // One that was here before stays as it is.
                if let Some(Some(new)) = self.sections.get_mut(&key) {
                    new.is_parked = parked.contains(name);
                }
            }
        }
        Ok(())
    }

    /// Adds the views whose names are free.
    pub(super) fn restore_views(&mut self, run: &mut Run, backup: &Backup) -> Step<()> {
        self.need([Want::Views])?;
        limits::VIEWS.check(backup.views.len())?;
        let mut names: HashSet<_> =
            self.facts.views.iter().map(|view| text::name_key(&view.name)).collect();
        for given in &backup.views {
            match self.checked_view(given, backup) {
                Ok(view) if names.insert(text::name_key(&view.name)) => {
                    self.changes.views.push(view);
                }
                Ok(_) => {}
                Err(Halt::Refused(_)) => {
                    let name = text::excerpt(&given.name);
                    run.warnings
                        .push(format!("The view \"{name}\" is not valid, so it was left out"));
                }
                Err(missing) => return Err(missing),
            }
        }
        Ok(limits::VIEWS.check(names.len())?)
    }

    /// Takes over the gate and the standing instructions where the project has none. Only a person
    /// sets those, and an agent could have written this file.
    pub(super) fn restore_policy(&mut self, run: &mut Run, backup: &Backup) -> Step<()> {
        const BY_AGENT: &str = "only an import by a person, on the board, brings that in";
        const HAS_OWN: &str = "this project has its own";
        let by_agent = (!self.turn.actor.is_human()).then_some(BY_AGENT);
        if backup.gate != Gate::Off && backup.gate != self.gate() {
            match by_agent.or((self.gate() != Gate::Off).then_some(HAS_OWN)) {
                Some(why) => run.warnings.push(format!("The gate was left out: {why}")),
                None => self.set_gate(backup.gate)?,
            }
        }
        let given = text::lines(&backup.instructions);
        if given.is_empty() || given == self.instructions()? {
            return Ok(());
        }
        let mut obstacle = by_agent.or((!self.instructions()?.is_empty()).then_some(HAS_OWN));
        if obstacle.is_none() {
            obstacle = match self.set_instructions(&given) {
                Err(Halt::Refused(_)) => Some("they are too long"),
                set => set.map(|()| None)?,
            };
        }
        let warning = |why| format!("The standing instructions were left out: {why}");
        run.warnings.extend(obstacle.map(warning));
        Ok(())
    }

    fn checked_view(&self, given: &View, backup: &Backup) -> Step<View> {
        let kind = given.filter.kind.as_ref().map(|kind| {
            let list = backup.lists.iter().find(|list| list.letter.to_string() == *kind);
            list.and_then(|list| self.counterpart(list))
                .map_or_else(|| kind.clone(), |own| own.to_string())
        });
        let change = ViewChange {
            rename: Some(given.name.clone()),
            layout: Some(given.layout),
            kind,
            status: given.filter.status,
            fields: Some(given.filter.fields.clone()),
            find: given.filter.find.clone(),
            group_by: given.group_by.clone(),
            sort: given.sort.clone(),
            columns: Some(given.columns.clone()),
            ..ViewChange::default()
        };
        let mut view = View::default();
        self.shape_view(&mut view, &change)?;
        Ok(view)
    }

    /// Logs the history of the added items, for nobody to hear, and gives them their old state.
    pub(super) fn restore_pasts(&mut self, run: &mut Run, backup: &Backup) -> Step<()> {
        let past_of =
            |&(row, id): &(usize, ItemId)| Some((run.import.plan.items[row].past.as_deref()?, id));
        let pasts: Vec<_> = run.added.iter().filter_map(past_of).collect();
        let keys = pasts.iter().map(|(past, id)| Ok((past.key.id, self.item(*id)?.key())));
        let keys = keys.collect::<Step<HashMap<_, _>>>()?;

        let before = self.next_seq() - 1;
        let is_kept = |item: Option<ItemId>| item.map_or(run.is_first, |id| keys.contains_key(&id));
        let mut numbers = Vec::new();
        for event in
            backup.history.iter().filter(|it| is_kept(it.item.as_ref().map(|it| it.key.id)))
        {
            self.changes.events.push(recalled(event.clone(), self.next_seq(), &keys));
            numbers.push(event.seq);
        }
        if let Some(spool) = backup.spool.clone() {
            numbers.extend(
                spool.0.index().iter().filter(|(_, item)| is_kept(*item)).map(|(seq, _)| seq),
            );
            let (keys, source, is_first) = (keys.clone(), run.source.clone(), run.is_first);
            let rest = Remainder {
                spool,
                keys,
                is_first,
                source,
                first_seq: before + 1,
                events: numbers.len(),
            };
            self.changes.remainder = Some(Box::new(rest));
        }
        // Whether a tick rests on an answer goes by their order, so that has to survive.
        let renumbered =
            |seq: Seq| before + numbers.partition_point(|&number| number <= seq) as Seq;
        for (past, id) in pasts {
            let needs =
                past.reopened_needs.iter().filter_map(|need| keys.get(&need.id)).copied().collect();
            self.touch(id)?.reopened_needs = needs;
            self.restore_past(id, past, renumbered)?;
            if let Some(no) = past.declined.as_deref().cloned() {
                run.warnings.extend(self.import_no(id, Done { seq: renumbered(no.seq), ..no })?);
            }
        }
        Ok(())
    }

    /// Parents come first, so a subtask can take over its parent's deletion.
    fn restore_past(
        &mut self,
        id: ItemId,
        past: &Past,
        renumbered: impl Fn(Seq) -> Seq,
    ) -> Step<()> {
        let parent = self.item(id)?.parent.and_then(|parent| self.loaded(parent));
        let with_parent = parent.and_then(|parent| parent.deleted_with);
        let vouches = self.turn.actor.is_human();
        let item = self.touch(id)?;
        item.revision = Revision { current: past.version, author: None, base: past.version };
        (item.added_at, item.changed_at) = (past.added_at, past.changed_at);
        item.issue = past.issue.as_deref().cloned().map(|issue| {
            Box::new(crate::Issue { accepted: issue.accepted.clone().filter(|_| vouches), ..issue })
        });
        item.deleted_with = match past.deleted_with {
            Some(key) if key.id == past.key.id => Some(id),
            Some(_) => with_parent.or(Some(id)),
            None => with_parent,
        };
        item.reopened.clone_from(&past.reopened);
        if let Some(again) = &mut item.reopened {
            again.notes_before = again.notes_before.clamp(0, item.last_note);
        }
        item.done = past.done.clone().map(|done| Done { seq: renumbered(done.seq), ..done });
        if item.kind() != Kind::Question {
            let done = item.done.clone().filter(|_| item.kind() == Kind::Task);
            let proven = done.zip(past.evidence.as_deref().cloned());
            self.changes.imported_evidence.extend(proven.map(|(done, seen)| (id, done, seen)));
            return Ok(());
        }
        let choice = past.choice.as_deref().cloned().filter(|choice| !choice.text.is_empty()).map(
            |choice| {
                // Only a person decides, and an agent could have written this file.
                let is_demoted = choice.source == ChoiceSource::Given && !vouches;
                let source = if is_demoted { ChoiceSource::Relayed } else { choice.source };
                Choice { source, since: renumbered(choice.since), ..choice }
            },
        );
        let answer = choice.as_ref().filter(|choice| choice.source != ChoiceSource::Assumed);
        item.done = answer.map(|answer| {
            let done = Done::new(answer.by.clone(), answer.at, answer.since);
            item.done.take().unwrap_or(done)
        });
        item.question.get_or_insert_default().choice = choice;
        Ok(())
    }
}

/// An exported event under its new number and keys, which is news to nobody.
pub(super) fn recalled(event: Event, seq: Seq, keys: &HashMap<ItemId, Key>) -> Event {
    let mut event = Event { seq, audience: Some(Vec::new()), ..event };
    let named = match &mut event.what {
        What::Overturned { question: key, .. } | What::NeedReopened { need: key, .. } => Some(key),
        _ => None,
    };
    for key in event.item.iter_mut().map(|Subject { key, .. }| key).chain(named) {
        *key = keys.get(&key.id).copied().filter(|new| new.id != key.id).unwrap_or(*key);
    }
    event
}
