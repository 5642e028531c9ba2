//! Undoing a person's change. Only the parts that it changed are put back, and only if they are
//! still as it left them. What is put back is logged as any other change is, so agents hear it.

mod arrangement;
mod items;
mod positions;
mod record;

use super::{Changes, Draft, Facts, Halt, Step, Turn, invalid};
use crate::{ItemId, UndoStep, What, text};

pub fn undo(facts: &Facts, turn: &Turn, step: &UndoStep) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.undo(step)?;
    draft.into_changes()
}

impl Draft<'_> {
    fn undo(&mut self, step: &UndoStep) -> Step<()> {
        if step.is_final() {
            return invalid("That can't be taken back.");
        }
        let subject = step.change.item.as_ref().map(|item| item.key.id);
        let added = step.added_items.iter().map(|&(id, _)| id);
        self.need_items(step.changed_items().chain(added).chain(subject))?;
        self.check_items(step)?;
        self.log(subject, What::Undone { doing: step.change.doing.clone() });

        self.bring_back_lists(step)?;
        self.bring_back_sections(step)?;
        self.move_back(step)?;
        self.put_back_items(step)?;
        self.put_back_notes(step)?;
        self.withdraw_items(step)?;
        self.put_back_views(step)?;
        self.put_back_policy(step)?;
        self.withdraw_sections(step)?;
        let withdrawn_lists = self.empty_added_lists(step)?;
        self.settle_without_reopening()?;
        self.drop_lists(&withdrawn_lists);
        self.check_families(step)
    }

    /// Refuses, since the item `has` something that the undo would overwrite or contradict.
    fn overtaken<T>(&self, id: ItemId, has: &str) -> Step<T> {
        invalid(format!("“{}” {has} since.", text::excerpt(&self.item(id)?.title)))
    }
}
