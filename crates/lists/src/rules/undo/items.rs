//! Putting back items' content, state and notes, and withdrawing the items that were added.

use std::collections::{BTreeSet, HashSet};

use crate::{
    Actor, Assignee, ChoiceSource, Item, ItemChange, Kind, Note, Review, Snapshot, State, UndoStep,
    What,
    rules::{Draft, Step, Want},
    text,
};

/// More than a change adds to one item, so that the newest of those that stay is among them.
const NEWEST_NOTES: usize = 4;

impl ItemChange {
    /// The names of the fields that it changed.
    fn fields(&self) -> impl Iterator<Item = &String> {
        let (before, after) = (&self.before.fields, &self.after.fields);
        let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        names.into_iter().filter(|&name| {
            before.get(name) != after.get(name)
                || (name == "for" && self.before.assignee != self.after.assignee)
        })
    }

    /// What has happened since to a part that it changed.
    fn overtaken_by(&self, now: &Snapshot) -> Option<String> {
        let Self { before, after, .. } = self;
        fn clash<T: PartialEq>([before, after, now]: [&T; 3]) -> bool {
            before != after && now != after
        }
        let all = [before, after, now];
        // Git and late reports change a tick, and it is still the same one.
        let round = |it: &Snapshot| it.done.as_ref().map(|done| done.at);
        let changed_state = (&before.done, &before.reopened, before.review, &before.claim)
            != (&after.done, &after.reopened, after.review, &after.claim);
        let closes = (before.done.is_some() && after.done.is_none())
            || (before.deleted_with.is_some() && after.deleted_with.is_none());

        if let Some(name) = self.fields().find(|&it| now.fields.get(it) != after.fields.get(it)) {
            return Some(format!("has had its {} changed", text::excerpt(name)));
        }
        let has = match () {
            () if clash(all.map(|it| &it.title)) => "has been renamed",
            () if clash(all.map(|it| &it.needs)) => "has had its needs changed",
            () if clash(all.map(|it| &it.position)) => "has been moved",
            () if clash(all.map(|it| &it.deleted_with)) => "has been deleted or restored",
            () if clash(all.map(|it| &it.question)) => "has been answered or changed",
            () if changed_state
                && (round(now), &now.reopened) != (round(after), &after.reopened) =>
            {
                "has been ticked or opened again"
            }
            () if clash(all.map(|it| &it.review)) => "has been reviewed",
            () if clash(all.map(|it| &it.accepted)) => "has been accepted anew",
            () if now.claim != after.claim && (closes || before.claim != after.claim) => {
                "has been claimed"
            }
            () => return None,
        };
        Some(has.into())
    }
}

