//! What every change adds to its events once it is settled, for those who read only the log.

use super::{Draft, Step, Want, edit::options_in_brief};
use crate::{Actor, Assignee, Item, ItemId, Kind, Particulars, What};

impl Draft<'_> {
    /// Logs those of these tasks that were held up, and are ready now.
    pub(super) fn log_readiness(&mut self, ids: impl Iterator<Item = ItemId>) {
        for id in ids {
            let was_held_up = self.stored(id).is_some_and(|it| it.is_open() && !it.is_ready());
            if was_held_up && self.loaded(id).is_some_and(Item::is_ready) {
                let event = self.log(Some(id), What::Ready);
                (event.actor, event.audience) = (Actor::Crewlist, Some(Vec::new()));
            }
        }
    }

    pub(super) fn add_particulars(&mut self) -> Step<()> {
        let mut events = std::mem::take(&mut self.changes.events);
        let by_undo =
            events.iter().any(|it| !it.is_imported() && matches!(it.what, What::Undone { .. }));
        for event in events.iter_mut().filter(|event| !event.is_imported()) {
            let Some(subject) = &mut event.item else { continue };
            let Some(item) = self.loaded(subject.key.id) else { continue };
            let about = Particulars { by_undo, ..self.particulars(item)? };
            subject.about = (about != Particulars::default()).then(|| Box::new(about));
            if let (What::Edited { parts, was, .. }, Some(before)) =
                (&mut event.what, self.stored(item.id))
            {
                *was = parts.iter().map(|part| value_of(before, part)).collect();
            }
        }
        self.changes.events = events;
        Ok(())
    }

    fn particulars(&self, item: &Item) -> Step<Particulars> {
        let question = item.question.clone().unwrap_or_default();
        let ticked_on =
            item.done.as_ref().and_then(|done| Some(done.branch.as_ref()?.name.clone()));
        Ok(Particulars {
            assignee: self.assignee_name(item)?,
            recommended: question.recommended.and_then(|at| question.options.get(at).cloned()),
            options: question.options,
            ready: item.is_ready(),
            verdict: item.verdict(),
            branch: ticked_on.or_else(|| item.claim.as_ref()?.holder.branch.clone()),
            by_undo: false,
        })
    }

    /// A question or request waits for a person, whom its `for` need not name.
    fn assignee_name(&self, item: &Item) -> Step<Option<String>> {
        let (Some(Assignee::Person(id)), Kind::Question | Kind::Request) =
            (&item.assignee, item.kind())
        else {
            return Ok(item.fields.get("for").cloned());
        };
        if let Some(own) = self.turn.actor.person().filter(|person| person.id == *id) {
            return Ok(Some(own.name.clone()));
        }
        self.need([Want::Members])?;
        Ok(self
            .facts
            .members
            .iter()
            .find(|member| member.id == *id)
            .map(|member| member.name.clone()))
    }
}

/// One part of an item, in the words of [`What::Edited`].
fn value_of(item: &Item, part: &str) -> String {
    match part {
        "title" => item.title.clone(),
        "needs" => Vec::from_iter(item.needs.iter().map(ToString::to_string)).join(", "),
        "options" => item.question.as_deref().map(options_in_brief).unwrap_or_default(),
        field => item.fields.get(field).cloned().unwrap_or_default(),
    }
}
