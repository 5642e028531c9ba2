//! All that one call leaves behind, which commits together.

use lists::{
    CredentialId, Time,
    rules::{Changes, Turn},
};

use super::{Heard, RetryKey};

pub struct Record {
    pub turn: Turn,
    pub changes: Changes,
    pub heard: Heard,
    pub reply: Option<Reply>,
}

/// A reply that is kept for a retry.
pub struct Reply {
    pub credential: CredentialId,
    pub key: RetryKey,
    pub json: String,
}

impl Record {
    /// Of a change whose maker hears no news.
    pub fn new(turn: Turn, changes: Changes) -> Self {
        Self { turn, changes, heard: Heard::default(), reply: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.heard == Heard::default() && self.reply.is_none()
    }

    /// Set if its session ticked a task with evidence, whose next task's evidence begins then.
    pub(super) fn ticked_at(&self) -> Option<Time> {
        (!self.changes.ticks.is_empty()).then_some(self.turn.now)
    }

    pub(super) fn moves_seat(&self) -> bool {
        let Heard { cursor, listed, instructed, inbox, told: _ } = &self.heard;
        cursor.is_some()
            || *listed
            || instructed.is_some()
            || inbox.is_some()
            || self.ticked_at().is_some()
    }

    /// Whether it writes only items, and rows that no other call could touch.
    pub(super) fn only_adds(&self) -> bool {
        let Changes { removed_terms, removed_needs, removed_notes, .. } = &self.changes;
        removed_terms.is_empty()
            && removed_needs.is_empty()
            && removed_notes.is_empty()
            && self.heard.told.is_empty()
    }
}