impl Draft<'_> {
    pub(super) fn check_items(&self, step: &UndoStep) -> Step<()> {
        for change in &step.items {
            if self.item(change.id)?.moved_to.is_some() {
                return self.overtaken(change.id, "has gone to another project");
            }
            if let Some(has) = change.overtaken_by(&self.item(change.id)?.snapshot()) {
                return self.overtaken(change.id, &has);
            }
            self.check_answer(change)?;
        }
        for &(id, fingerprint) in &step.added_items {
            if self.item(id)?.fingerprint() != fingerprint {
                return self.overtaken(id, "has been changed or begun");
            }
        }
        Ok(())
    }

    /// Work that was finished on an answer is not to lose its ground in silence.
    fn check_answer(&self, change: &ItemChange) -> Step<()> {
        let choice = |it: &'_ Snapshot| it.question.as_ref().and_then(|it| it.choice.clone());
        let Some(given) = choice(&change.after) else { return Ok(()) };
        if choice(&change.before).is_some_and(|before| before.since == given.since) {
            return Ok(());
        }
        match self.work_resting_on(change.id, &given)?.first() {
            Some(&work) => self.overtaken(work, "has been finished on that answer"),
            None => Ok(()),
        }
    }

    pub(super) fn put_back_items(&mut self, step: &UndoStep) -> Step<()> {
        let rewired = step.items.iter().filter(|it| it.before.needs != it.after.needs);
        self.need_items(rewired.flat_map(|change| change.before.needs.iter().copied()))?;
        let mut unmet = Vec::new();
        for change in &step.items {
            self.put_back_content(change)?;
            self.put_back_state(change)?;
            let was_met = self.stored(change.id).is_some_and(Item::meets_need);
            unmet.extend((was_met && !self.item(change.id)?.meets_need()).then_some(change.id));
        }
        let is_rewired = |it: &&ItemChange| {
            (&it.before.needs, &it.before.position.container)
                != (&it.after.needs, &it.after.position.container)
        };
        self.refuse_loops(
            &step.items.iter().filter(is_rewired).map(|it| it.id).collect::<Vec<_>>(),
        )?;
        self.flag_work_since(&unmet, step.change.seq)
    }

    fn put_back_content(&mut self, change: &ItemChange) -> Step<()> {
        let ItemChange { id, ref before, ref after, .. } = *change;
        let mut edits = Vec::new();
        if before.title != after.title {
            self.revise(id)?.title.clone_from(&before.title);
            edits.push(("title".to_owned(), before.title.clone()));
        }
        for name in change.fields() {
            let (item, value) = (self.revise(id)?, before.fields.get(name).cloned());
            match value.clone() {
                Some(value) => item.fields.insert(name.clone(), value),
                None => item.fields.remove(name),
            };
            if name == "for" {
                item.assignee = before.assignee.as_deref().and_then(Assignee::from_code);
                self.assign(id)?;
            }
            edits.push((name.clone(), value.unwrap_or_default()));
        }
        self.reschedule(id, &Vec::from_iter(change.fields().cloned()))?;
        if before.needs != after.needs {
            let needs = before.needs.iter().map(|&need| self.item(need).map(Item::key));
            let needs = needs.collect::<Step<Vec<_>>>()?;
            self.set_needs(id, &needs)?;
            let keys: Vec<_> = needs.iter().map(ToString::to_string).collect();
            edits.push(("needs".into(), keys.join(", ")));
        }
        if !edits.is_empty() {
            let (parts, values) = edits.into_iter().unzip();
            self.log(Some(id), What::edited(parts, values));
        }
        Ok(())
    }

    fn put_back_state(&mut self, change: &ItemChange) -> Step<()> {
        let ItemChange { id, ref before, ref after, .. } = *change;
        if before.deleted_with != after.deleted_with {
            self.revise(id)?.deleted_with = before.deleted_with;
            let what = if before.deleted_with.is_some() { What::Deleted } else { What::Restored };
            self.log(Some(id), what);
        }
        if before.accepted != after.accepted {
            self.set_acceptance(id, before.accepted.clone())?;
        }
        if before.question != after.question {
            self.revise(id)?.question.clone_from(&before.question);
        }
        if before.done != after.done {
            let seq = self.next_seq();
            let item = self.revise(id)?;
            item.done.clone_from(&before.done);
            // A decision is known by its event, and this one has yet to be heard.
            if let (Kind::Question | Kind::Request, Some(done)) = (item.kind(), &mut item.done) {
                done.seq = seq;
            }
            self.log(Some(id), correction(before, after, &self.turn.actor));
        } else if before.review != after.review {
            let accepted = before.review == Some(Review::Accepted);
            self.log(Some(id), What::Reviewed { accepted });
        }

        let item = self.touch(id)?;
        put_back(&mut item.review, &before.review, &after.review);
        put_back(&mut item.reopened, &before.reopened, &after.reopened);
        put_back(&mut item.interruptions, &before.interruptions, &after.interruptions);
        put_back(&mut item.reopened_needs, &before.reopened_needs, &after.reopened_needs);
        // If the holder has gone meanwhile, the claim lapses at the next call.
        if let (Some(claim), None, true) = (&before.claim, &after.claim, item.is_open()) {
            item.claim = Some(claim.clone());
            self.changes.restores_claims = true;
            self.log(Some(id), What::HandedBack { to: claim.holder.clone() });
        }
        Ok(())
    }

    pub(super) fn put_back_notes(&mut self, step: &UndoStep) -> Step<()> {
        let removed = step.removed_notes.iter().map(|(id, note)| (*id, note.number));
        let all: BTreeSet<_> = step.added_notes.iter().copied().chain(removed).collect();
        self.need(all.iter().filter_map(|&(id, _)| self.want_notes(id, NEWEST_NOTES)))?;
        let older = all.iter().filter(|&&(id, number)| self.stored_note(id, number).is_none());
        self.need(older.map(|&(id, number)| Want::Note(id, number)))?;

        for (id, number) in all {
            let is_it = |(on, note): &&(_, Note)| (*on, note.number) == (id, number);
            let before = step.removed_notes.iter().find(is_it).map(|(_, note)| note.clone());
            match (before, self.stored_note(id, number)) {
                (Some(before), Some(_)) => self.replace_note(id, before)?,
                (Some(_), None) if step.added_notes.contains(&(id, number)) => {
                    return self.overtaken(id, "has had that note removed");
                }
                (Some(before), None) => {
                    let summary = before.summary.clone();
                    self.touch(id)?.notes += 1;
                    self.new_notes.entry(id).or_default().push(before);
                    self.log_with_note(id, What::Noted { summary });
                }
                (None, Some(note)) => {
                    self.touch(id)?.notes -= 1;
                    self.changes.removed_notes.push((id, number));
                    if note.author.is_human() {
                        self.log_removal(id, note);
                    }
                }
                (None, None) => {}
            }
            self.summarise(id, NEWEST_NOTES)?;
        }
        Ok(())
    }

    /// Deletes the added items, and cuts their links to the others, which would otherwise still
    /// count in loops and keep a parent from becoming a question.
    pub(super) fn withdraw_items(&mut self, step: &UndoStep) -> Step<()> {
        let mut added: Vec<_> = step.added_items.iter().map(|&(id, _)| id).collect();
        let is_added: HashSet<_> = added.iter().copied().collect();
        self.descendants(&added)?;
        let is_others = |item: &&Item| item.deleted_with.is_none() && !is_added.contains(&item.id);
        let linked = self.subtasks(&added)?.into_iter().chain(self.dependents(&added)?);
        if let Some(other) = { linked }.find(is_others) {
            return self.overtaken(other.id, "has been made to rest on it");
        }

        added.sort_by_key(|&id| self.loaded(id).map(|item| item.place.depth()));
        for id in added {
            let item = self.item(id)?;
            let with_parent = item.parent.filter(|parent| is_added.contains(parent));
            let with = with_parent.and_then(|parent| self.loaded(parent)?.deleted_with);
            if item.parent != with_parent {
                let section = item.section.clone();
                let home = self.home_in(item.list, section.as_deref())?;
                self.relocate(id, &home, &self.last_place(&home)?)?;
            }
            let now = self.turn.now;
            let item = self.revise(id)?;
            item.needs.retain(|need| is_added.contains(&need.id));
            item.deleted_with = item.deleted_with.or(with).or(Some(id));
            if step.is_import {
                // An export knows its own items by when they were added, and others by origin.
                item.added_at = now;
                self.changes.forgotten_origins.push(id);
            } else {
                self.log(Some(id), What::Deleted);
            }
        }
        Ok(())
    }

    /// What others did to the rest of a family can make the earlier state an impossible one.
    pub(super) fn check_families(&self, step: &UndoStep) -> Step<()> {
        let items = step.items.iter().filter_map(|change| self.loaded(change.id));
        self.need_items(items.filter_map(|item| item.parent))?;
        for change in &step.items {
            let (item, stored) = (self.item(change.id)?, self.stored(change.id));
            let was = stored.map(|stored| (stored.state(), stored.parent));
            if was == Some((item.state(), item.parent)) {
                continue;
            }
            let derived = &item.derived;
            let has_new_subtasks = match item.state() {
                State::Open => false,
                State::Done => derived.open_subtasks > change.open_subtasks,
                State::Deleted => derived.open_subtasks + derived.done_subtasks > 0,
            };
            if has_new_subtasks {
                return self.overtaken(item.id, "has been given a subtask");
            }
            let Some(parent) = item.parent.and_then(|parent| self.loaded(parent)) else { continue };
            if parent.deleted_with.is_some() && item.deleted_with.is_none() {
                return self.overtaken(parent.id, "has been deleted");
            }
            if item.is_open() && parent.done.as_ref().is_some_and(|done| done.at > step.at) {
                return self.overtaken(parent.id, "has been ticked");
            }
        }
        Ok(())
    }
}

