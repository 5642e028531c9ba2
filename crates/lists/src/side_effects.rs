//! What a person's change would do beyond what it says. They are asked first.

use crate::{ItemId, Mention, shown::digest};

#[derive(Clone, Debug, PartialEq)]
pub enum SideEffect {
    /// This finished work rests on the answer that is replaced.
    Reopens(Vec<Mention>),
    /// Deleting a question or request stops it holding back this work.
    Frees(Vec<Mention>),
    /// In another list a question has no options and no answer.
    EndsQuestion,
    /// What was declined becomes an open task, which an agent may take.
    TakesBackNo,
    /// A claimed task becomes a question or request.
    EndsClaim,
}

/// Each with the item that it comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SideEffects(pub Vec<(Mention, SideEffect)>);

impl SideEffects {
    /// A confirmation carries this, so it covers nothing that came after it was shown.
    pub fn token(&self) -> String {
        let mut all: Vec<(ItemId, u8, Vec<ItemId>)> = Vec::new();
        for (item, effect) in &self.0 {
            let (kind, work) = match effect {
                SideEffect::Reopens(work) => (0, &work[..]),
                SideEffect::Frees(work) => (1, &work[..]),
                SideEffect::EndsQuestion => (2, &[][..]),
                SideEffect::TakesBackNo => (3, &[][..]),
                SideEffect::EndsClaim => (4, &[][..]),
            };
            let mut work: Vec<_> = work.iter().map(|item| item.key.key.id).collect();
            work.sort_unstable();
            all.push((item.key.key.id, kind, work));
        }
        all.sort_unstable();
        format!("{:x}", digest(all))
    }

    pub fn are_agreed_to(&self, token: Option<&str>) -> bool {
        self.0.is_empty() || token == Some(&self.token())
    }
}
