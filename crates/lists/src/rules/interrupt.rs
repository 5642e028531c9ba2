//! Ending a claim without a tick, so that whoever comes next knows that the work was begun.

use super::{Draft, Step, Want};
use crate::{Agent, Interruption, InterruptionCause, ItemId};

/// Every read of the item loads these. Its history has the rest.
const KEPT: usize = 5;

impl Draft<'_> {
    /// Loads where these items' holders are. Call it first to interrupt many in one round.
    pub fn locate_holders(&self, ids: impl IntoIterator<Item = ItemId>) -> Step<()> {
        let holders = ids.into_iter().filter_map(|id| self.loaded(id)?.holder());
        self.need(holders.filter(|&holder| Some(holder) != self.session()).map(Want::Whereabouts))
    }

    /// Ends the item's claim, if it has one, and gives the holder.
    pub fn interrupt(&mut self, id: ItemId, cause: InterruptionCause) -> Step<Option<Agent>> {
        self.locate_holders([id])?;
        let Some(claim) = self.item(id)?.claim.clone() else { return Ok(None) };
        // A session often claims first and branches after.
        let mut holder = claim.holder.clone();
        let me = self.turn.actor.agent().filter(|me| me.session == holder.session);
        if let Some(me) = me.filter(|me| me.checkout.is_some()) {
            holder = me.clone();
        } else if let Some(seen) = self.facts.whereabouts.get(&holder.session) {
            (holder.checkout, holder.branch) = (Some(seen.checkout.clone()), seen.branch.clone());
        }
        let note = self.new_notes.get(&id).and_then(|notes| notes.last()).map(|note| note.number);

        let at = self.turn.now;
        let item = self.touch(id)?;
        item.claim = None;
        item.interruptions.retain(|earlier| earlier.holder.session != holder.session);
        item.interruptions.push(Interruption { holder, since: claim.since, at, cause, note });
        item.interruptions.drain(..item.interruptions.len().saturating_sub(KEPT));
        Ok(Some(claim.holder))
    }
}
