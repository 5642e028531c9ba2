//! Which rows of a plan are here already.

use std::collections::HashSet;

use super::Outline;
use crate::{
    Actor, Import, ItemId, PlanItem,
    rules::{Draft, Step, Want},
};

impl Draft<'_> {
    /// For each row, the item that it already is.
    pub(super) fn match_rows(
        &mut self,
        import: &Import,
        outline: &Outline,
    ) -> Step<Vec<Option<ItemId>>> {
        let rows = &import.plan.items;
        let has_items = self.keys_used > 0;
        if !has_items {
            return Ok(vec![None; rows.len()]);
        }
        let exported = rows.iter().filter_map(|row| Some(Want::Item(row.past.as_ref()?.key.id)));
        self.need(outline.sought().map(Want::Origin).chain(exported))?;
        let found =
            |(at, row)| outline.find(at, &self.facts.origins).or_else(|| self.own_item(row));
        let mut ids: Vec<_> = rows.iter().enumerate().map(found).collect();
        self.match_moved_rows(import, outline, &mut ids)?;
        Ok(ids)
    }

    /// The item that a row still is, when a project's export is imported into that project.
    fn own_item(&self, row: &PlanItem) -> Option<ItemId> {
        let past = row.past.as_ref()?;
        self.stored(past.key.id).filter(|item| item.added_at == past.added_at).map(|item| item.id)
    }

    /// People move a line to "Done", rename a heading and renumber tasks. Such a row is known by
    /// its title, if this is a file that was imported before: it has a source's name, or a row
    /// that stayed put, or mostly titles that are known.
    fn match_moved_rows(
        &mut self,
        import: &Import,
        outline: &Outline,
        ids: &mut [Option<ItemId>],
    ) -> Step<()> {
        let rows = &import.plan.items;
        let taken: HashSet<_> = ids.iter().flatten().copied().collect();
        let unmatched = (0..rows.len()).filter(|&row| ids[row].is_none());
        let namesake = |row| Some((row, *self.facts.origins.get(&outline.title_mark(row)?)?));
        let moved: Vec<_> =
            unmatched.filter_map(namesake).filter(|(_, id)| !taken.contains(id)).collect();
        let is_named = import.options.source.as_ref().is_some_and(|name| !name.trim().is_empty());
        if !is_named && taken.is_empty() && moved.len() <= 2.max(rows.len() / 2) {
            return Ok(());
        }
        self.need_items(moved.iter().map(|&(_, id)| id))?;
        for (row, id) in moved {
            // An open "Release" under a new heading is not the one that the file once had as done.
            let done = self.item(id)?.done.as_ref();
            if rows[row].done || done.is_none_or(|done| !matches!(done.by, Actor::Imported { .. }))
            {
                ids[row] = Some(id);
                self.changes.origins.extend(outline.marks(row).map(|origin| (origin, id)));
            }
        }
        Ok(())
    }
}
