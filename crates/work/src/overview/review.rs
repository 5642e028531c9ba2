//! The tasks that agents ticked and no person has looked over.

use accounts::Access;
use lists::{Item, Note, Proof};

use super::Whose;
use crate::{Fault, Work};

const SHOWN: usize = 50;
/// Among how many of a task's newest notes the one left with its tick is looked for.
const NOTES: usize = 3;

#[derive(Debug)]
pub struct Ticked {
    pub item: Item,
    /// The last that the agent wrote on it in this round.
    pub note: Option<Note>,
    pub proof: Proof,
}

impl Work {
    /// Worst first and then newest first, and whether there are more.
    pub async fn to_review(
        &self,
        access: &Access,
        whose: Whose,
    ) -> Result<(Vec<Ticked>, bool), Fault> {
        let (mut tx, entry) = self.look(access).await?;
        let mut items = tx.worst_to_review(whose.person(access), SHOWN + 1).await?;
        let more = items.len() > SHOWN;
        items.truncate(SHOWN);
        let proofs = crate::proofs::load(&mut tx, Some(&entry.head), &items).await?;
        let noted = items.iter().filter(|item| item.notes > 0).map(|item| (item.id, NOTES));
        let notes = tx.newest_notes(&noted.collect::<Vec<_>>()).await?;
        tx.commit().await?;
        let ticked = |(item, proof): (Item, _)| {
            let agent = item.done.as_ref().and_then(|done| done.by.session());
            let own =
                notes.iter().filter(|(id, note)| *id == item.id && note.author.session() == agent);
            let earlier =
                item.reopened.as_ref().map_or(0, |it| it.note().unwrap_or(it.notes_before));
            let own = own.map(|(_, note)| note).filter(|note| note.number > earlier);
            let note = own.max_by_key(|note| note.number).cloned();
            Ticked { item, note, proof }
        };
        Ok((items.into_iter().zip(proofs).map(ticked).collect(), more))
    }
}