/// For a part whose later change is not worth a refusal, and stands.
fn put_back<T: Clone + PartialEq>(now: &mut T, before: &T, after: &T) {
    if now == after {
        now.clone_from(before);
    }
}

/// The event that tells how an item stands once its tick or answer is as it was `before`.
fn correction(before: &Snapshot, after: &Snapshot, undoer: &Actor) -> What {
    let choice = |it: &'_ Snapshot| it.question.as_ref().and_then(|it| it.choice.clone());
    let was = choice(after).map(|choice| choice.text);
    match (&before.done, choice(before)) {
        (Some(done), _) if done.declined => What::Declined { reason: done.note.clone() },
        (Some(_), Some(choice)) => What::Chosen { text: choice.text, source: choice.source, was },
        (Some(done), None) => match done.branch.clone().filter(|_| after.done.is_some()) {
            Some(branch) => What::Git { branch },
            None => match &done.by {
                Actor::Agent(agent) => What::TickRestored { by: agent.name.clone() },
                Actor::Person(person) if done.by != *undoer => {
                    What::TickRestored { by: person.name.clone() }
                }
                _ => What::Ticked { note: None },
            },
        },
        (None, assumed) => {
            let short = |text: &str| text::shorten(text, 100);
            let taken = was.map(|was| format!("The answer \"{}\" is taken back.", short(&was)));
            let assumed = assumed.filter(|choice| choice.source == ChoiceSource::Assumed);
            let stands = assumed.map(|it| format!("\"{}\" is only assumed.", short(&it.text)));
            let said: Vec<_> = taken.into_iter().chain(stands).collect();
            What::Reopened { note: Some(said.join(" ")).filter(|said| !said.is_empty()) }
        }
    }
}
