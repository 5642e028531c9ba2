//! Ticked work follows git, as the program sees it.

use accounts::Access;
use evidence::{
    GitState,
    wire::{Branches, Followed, MAX_REPORTS},
};
use lists::{Actor, Branch, Refusal, Seq, SessionId, What, rules::Finding};
use store::{Intent, Tick};

use crate::{Fault, Retry, Work, retry::stored_reply};

impl Work {
    /// A page of the ticks that are still to be followed, or else of the `merged` ones.
    pub async fn branches(
        &self,
        access: &Access,
        after: Seq,
        merged: bool,
    ) -> Result<Branches, Fault> {
        let mut tx = self.open(access).await?;
        let ticks = tx.following(after, merged, MAX_REPORTS).await?;
        tx.commit().await?;
        Ok(Branches { tasks: ticks.into_iter().filter_map(|tick| tick.followed).collect() })
    }

    /// Takes in what git shows. A finding about a tick that has since been undone is ignored.
    pub async fn report_branches(
        &self,
        access: &Access,
        found: &Branches,
        retry: Option<Retry>,
    ) -> Result<Result<(), Refusal>, Fault> {
        if let Some(reason) = access.read_only() {
            return Ok(Err(Refusal::ReadOnly(reason)));
        }
        if let Err(limit) = found.validate() {
            return Ok(Err(Refusal::invalid(limit)));
        }
        let retry = retry.map(|retry| retry.key(SessionId(0)));
        let (mut tx, entry) = self.enter(access, Intent::Write, None, retry.as_ref()).await?;
        if let Some(stored) = &entry.stored {
            return Ok(self
                .replay(access, stored, retry.as_ref())
                .await?
                .ok_or(Refusal::KeyReused));
        }
        let numbers: Vec<Seq> = found.tasks.iter().map(|task| task.tick).collect();
        let mut ticks = tx.followed_ticks(&numbers).await?;
        let links = match entry.head.has_forge {
            true => tx.links(&Vec::from_iter(ticks.iter().map(|tick| tick.item))).await?,
            false => Default::default(),
        };
        let mut findings = Vec::new();
        for tick in &mut ticks {
            if let Some(found) = found.tasks.iter().find(|task| task.tick == tick.seq) {
                let links = links.get(&tick.item).map_or(&[][..], Vec::as_slice);
                findings.extend(take_in(tick, found, links));
            }
        }
        tx.save_ticks(&ticks).await?;
        let reply = retry.as_ref().map(|key| stored_reply(access, key, "null".to_owned()));
        self.learn(tx, &entry, Actor::Crewlist, &findings, reply).await.map(|_| Ok(()))
    }
}

fn take_in(tick: &mut Tick, found: &Followed, links: &[lists::Link]) -> Vec<Finding> {
    let verdict = tick.verdict();
    let Some(known) = &mut tick.followed else { return Vec::new() };
    if found.empty && known.state == GitState::OnBranch {
        tick.followed = None;
        return vec![Finding::Branch(tick.item, None)];
    }
    let mut findings = Vec::new();
    if let Some(pull) =
        found.pull_request.as_ref().filter(|_| found.pull_request != known.pull_request)
    {
        known.pull_request = Some(pull.clone());
        // The forge itself has the last word on a pull request that it tells of.
        if !links
            .iter()
            .any(|link| link.tie() > lists::Tie::Mention && link.pull.is_told_of_by(pull))
        {
            if let Some(evidence) = &mut tick.evidence {
                evidence.pull_request = Some(pull.clone());
            }
            let what = What::PullRequest { pull: pull.clone() };
            findings.push(Finding::News { item: Some(tick.item), what, audience: None });
        }
    }
    let (was, now) = (Branch::from(&*known), Branch::from(found));
    // Merged work stays so for a finding that was made before the merge was known.
    if was.state != GitState::Merged || now.state == GitState::Merged || found.proof.is_some() {
        let (place, changes) = (known.place.clone(), std::mem::take(&mut known.changes));
        let pull_request = known.pull_request.take();
        *known = Followed { place, changes, pull_request, empty: false, ..found.clone() };
        findings.extend((was != now).then_some(Finding::Branch(tick.item, Some(now))));
    }
    findings
        .extend((tick.verdict() != verdict).then(|| Finding::Verdict(tick.item, tick.verdict())));
    findings
}
