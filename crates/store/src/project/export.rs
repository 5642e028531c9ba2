//! What an export reads before it starts.

use lists::{ItemId, Letter};

use super::{ProjectTx, parsed};
use crate::Fault;

/// An item's place in an export.
#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub id: ItemId,
    list: Letter,
    /// How many notes it has, by which an export sizes its batches.
    pub notes: usize,
}

impl ProjectTx {
    /// Every item, in the order of the lists.
    pub async fn all_items(&mut self, with_deleted: bool) -> Result<Vec<Listed>, Fault> {
        let rows: Vec<(i32, String, i32)> = self
            .query(
                "SELECT id, list, notes FROM items
                 WHERE org_id = $1 AND project_id = $2 AND ($3 OR deleted_with IS NULL)
                 ORDER BY list, place",
            )
            .bind(with_deleted)
            .fetch_all(self.conn())
            .await?;
        let listed = |(id, list, notes): (i32, String, i32)| {
            Ok(Listed {
                id: ItemId(id),
                list: parsed(&list)?,
                notes: notes.unsigned_abs() as usize,
            })
        };
        let mut all = rows.into_iter().map(listed).collect::<Result<Vec<_>, Fault>>()?;
        all.sort_by_key(|item| item.list.order());
        Ok(all)
    }
}
