//! Runs and runners, as the board and the APIs show them.

use std::collections::HashMap;

use accounts::Access;
use chrono::NaiveDate;
use lists::{
    Item, ItemId,
    run::{Run, RunId, Runner, State, Usage},
};
use store::ProjectTx;

use crate::{Fault, Work};

pub struct TaskRun {
    pub run: Run,
    pub task: Item,
}

pub struct RunFilter<'a> {
    pub states: &'a [State],
    pub task: Option<ItemId>,
    pub before: Option<RunId>,
    pub limit: usize,
}

impl Work {
    /// Newest first.
    pub async fn runs(
        &self,
        access: &Access,
        filter: RunFilter<'_>,
    ) -> Result<Vec<TaskRun>, Fault> {
        let (mut tx, before) = (self.open(access).await?, filter.before.unwrap_or(RunId::MAX));
        let runs = match filter.task {
            None => tx.runs_in(filter.states, before, filter.limit).await?,
            Some(task) => {
                let all = tx.runs_of(&[task], usize::MAX).await?.into_iter();
                let fits = |run: &Run| run.id < before && filter.states.contains(&run.state);
                all.filter(fits).take(filter.limit).collect()
            }
        };
        with_tasks(tx, runs).await
    }

    /// The caller's runs that have failed, or wait for their approval.
    pub async fn runs_needing(&self, access: &Access) -> Result<Vec<TaskRun>, Fault> {
        let mut tx = self.open(access).await?;
        let runs = tx.halted_runs(access.caller().person.id).await?;
        let mut found = with_tasks(tx, runs).await?;
        found.retain(|it| it.run.needs_its_person(&it.task));
        Ok(found)
    }

    /// The runs of each of these tasks, newest first.
    pub async fn runs_of(&self, access: &Access, tasks: &[ItemId]) -> Result<Vec<Run>, Fault> {
        let mut tx = self.open(access).await?;
        let runs = tx.runs_of(tasks, usize::MAX).await?;
        tx.commit().await.map(|()| runs)
    }

    /// Those that are present, and those for which a run waits.
    pub async fn runners(&self, access: &Access) -> Result<Vec<Runner>, Fault> {
        let mut tx = self.open(access).await?;
        let runners = tx.runners(None).await?;
        tx.commit().await.map(|()| runners)
    }

    /// Newest first, each by its first day in UTC.
    pub async fn usage_by_month(&self, access: &Access) -> Result<Vec<(NaiveDate, Usage)>, Fault> {
        let mut tx = self.open(access).await?;
        let months = tx.usage_by_month().await?;
        tx.commit().await.map(|()| months)
    }
}

async fn with_tasks(mut tx: ProjectTx, runs: Vec<Run>) -> Result<Vec<TaskRun>, Fault> {
    let ids = Vec::from_iter(runs.iter().map(|run| run.task));
    let tasks = if ids.is_empty() { Vec::new() } else { tx.items(&ids).await? };
    tx.commit().await?;
    let tasks: HashMap<_, _> = tasks.into_iter().map(|task| (task.id, task)).collect();
    let with_task = |run: Run| Some(TaskRun { task: tasks.get(&run.task)?.clone(), run });
    Ok(runs.into_iter().filter_map(with_task).collect())
}
