//! The tasks that agents ticked and no person has looked over.

use std::cmp::Reverse;

use accounts::Access;
use lists::{Item, Note};

use super::Whose;
use crate::{Fault, Work};

const SHOWN: usize = 50;
/// Among how many of a task's newest notes the one left with its tick is looked for.
const NOTES: usize = 3;

#[derive(Debug)]
pub struct Ticked {
    pub item: Item,
    /// The last that the agent wrote on it.
    pub note: Option<Note>,
}

impl Work {
    /// Newest first, and whether there are more.
    pub async fn to_review(
        &self,
        access: &Access,
        whose: Whose,
    ) -> Result<(Vec<Ticked>, bool), Fault> {
        let (mut tx, _) = self.look(access).await?;
        let mut items = tx.ticked_for(whose.person(access), SHOWN + 1).await?;
        let more = items.len() > SHOWN;
        items.truncate(SHOWN);
        items.sort_by_key(|item| Reverse(item.done.as_ref().map(|done| done.seq)));
        let noted = items.iter().filter(|item| item.notes > 0).map(|item| (item.id, NOTES));
        let notes = tx.newest_notes(&noted.collect::<Vec<_>>()).await?;
        tx.commit().await?;
        let ticked = |item: Item| {
            let agent = item.done.as_ref().and_then(|done| done.by.session());
            let own =
                notes.iter().filter(|(id, note)| *id == item.id && note.author.session() == agent);
            let note = own.map(|(_, note)| note).max_by_key(|note| note.number).cloned();
            Ticked { item, note }
        };
        Ok((items.into_iter().map(ticked).collect(), more))
    }
}
