//! Pointing out what one of our own exports says otherwise than the items that are here.

use super::Run;
use crate::{
    Item, PlanItem,
    rules::{Draft, Step},
};

impl Draft<'_> {
    pub(super) fn warn_of_differences(&self, run: &mut Run) -> Step<()> {
        let rows = run.import.plan.items.iter().zip(&run.ids);
        let is_ours = |row: &PlanItem| row.past.is_some() || row.exported.is_some();
        let pairs = rows.filter_map(|(row, id)| id.filter(|_| is_ours(row)).map(|id| (row, id)));
        self.need_items(pairs.clone().map(|(_, id)| id))?;
        let differing =
            pairs.filter(|&(row, id)| self.loaded(id).is_some_and(|it| differs(row, it))).count();
        if differing > 0 {
            run.warnings.push(format!(
                "The file has another title, state or field for {differing} of this project's items. An \
                 import changes no item that is here, so edit or tick those here"
            ));
        }
        Ok(())
    }
}

fn differs(row: &PlanItem, item: &Item) -> bool {
    let is_edited = |(name, value): (&String, &String)| {
        let is_kept = |name: &str| item.fields.get(name) == Some(value);
        // An import keeps the name of someone who is not here as `was-for`.
        !(name == "source-id" || is_kept(name) || name == "for" && is_kept("was-for"))
    };
    let is_done = row.past.as_ref().map_or(row.done, |it| it.done.is_some());
    let is_declined = row.exported.as_ref().is_some_and(|it| it.is_declined)
        || row.past.as_ref().is_some_and(|it| it.declined.is_some());
    let is_deleted_otherwise = row
        .past
        .as_ref()
        .is_some_and(|it| it.deleted_with.is_some() != item.deleted_with.is_some());
    item.title != row.title
        || (item.counted_done().is_some(), item.is_declined()) != (is_done, is_declined)
        || is_deleted_otherwise
        || row.fields.iter().any(is_edited)
}
