//! A person's word on runs: start these, and stop that.

use std::collections::{HashMap, HashSet};

use accounts::Access;
use evidence::Verdict;
use lists::{
    Actor, Assignee, Item, KeyAt, Kind, Letter, Refusal, Review, Seq, limits,
    run::{Approval, Run, RunId, Runner, State, Why, wire::Release},
    text::excerpt,
};
use store::{Entry, Intent, ProjectTx};

use crate::{Fault, Work};

/// Tasks to release, with their open subtasks.
#[derive(Default)]
pub struct Selection {
    pub keys: Vec<KeyAt>,
    pub section: Option<(Option<Letter>, String)>,
}

#[derive(Debug, Default)]
pub struct Released {
    /// Queued by this, or let go on.
    pub queued: usize,
    /// They had a run already.
    pub under_way: usize,
    /// They are a person's, or no open task.
    pub unfit: usize,
    /// One of the person's runners is there to take them.
    pub has_runner: bool,
}

impl Work {
    /// Start, on the board. `seen` is the event that the person's page had reached.
    pub async fn start_runs(
        &self,
        access: &Access,
        selection: &Selection,
        seen: Option<Seq>,
    ) -> Result<Result<Released, Refusal>, Fault> {
        if !access.caller().is_human() {
            return Ok(Err(Refusal::invalid("Only a person starts a run, on the board.")));
        }
        self.release(access, selection, seen, None).await
    }

    /// A runner's own command line releases to that runner alone.
    pub(super) async fn release_to(
        &self,
        access: &Access,
        runner: &Runner,
        Release { keys, section }: &Release,
    ) -> Result<Result<(), Refusal>, Fault> {
        let keys = keys.iter().map(|&key| key.into()).collect();
        let selection = Selection { keys, section: section.clone().map(|name| (None, name)) };
        Ok(self.release(access, &selection, None, Some(runner)).await?.map(drop))
    }

