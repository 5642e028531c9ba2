//! What lies around a run's task: the text that its agent would read, and the work that it builds on.

use std::collections::HashMap;

use evidence::{GitState, wire::EVERYONE};
use lists::{
    Item, Kind,
    run::{Run, Runner, Situation, Trust, Why, wire::Foundation},
};
use store::ProjectTx;

use crate::Fault;

/// In the order of the runs.
pub(super) async fn situations(tx: &mut ProjectTx, runs: &[Run]) -> Result<Vec<Situation>, Fault> {
    if runs.is_empty() {
        return Ok(Vec::new());
    }
    let ids =
        Vec::from_iter(runs.iter().flat_map(|run| run.asked.iter().copied().chain([run.task])));
    let items: HashMap<_, _> = tx.items(&ids).await?.into_iter().map(|it| (it.id, it)).collect();
    let with_pulls = Vec::from_iter(items.values().filter(|it| it.had_pulls).map(|it| it.id));
    let mut pulls = tx.links(&with_pulls).await?;
    let situation = |run: &Run| {
        let task = items.get(&run.task).ok_or_else(|| Fault::corrupt("a run has no task"))?;
        Ok(Situation {
            task: task.clone(),
            asked: run.asked.iter().filter_map(|id| items.get(id).cloned()).collect(),
            pulls: pulls.remove(&run.task).unwrap_or_default(),
        })
    };
    runs.iter().map(situation).collect()
}

pub(super) async fn situation(tx: &mut ProjectTx, run: &Run) -> Result<Situation, Fault> {
    Ok(situations(tx, std::slice::from_ref(run)).await?.remove(0))
}

pub(super) struct Surroundings {
    pub situation: Situation,
    ancestors: Vec<Item>,
    /// Its needs, its ancestors' needs, and its subtasks.
    before: Vec<Item>,
}

impl Surroundings {
    pub async fn of(tx: &mut ProjectTx, run: &Run) -> Result<Self, Fault> {
        let situation = situation(tx, run).await?;
        let (task, mut ancestors) = (&situation.task, Vec::<Item>::new());
        while let Some(parent) = ancestors.last().unwrap_or(task).parent {
            let parent = tx.items(&[parent]).await?.pop();
            ancestors.push(parent.ok_or_else(|| Fault::corrupt("a subtask has no parent"))?);
        }
        let needs = ancestors.iter().chain([task]).flat_map(|it| &it.needs).map(|need| need.id);
        let mut before = tx.items(&Vec::from_iter(needs)).await?;
        if task.derived.had_subtasks {
            before.extend(tx.done_subtasks(&[task.id]).await?);
        }
        before.retain(|item| item.deleted_with.is_none());
        Ok(Self { situation, ancestors, before })
    }

    /// Why the run has to wait for its person's tap, if it does.
    pub async fn objection(
        &self,
        tx: &mut ProjectTx,
        run: &Run,
        trusts: &[String],
    ) -> Result<Option<Why>, Fault> {
        let Situation { task, asked, .. } = &self.situation;
        let all = [task].into_iter().chain(asked).chain(&self.ancestors).chain(&self.before);
        let items = Vec::from_iter(all.cloned());
        let mut events = tx.events_of(&Vec::from_iter(items.iter().map(|it| it.id))).await?;
        if let Some(session) = run.session {
            events.extend(tx.messages_for(session, run.approval.seq).await?);
        }
        let writers = Vec::from_iter(events.iter().filter_map(|event| event.actor.session()));
        let trust = Trust {
            person: run.person.id,
            sessions: tx.run_sessions(run.person.id, &writers).await?,
            named: tx.members_with(trusts).await?,
            everyone: trusts.iter().any(|who| who == EVERYONE),
        };
        Ok(trust.objection(run.approval, &items, &events, tx.instructions().await?.as_ref()))
    }

    /// The work that the worktree must hold. None while some of it is still being made, or lies only
    /// on another runner's computer.
    pub async fn foundations(
        &self,
        tx: &mut ProjectTx,
        runner: &Runner,
    ) -> Result<Option<Vec<Foundation>>, Fault> {
        let tasks = Vec::from_iter(self.before.iter().filter(|it| it.kind() == Kind::Task));
        let ids = Vec::from_iter(tasks.iter().copied().chain(&self.ancestors).map(|it| it.id));
        let (runs, ticks) = (tx.runs_of(&ids, 1).await?, tx.ticks(&ids).await?);
        let is_here =
            |run: &Run| run.host.as_ref().is_some_and(|it| it.clone == runner.profile.clone);
        let mut found = Vec::new();
        for ancestor in self.ancestors.iter().rev() {
            let run = runs.iter().find(|run| run.task == ancestor.id && is_here(run));
            let commit = run.and_then(|run| run.progress.commit.clone());
            let task = ancestor.key();
            found.extend(commit.map(|it| Foundation { task, is_merged: false, commit: Some(it) }));
        }
        for task in tasks.into_iter().filter(|task| task.done.is_some()) {
            let run = runs.iter().find(|run| run.task == task.id);
            if run.is_some_and(|run| run.state.is_live()) {
                return Ok(None);
            }
            let state = task.branch().map(|branch| branch.state);
            let tick = task.done.as_ref().map(|done| done.seq);
            let commit = match run.filter(|run| run.tick == tick) {
                Some(run) if !is_here(run) && state == Some(GitState::OnBranch) => return Ok(None),
                Some(run) if is_here(run) || state.is_some() => run.progress.commit.clone(),
                _ if state.is_none() => continue,
                _ => ticks
                    .iter()
                    .find(|it| it.item == task.id)
                    .and_then(|it| it.followed.as_ref()?.work.clone()),
            };
            let is_merged = state == Some(GitState::Merged);
            found.push(Foundation { task: task.key(), is_merged, commit });
        }
        Ok(Some(found))
    }
}
