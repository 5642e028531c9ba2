//! Rows whose source hands an id out again, as Backlog.md does once a task is archived.

use std::collections::HashSet;

use super::Run;
use crate::{
    ItemId,
    rules::{Draft, Step},
    text,
};

impl Draft<'_> {
    /// Decides, for each row that only its id leads to an item, whether it is that item reworded.
    pub(super) fn match_recurring_rows(
        &mut self,
        run: &mut Run,
        taken: &mut HashSet<ItemId>,
    ) -> Step<()> {
        let (rows, origins) = (&run.import.plan.items, &self.facts.origins);
        let holder = |row: usize| {
            let marks = &run.outline.marks[row];
            let of_any = origins.get(&marks.recurring.as_ref()?.of_any);
            marks.find(origins).map(|id| (row, id, of_any == Some(&id)))
        };
        let unmatched = (0..rows.len()).filter(|&row| run.ids[row].is_none());
        let holders: Vec<_> = unmatched.filter_map(holder).collect();
        self.need_items(holders.iter().map(|&(_, id, _)| id))?;
        for (row, id, left_sure_marks) in holders {
            let (given, item) = (&rows[row], self.item(id)?);
            let Some(recurrence) = &given.recurrence else { continue };
            let [title, here] = [&given.title, &item.title].map(|title| text::fold(title));
            let is_reworded = match (left_sure_marks, &recurrence.made) {
                _ if recurrence.has_recurred => false,
                (true, Some(_)) => false,
                (true, None) => are_alike(&title, &here),
                // Nothing tells what it was called when it came in, unless it is unchanged.
                (false, _) => are_alike(&title, &here) || item.changed_at > item.added_at,
            };
            if title == here && taken.insert(id) {
                self.pair(run, row, id);
            } else if is_reworded && taken.insert(id) {
                self.pair_retitled(run, row, id)?;
            }
        }
        Ok(())
    }
}

/// Whether most words of the shorter title are in the other.
fn are_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|title| {
        title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<HashSet<_>>()
    });
    one.intersection(&other).count() * 2 > one.len().min(other.len())
}
