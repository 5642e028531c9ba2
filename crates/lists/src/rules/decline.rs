//! A person's No to a question or request. It is dealt with, and what needs it goes on waiting.

use super::{Draft, Step, invalid, refuse};
use crate::{
    Did, Done, Item, ItemId, Key, KeyAt, Kind, Mention, Outcome, Refusal, Resting, SideEffect, What,
};

impl Draft<'_> {
    pub fn decline(&mut self, key: KeyAt, reason: Option<&str>, resting: Resting) -> Step<Outcome> {
        if !self.turn.actor.is_human() {
            return invalid("Only a person says no, on the board.");
        }
        let item = self.find_live(key.key)?;
        let (id, was_met) = (item.id, item.meets_need());
        if item.kind() == Kind::Task {
            return invalid(format!("{} is a task. Delete it, or add a note.", item.key()));
        }
        if item.derived.open_subtasks > 0 {
            let open = self.subtasks(&[id])?.into_iter().filter(|subtask| subtask.is_open());
            let open = open.map(Item::mention).collect();
            return refuse(Refusal::OpenSubtasks { item: item.mention(), open });
        }
        if !item.is_declined() {
            self.check_version(key)?;
            let reason = self.add_note(id, None, reason)?;
            let done = Done::new(self.turn.actor.clone(), self.turn.now, self.next_seq());
            let item = self.revise(id)?;
            item.done = Some(Done { note: reason.clone(), declined: true, ..done });
            item.claim = None;
            let choice = item.question.as_mut().and_then(|question| question.choice.take());
            self.log_with_note(id, What::Declined { reason });
            if let Some(choice) = choice {
                self.overturn(id, &choice, "No", resting)?;
            }
            if was_met {
                // What is done has been decided on above, but work in hand has to stop.
                self.flag_work_since(&[id], self.next_seq())?;
            }
            self.settle()?;
        }
        self.changed_with(reason, id, Did::Decline)
    }

    /// Only a person takes a No back.
    pub fn refuse_if_declined(&self, item: &Item) -> Step<()> {
        match item.done.as_ref().filter(|_| item.is_declined() && !self.turn.actor.is_human()) {
            Some(no) => refuse(Refusal::Declined { item: item.mention(), reason: no.note.clone() }),
            None => Ok(()),
        }
    }

    /// Deleting what was asked of a person would let the work that waits on it go ahead.
    pub fn check_deletion_of_ask(&mut self, id: ItemId) -> Step<()> {
        let item = self.item(id)?;
        if item.kind() == Kind::Task || item.meets_need() {
            return Ok(());
        }
        let waiting = self.dependents(&[id])?.into_iter().filter(|work| work.is_open());
        let waiting: Vec<_> = waiting.map(Item::mention).collect();
        if waiting.is_empty() {
            return Ok(());
        }
        self.refuse_if_declined(item)?;
        self.note_side_effect(item.mention(), SideEffect::Frees(waiting));
        Ok(())
    }

    pub fn note_side_effect(&mut self, item: Mention, effect: SideEffect) {
        if self.turn.actor.is_human() {
            self.changes.side_effects.0.push((item, effect));
        }
    }

    /// An agent must not get round a No by ticking the work, or by dropping the need.
    pub fn refuse_if_any_declined(&self, needs: &[Key]) -> Step<()> {
        self.need_items(needs.iter().map(|need| need.id))?;
        needs.iter().try_for_each(|need| self.refuse_if_declined(self.item(need.id)?))
    }
}
