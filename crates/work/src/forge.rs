//! Takes in what a forge tells. No caller stands behind it, so each step takes a transaction, which no
//! door can make.

use evidence::Verdict;
use lists::{
    Actor, ItemId, Pull,
    rules::{self, Changes, Facts, Halt, IssueSighting, Reported, Sighting, Turn},
};
use store::{Entry, Intent, ProjectTx, Record, Tick};

use crate::{Fault, Work, decide::decide};

impl Work {
    pub async fn see_pull(&self, tx: ProjectTx, seen: &Sighting) -> Result<(), Fault> {
        let (mut tx, entry) = self.enter_unasked(tx).await?;
        let mut ticks = tx.ticks(&seen.items()).await?;
        let mut reported = reported(&ticks);
        for tick in ticks
            .iter_mut()
            .filter(|it| seen.given.contains_key(&it.item) || seen.linked.contains(&it.item))
        {
            reported
                .verdicts
                .extend(give_way(tick, &seen.pull).map(|verdict| (tick.item, verdict)));
        }
        let rule = |facts: &Facts, turn: &Turn| rules::see_pull(facts, turn, seen, &reported);
        self.take_in(tx, &entry, &seen.pull.forge, ticks, rule).await
    }

    /// For a task whose tick is new, or whose branch the program has found to be pushed.
    pub async fn weigh_pulls(&self, tx: ProjectTx, forge: &str, task: ItemId) -> Result<(), Fault> {
        let (mut tx, entry) = self.enter_unasked(tx).await?;
        let ticks = tx.ticks(&[task]).await?;
        let reported = reported(&ticks);
        let rule = |facts: &Facts, turn: &Turn| rules::weigh_pulls(facts, turn, task, &reported);
        self.take_in(tx, &entry, forge, ticks, rule).await
    }

    pub async fn see_issue(&self, tx: ProjectTx, seen: &IssueSighting) -> Result<(), Fault> {
        let (tx, entry) = self.enter_unasked(tx).await?;
        let rule = |facts: &Facts, turn: &Turn| rules::see_issue(facts, turn, seen);
        self.take_in(tx, &entry, &seen.issue.forge, Vec::new(), rule).await
    }

    pub(crate) async fn enter_unasked(
        &self,
        mut tx: ProjectTx,
    ) -> Result<(ProjectTx, Entry), Fault> {
        let mut entry = tx.enter(Intent::Write, None, None).await?;
        if entry.lapse_due {
            let (org, project) = (tx.org(), tx.id());
            self.settle(tx, None).await?;
            tx = self.db.tenant(org, None).await?.project(project);
            entry = tx.enter(Intent::Write, None, None).await?;
        }
        Ok((tx, entry))
    }

    async fn take_in(
        &self,
        mut tx: ProjectTx,
        entry: &Entry,
        forge: &str,
        mut ticks: Vec<Tick>,
        rule: impl Fn(&Facts, &Turn) -> Result<Changes, Halt>,
    ) -> Result<(), Fault> {
        let actor = Actor::Forge { forge: forge.to_owned(), user: None, is_outsider: false };
        let turn = Turn::without_session(actor, entry.now);
        let changes = decide(&mut tx, &entry.head, &turn, |facts| rule(facts, &turn))
            .await?
            .map_err(|refusal| {
                Fault::Unfit(format!(
                    "The project did not take it in ({}). It may be full.",
                    refusal.code()
                ))
            })?;
        // The program is told of its ticks from these rows, and Needs you finds lost work by them.
        ticks.retain(|tick| {
            changes.pulls.contains_key(&tick.item)
                || changes.items.iter().any(|it| it.id == tick.item)
        });
        for (item, done) in
            changes.items.iter().filter_map(|item| Some((&**item, item.done.as_ref()?)))
        {
            let tick = ticks.iter_mut().find(|tick| tick.item == item.id);
            match (tick.map(|tick| tick.followed.as_mut()), item.branch()) {
                (Some(Some(followed)), Some(branch)) => {
                    (followed.state, followed.reverted) = (branch.state, branch.reverted);
                }
                (tick, _) if tick.is_some() || item.is_lost() => {
                    tx.mark_lost(item.id, done, item.is_lost()).await?;
                }
                _ => {}
            }
        }
        if changes.items.is_empty() && changes.pulls.is_empty() {
            return tx.commit().await;
        }
        tx.save_ticks(&ticks).await?;
        self.finish(tx, &Record::new(turn, changes)).await
    }
}

fn reported(ticks: &[Tick]) -> Reported {
    let followed = ticks.iter().filter_map(|tick| Some((tick.item, tick.followed.clone()?)));
    Reported { followed: followed.collect(), ..Reported::default() }
}

/// What the program last saw of this pull request would go stale once its computer is off.
fn give_way(tick: &mut Tick, pull: &Pull) -> Option<Verdict> {
    let evidence = tick.evidence.as_mut()?;
    evidence.pull_request.take_if(|own| pull.is_told_of_by(own))?;
    Some(evidence.verdict())
}
