//! What notes said before they were edited.

use accounts::Access;
use lists::{ItemId, NoteVersion};

use crate::{Fault, Work};

impl Work {
    /// The numbers of the item's notes that have been edited.
    pub async fn edited_notes(&self, access: &Access, item: ItemId) -> Result<Vec<i32>, Fault> {
        let (mut tx, _) = self.look(access).await?;
        let numbers = tx.edited_notes(item).await?;
        tx.commit().await.map(|()| numbers)
    }

    /// Up to `limit` earlier versions of an item's note, newest first, after the first `skip`.
    pub async fn note_versions(
        &self,
        access: &Access,
        note: (ItemId, i32),
        skip: usize,
        limit: usize,
    ) -> Result<Vec<NoteVersion>, Fault> {
        let (mut tx, _) = self.look(access).await?;
        let versions = tx.note_versions(note, skip, limit).await?;
        tx.commit().await.map(|()| versions)
    }
}
