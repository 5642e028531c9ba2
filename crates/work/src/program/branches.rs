//! Ticked work follows git, as the program sees it.

use accounts::Access;
use evidence::{
    GitState,
    wire::{Branches, Followed, MAX_REPORTS},
};
use lists::{Actor, Branch, Refusal, Seq, What, rules::Finding};
use store::{Intent, Tick};

use crate::{Fault, Work};

impl Work {
    /// A page of the ticks that are still to be followed, after the tick `after`.
    pub async fn branches(&self, access: &Access, after: Seq) -> Result<Branches, Fault> {
        let mut tx = self.open(access).await?;
        let ticks = tx.following(after, None, MAX_REPORTS).await?;
        tx.commit().await?;
        Ok(Branches { tasks: ticks.into_iter().filter_map(|tick| tick.followed).collect() })
    }

    /// Takes in what git shows. A finding about a tick that has since been undone is ignored.
    pub async fn report_branches(
        &self,
        access: &Access,
        found: &Branches,
    ) -> Result<Result<(), Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        if let Err(limit) = found.validate() {
            return Ok(Err(Refusal::invalid(limit)));
        }
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        let numbers: Vec<Seq> = found.tasks.iter().map(|task| task.tick).collect();
        let mut ticks = tx.following(0, Some(&numbers), MAX_REPORTS).await?;
        let mut findings = Vec::new();
        for tick in &mut ticks {
            if let Some(found) = found.tasks.iter().find(|task| task.tick == tick.seq) {
                findings.extend(take_in(tick, found));
            }
        }
        tx.save_ticks(&ticks).await?;
        self.learn(tx, &entry, Actor::Crewlist, &findings).await.map(|_| Ok(()))
    }
}

fn take_in(tick: &mut Tick, found: &Followed) -> Vec<Finding> {
    let Some(known) = &mut tick.followed else { return Vec::new() };
    let mut findings = Vec::new();
    if let Some(pull) =
        found.pull_request.as_ref().filter(|_| found.pull_request != known.pull_request)
    {
        known.pull_request = Some(pull.clone());
        if let Some(evidence) = &mut tick.evidence {
            evidence.pull_request = Some(pull.clone());
        }
        let what = What::PullRequest { pull: pull.clone() };
        findings.push(Finding::News { item: Some(tick.item), what, audience: None });
    }
    if known.state != GitState::Merged {
        known.work = found.work.clone().or(known.work.take());
        if (known.state, &known.branch) != (found.state, &found.branch) {
            (known.state, known.branch) = (found.state, found.branch.clone());
            findings.push(Finding::Branch(
                tick.item,
                Branch { name: found.branch.clone(), state: found.state },
            ));
        }
    }
    findings
}
