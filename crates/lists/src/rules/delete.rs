//! Deleting hides an item with its subtasks; restoring brings back just those.

use super::{Draft, Step, refuse};
use crate::{InterruptionCause, ItemId, Refusal, What};

impl Draft<'_> {
    /// Gives how many subtasks went with it.
    pub fn delete(&mut self, id: ItemId, force: bool) -> Step<usize> {
        self.check_deletion_of_ask(id)?;
        let mut family = self.descendants(&[id])?;
        family.retain(|&id| self.loaded(id).is_some_and(|item| item.deleted_with.is_none()));
        let subtasks = family.len();
        family.insert(0, id);
        self.locate_holders(family.iter().copied())?;
        for member in family {
            self.refuse_if_held(self.item(member)?, force)?;
            self.interrupt(member, InterruptionCause::Deleted)?;
            self.revise(member)?.deleted_with = Some(id);
            self.log(Some(member), What::Deleted);
        }
        Ok(subtasks)
    }

    /// Gives how many subtasks came back with it.
    pub fn restore(&mut self, id: ItemId) -> Step<usize> {
        self.item(id)?.refuse_if_moved()?;
        if let Some(parent) = self.ancestors(id)?.iter().rfind(|item| item.deleted_with.is_some()) {
            return refuse(Refusal::IsDeleted { item: parent.mention() });
        }
        let mut family = self.descendants(&[id])?;
        family.retain(|&member| self.loaded(member).is_some_and(|i| i.deleted_with == Some(id)));
        let subtasks = family.len();
        for member in [id].into_iter().chain(family) {
            self.revise(member)?.deleted_with = None;
            self.log(Some(member), What::Restored);
        }
        Ok(subtasks)
    }
}
