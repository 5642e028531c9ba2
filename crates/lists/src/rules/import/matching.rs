//! Which rows of a plan are here already.

use std::collections::HashSet;

use super::{Run, marks::Marks};
use crate::{
    Actor, ItemId, PlanItem,
    rules::{Draft, Origin, Step, Want},
    text,
};

impl Draft<'_> {
    /// Gives each row the item that it already is, if any. No two rows are the same item.
    pub(super) fn match_rows(&mut self, run: &mut Run) -> Step<()> {
        if self.keys_used == 0 {
            return Ok(());
        }
        let rows = &run.import.plan.items;
        let key = |row: &PlanItem| {
            row.past.as_ref().map(|it| it.key).or_else(|| row.exported.as_ref()?.key)
        };
        let exported = rows.iter().filter_map(key).map(|key| Want::Item(key.id));
        let sought = run.outline.marks.iter().flat_map(Marks::sought);
        self.need(sought.map(Want::Origin).chain(exported))?;

        let mut taken = HashSet::new();
        for ((row, marks), id) in rows.iter().zip(&run.outline.marks).zip(&mut run.ids) {
            let origins = &self.facts.origins;
            let found = match &marks.recurring {
                Some(marks) => marks.sure.iter().find_map(|mark| origins.get(mark)).copied(),
                None => marks.find(origins).or_else(|| self.own_item(row)),
            };
            *id = found.filter(|&id| taken.insert(id));
        }
        self.match_exported_rows(run, &mut taken);
        self.match_recurring_rows(run, &mut taken)?;
        self.match_moved_rows(run)?;
        self.match_retitled_rows(run)?;
        self.warn_of_differences(run)
    }

    /// The item that a row still is, when a project's export is imported into that project.
    fn own_item(&self, row: &PlanItem) -> Option<ItemId> {
        let past = row.past.as_ref()?;
        self.stored(past.key.id).filter(|item| item.added_at == past.added_at).map(|item| item.id)
    }

    /// People move a line to "Done", rename a heading and renumber tasks. Such a row is known by
    /// its title, if this is a file that was imported before: it has a source's name, or a row
    /// that stayed put, or mostly titles that are known.
    fn match_moved_rows(&mut self, run: &mut Run) -> Step<()> {
        let rows = &run.import.plan.items;
        let moved = self.likely_matches(run, |marks| marks.by_title);
        let is_named = run.import.options.source.as_ref().is_some_and(|it| !it.trim().is_empty());
        if !is_named && run.existing() == 0 && moved.len() <= 2.max(rows.len() / 2) {
            return Ok(());
        }
        self.need_items(moved.iter().map(|&(_, id)| id))?;
        for (row, id) in moved {
            // An open "Release" under a new heading is not the one that the file once had as done.
            let done = self.item(id)?.done.as_ref();
            if rows[row].done || done.is_none_or(|done| !matches!(done.by, Actor::Imported { .. }))
            {
                self.pair(run, row, id);
            }
        }
        Ok(())
    }

    /// People reword a task and keep its number. When most rows would be such, this is another
    /// file under the same name, as the next feature's `tasks.md` is.
    fn match_retitled_rows(&mut self, run: &mut Run) -> Step<()> {
        let retitled = self.likely_matches(run, |marks| marks.by_id);
        if retitled.len() > 2.max(run.existing()) {
            return Ok(());
        }
        self.need_items(retitled.iter().map(|&(_, id)| id))?;
        for (row, id) in retitled {
            self.pair_retitled(run, row, id)?;
        }
        Ok(())
    }

    pub(super) fn pair_retitled(&mut self, run: &mut Run, row: usize, id: ItemId) -> Step<()> {
        let here = text::excerpt(&self.item(id)?.title);
        let warning = format!(
            "was taken for \"{here}\", which came in under its id. If it is other work, \
             import it with another source"
        );
        run.warn(&run.import.plan.items[row], &warning);
        self.pair(run, row, id);
        Ok(())
    }

    /// The unmatched rows whose weaker mark leads to an item that no other row is.
    fn likely_matches(
        &self,
        run: &Run,
        mark: fn(&Marks) -> Option<Origin>,
    ) -> Vec<(usize, ItemId)> {
        let mut taken: HashSet<_> = run.ids.iter().flatten().copied().collect();
        let unmatched = (0..run.ids.len()).filter(|&row| run.ids[row].is_none());
        let marked = |row| Some((row, *self.facts.origins.get(&mark(&run.outline.marks[row])?)?));
        unmatched.filter_map(marked).filter(|&(_, id)| taken.insert(id)).collect()
    }

    /// Records that the row is this item, for this import and for later ones.
    pub(super) fn pair(&mut self, run: &mut Run, row: usize, id: ItemId) {
        self.changes.origins.extend(run.outline.marks[row].left().map(|origin| (origin, id)));
        run.ids[row] = Some(id);
    }
}