    async fn release(
        &self,
        access: &Access,
        selection: &Selection,
        seen: Option<Seq>,
        aimed: Option<&Runner>,
    ) -> Result<Result<Released, Refusal>, Fault> {
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        if let Some(reason) = refusal_to_write(access, &entry) {
            return Ok(Err(reason));
        }
        let mut tasks = match selected(&mut tx, selection).await? {
            Ok(tasks) => tasks,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (person, approval) = (&access.caller().person, approval(&mut tx, &entry, seen).await?);
        let mut runners = tx.runners(None).await?;
        runners.retain(|it| it.is_present && it.person.id == person.id);
        let (named, has_runner) = (tasks.len(), runners.iter().any(|it| !it.is_aimed()));
        tasks.retain(|task| is_fit(task) && task.added_at <= approval.at);
        let mut released =
            Released { unfit: named - tasks.len(), has_runner, ..Released::default() };
        let latest = tx.runs_of(&Vec::from_iter(tasks.iter().map(|it| it.id)), 1).await?;
        let mut latest: HashMap<_, _> = latest.into_iter().map(|run| (run.task, run)).collect();
        let is_present = |run: &Run| runners.iter().any(|it| run.is_on(it.id));

        let (mut changed, mut touched, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for task in &tasks {
            let aimed_host = aimed.map(Runner::host);
            let has_failed = task.verdict() == Some(Verdict::CheckFailed);
            match latest.remove(&task.id) {
                run if task.done.is_some()
                    && !has_failed
                    && run
                        .as_ref()
                        .is_none_or(|it| matches!(it.state, State::Done | State::Stopped)) =>
                {
                    released.unfit += 1;
                }
                Some(run) if !run.state.is_live() => {
                    // Try again goes on in the same worktree, if that can be had.
                    let is_general = |it: &Runner| run.is_on(it.id) && !it.is_aimed();
                    let own = runners.iter().find(|it| is_general(it)).map(Runner::host);
                    fresh.push((task, aimed_host.or(own)));
                }
                None => fresh.push((task, aimed_host)),
                Some(run) if run.person.id != person.id => released.under_way += 1,
                Some(mut run) if aimed.is_some_and(|it| run.rounds > 0 && !run.is_on(it.id)) => {
                    if is_present(&run) || run.state == State::Working {
                        released.under_way += 1;
                    } else {
                        run.set(State::Stopped, Why::RunnerLost);
                        changed.push(run);
                        fresh.push((task, aimed_host));
                    }
                }
                Some(mut run) => {
                    run.approval = run.approval.max(approval);
                    run.host = aimed_host.or(run.host);
                    if run.awaits_approval() {
                        run.go_on(Why::Approved);
                        released.queued += 1;
                        changed.push(run);
                    } else {
                        *if aimed.is_some() {
                            &mut released.queued
                        } else {
                            &mut released.under_way
                        } += 1;
                        touched.push(run);
                    }
                }
            }
        }
        released.queued += fresh.len();
        if released.queued == 0 && (aimed.is_some() || released.under_way == 0) {
            return Ok(Err(nothing_to_start(&released)));
        }
        let first = tx.next_run_ids(fresh.len()).await?;
        changed.extend((first..).zip(fresh).map(|(id, (task, host))| Run {
            host,
            ..Run::new(id, task, person.clone(), approval, entry.now)
        }));
        tx.save_runs(&touched).await?;
        self.commit_runs(tx, &entry, actor(access), changed).await.map(|()| Ok(released))
    }

    /// Its credential ends at once, and its runner ends its process. False if it was over already,
    /// and none if there is no such run.
    pub async fn stop_run(
        &self,
        access: &Access,
        id: RunId,
    ) -> Result<Result<Option<bool>, Refusal>, Fault> {
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        if let Some(reason) = refusal_to_write(access, &entry) {
            return Ok(Err(reason));
        }
        let Some(mut run) = tx.run_by_id(id).await? else {
            return Ok(Ok(None));
        };
        // Stopping a failed one dismisses it.
        if !run.state.is_live() && run.state != State::Failed {
            return tx.commit().await.map(|()| Ok(Some(false)));
        }
        run.set(State::Stopped, Why::StoppedBy { name: access.caller().person.name.clone() });
        self.commit_runs(tx, &entry, actor(access), vec![run]).await.map(|()| Ok(Some(true)))
    }
}

fn refusal_to_write(access: &Access, entry: &Entry) -> Option<Refusal> {
    let withdrawn = (!entry.may_write).then_some(lists::ReadOnly::Withdrawn);
    access.read_only().or(withdrawn).map(Refusal::ReadOnly)
}

/// A token's doing is not a person's word.
fn actor(access: &Access) -> Actor {
    let caller = access.caller();
    if caller.is_human() { Actor::Person(caller.person.clone()) } else { Actor::Crewlist }
}

async fn approval(tx: &mut ProjectTx, entry: &Entry, seen: Option<Seq>) -> Result<Approval, Fault> {
    let Some(seq) = seen.filter(|&seq| seq < entry.head.last_event) else {
        return Ok(Approval { seq: entry.head.last_event, at: entry.now });
    };
    let last_seen = tx.history(None, seq, 1).await?.pop();
    Ok(Approval { seq, at: last_seen.map(|event| event.at).unwrap_or_default() })
}

fn is_fit(task: &Item) -> bool {
    task.kind() == Kind::Task
        && task.deleted_with.is_none()
        && (task.is_open() || task.review == Some(Review::Pending))
        && !matches!(task.assignee, Some(Assignee::Person(_)))
}

fn nothing_to_start(released: &Released) -> Refusal {
    Refusal::invalid(if released.under_way > 0 {
        "That already has a run. Stop it first, under Runs on the board."
    } else {
        "Nothing there can be run. Choose an open task that is not for a person."
    })
}

async fn selected(
    tx: &mut ProjectTx,
    selection: &Selection,
) -> Result<Result<Vec<Item>, Refusal>, Fault> {
    if let Err(refusal) = limits::BULK.check(selection.keys.len()) {
        return Ok(Err(refusal));
    }
    let ids = Vec::from_iter(selection.keys.iter().map(|it| it.key.id));
    let named: HashMap<_, _> = tx.items(&ids).await?.into_iter().map(|it| (it.id, it)).collect();
    let mut tasks = Vec::new();
    for &KeyAt { key, version } in &selection.keys {
        match named.get(&key.id) {
            Some(task) if version.is_none_or(|it| it == task.revision.current) => {
                tasks.push(task.clone());
            }
            Some(_) => {
                let said = format!(
                    "{key} was changed meanwhile, so nothing was started. Look, then try again."
                );
                return Ok(Err(Refusal::invalid(said)));
            }
            None => {
                return Ok(Err(Refusal::invalid(format!(
                    "There is no {key} here. Check the key."
                ))));
            }
        }
    }
    if let Some((list, name)) = &selection.section {
        let within = tx.open_tasks_in(*list, name).await?;
        if within.is_empty() {
            let said =
                format!("No section \"{}\" has an open task. Check its name.", excerpt(name));
            return Ok(Err(Refusal::invalid(said)));
        }
        tasks.extend(within);
    }
    let (mut seen, mut all) = (HashSet::new(), Vec::new());
    while !tasks.is_empty() {
        tasks.retain(|task| seen.insert(task.id));
        let parents = tasks.iter().filter(|it| it.derived.open_subtasks > 0).map(|it| it.id);
        let mut subtasks = tx.subtasks(&Vec::from_iter(parents), None).await?;
        subtasks.retain(Item::is_open);
        all.extend(std::mem::replace(&mut tasks, subtasks));
    }
    Ok(limits::BULK.check(all.len()).map(|()| all))
}
