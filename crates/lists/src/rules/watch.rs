//! What follows from the program's reports.

use evidence::{GitState, Verdict};

use super::{Changes, Draft, Facts, Halt, Step, Turn, Want, refuse};
use crate::{Agent, Branch, Claim, Item, ItemId, Kind, Refusal, SessionId, What};

/// Something that the program's reports have shown.
#[derive(Clone, Debug)]
pub enum Finding {
    /// A ticked task's branch has a new state or name, or the task turns out to have changed nothing.
    Branch(ItemId, Option<Branch>),
    /// The evidence of a ticked task now says this.
    Verdict(ItemId, Verdict),
    /// An event that changes no item.
    News { item: Option<ItemId>, what: What, audience: Option<Vec<SessionId>> },
    /// The turn's session has stopped, and its claims go to this one, in this term of its lease.
    Heir(Agent, i32),
}

pub fn learn(facts: &Facts, turn: &Turn, findings: &[Finding]) -> Result<Changes, Halt> {
    let mut draft = Draft::new(facts, turn);
    draft.need_items(findings.iter().filter_map(|finding| match finding {
        Finding::Branch(id, _) | Finding::Verdict(id, _) => Some(*id),
        Finding::News { item, .. } => *item,
        Finding::Heir(..) => None,
    }))?;
    for finding in findings {
        match finding {
            Finding::Branch(id, branch) => draft.move_branch(*id, branch.as_ref())?,
            Finding::Verdict(id, verdict) => {
                let by_forge = draft.item(*id)?.done.as_ref().and_then(|done| done.by_forge());
                draft.judge(*id, Some(*verdict), by_forge)?;
            }
            Finding::News { item, what, audience } => {
                draft.log(*item, what.clone()).audience.clone_from(audience);
            }
            Finding::Heir(heir, term) => draft.hand_over(heir, *term)?,
        }
    }
    draft.settle()?;
    draft.into_changes()
}

impl Draft<'_> {
    /// Asks for the reports on these items, where there can be any.
    pub(super) fn need_reports(&self, ids: impl Iterator<Item = ItemId>) -> Step<()> {
        let is_reported = |item: &&Item| {
            let was_anothers = item.claim.is_some() && item.holder() != self.session();
            item.kind() == Kind::Task
                && self.session().is_some()
                && (self.turn.watch.has_program() || was_anothers || !item.interruptions.is_empty())
        };
        self.need(
            ids.filter_map(|id| self.loaded(id))
                .filter(is_reported)
                .map(|item| Want::Reports(item.id)),
        )
    }

    pub(super) fn move_branch(&mut self, id: ItemId, branch: Option<&Branch>) -> Step<()> {
        let is_lost = branch.is_some_and(|branch| branch.state == GitState::Lost);
        let counts_differently = self.item(id)?.lost_branch().is_some() != is_lost;
        let item = if counts_differently { self.revise(id)? } else { self.touch(id)? };
        if let Some(done) = &mut item.done {
            done.branch = branch.cloned();
        }
        if let Some(branch) = branch {
            self.log(Some(id), What::Git { branch: branch.clone() });
        }
        Ok(())
    }

    pub(super) fn judge(
        &mut self,
        id: ItemId,
        program: Option<Verdict>,
        forge: Option<Verdict>,
    ) -> Step<()> {
        let Some(done) = &mut self.touch(id)?.done else { return Ok(()) };
        let before = done.verdict;
        done.judge(program, forge);
        let [before, verdict] =
            [before, done.verdict].map(|it| it.unwrap_or(Verdict::NothingReported));
        if before != verdict {
            self.log(Some(id), What::LateEvidence { verdict });
        }
        Ok(())
    }

    fn hand_over(&mut self, heir: &Agent, term: i32) -> Step<()> {
        let Some(me) = self.session() else { return Ok(()) };
        self.need([Want::HeldBy(me)])?;
        let held = self.all_loaded().filter(|item| item.holder() == Some(me));
        let mut held: Vec<_> = held.map(|item| (item.serial, item.id)).collect();
        held.sort_unstable();
        for (_, id) in held {
            if let Some(claim) = &mut self.touch(id)?.claim {
                *claim = Claim { holder: heir.clone(), since: claim.since, term };
            }
            self.log(Some(id), What::HandedOver { to: heir.clone() });
        }
        Ok(())
    }

    /// A person's tick on lost work counts it done after all.
    pub(super) fn count_done(&mut self, id: ItemId) -> Step<()> {
        if let Some(done) = &mut self.revise(id)?.done {
            done.branch = None;
        }
        self.log(Some(id), What::CountedDone);
        Ok(())
    }

    pub(super) fn refuse_if_lost(&self, item: &Item) -> Step<()> {
        match item.branch().filter(|_| item.is_lost() && !self.turn.actor.is_human()) {
            Some(branch) => {
                refuse(Refusal::IsLost { item: item.mention(), branch: Box::new(branch.clone()) })
            }
            None => Ok(()),
        }
    }
}
