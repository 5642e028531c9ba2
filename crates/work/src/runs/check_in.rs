//! A runner's two calls: the check-in, which tells and gets everything, and the wait between two.

use std::time::Duration;

use accounts::{Access, CredentialKind};
use lists::{
    Actor, Assignee, Item, Kind, Refusal, What,
    run::{
        Run, Runner, RunnerId, State, Why,
        wire::{CheckIn, Ending, Orders, Report, Standing, Watch},
    },
};
use sha2::{Digest, Sha256};
use store::{Entry, Intent, ProjectTx};
use tokio::time::{Instant, sleep, sleep_until};

use super::{dispatch::first_ready, surroundings::situation};
use crate::{Fault, Work};

/// Between two looks of one wait, however busy the project is.
const REST: Duration = Duration::from_millis(100);

fn runner_id(access: &Access, key: &str) -> RunnerId {
    let digest = Sha256::digest(format!("{} {key}", access.caller().person.id));
    RunnerId::from_be_bytes(std::array::from_fn(|at| digest[at])) & RunnerId::MAX
}

impl Work {
    /// It can be repeated, and its answer lost, at no cost but a round that is begun again.
    pub async fn check_in(
        &self,
        access: &Access,
        told: CheckIn,
    ) -> Result<Result<Orders, Refusal>, Fault> {
        if access.caller().kind == CredentialKind::Run {
            return Ok(Err(Refusal::invalid("A run can't be a runner. Add subtasks instead.")));
        }
        if let Err(refusal) = told.check() {
            return Ok(Err(refusal));
        }
        let (project, lease) = (access.project(), self.runner_lease());
        let aimed_at =
            told.release.as_ref().map(|_| access.caller().checked_at).or(told.profile.aimed_at);
        let runner = Runner {
            id: runner_id(access, &told.key),
            person: access.caller().person.clone(),
            profile: lists::run::Profile { aimed_at, ..told.profile.clone() },
            heard_at: access.caller().checked_at,
            is_present: !told.is_leaving,
        };
        if let Some(release) = &told.release
            && let Err(refusal) = self.release_to(access, &runner, release).await?
        {
            return Ok(Err(refusal));
        }
        let mut orders =
            Orders { lease_ms: lease.as_millis() as u64, aimed_at, ..Orders::default() };
        let (over, trusts_more) = self.take_reports(access, &runner, &told.reports).await?;
        for (run, ending) in over {
            orders.ended.extend(self.end_round(access, &run, ending).await?);
        }
        if trusts_more {
            self.reconsider(access).await?;
        }
        self.review_runs(project.org, project.id).await?;
        while orders.start.len() < usize::from(told.free)
            && let Some(assignment) = self.dispatch(access, &runner).await?
        {
            orders.start.push(assignment);
        }
        let mut tx = self.open(access).await?;
        orders.outlook = tx.outlook(&runner).await?;
        tx.commit().await?;
        let going = told.reports.iter().filter(|it| it.ending.is_none()).map(|it| it.run);
        orders.stop = going.filter(|run| !orders.outlook.working.contains(run)).collect();
        Ok(Ok(orders))
    }

    /// Gives the rounds that are over, and whether the runner now trusts someone new.
    async fn take_reports(
        &self,
        access: &Access,
        runner: &Runner,
        reports: &[Report],
    ) -> Result<(Vec<(Run, Ending)>, bool), Fault> {
        let (mut tx, lease) = (self.open(access).await?, self.runner_lease());
        let trusted = tx.runners(Some(runner.id)).await?.pop().map(|was| was.profile.trusts);
        let is_new = |who| trusted.as_ref().is_none_or(|all| !all.contains(who));
        let trusts_more = runner.profile.trusts.iter().any(is_new);
        tx.save_runner(runner, if runner.is_present { lease } else { Duration::ZERO }).await?;
        let working = tx.outlook(runner).await?.working;
        tx.commit().await?;

        let mut ids = [working, reports.iter().map(|report| report.run).collect()].concat();
        ids.sort_unstable();
        ids.dedup();
        let mut over = Vec::new();
        for id in ids {
            // A transaction each, so that no row is held while the project's lock holder waits for it.
            let mut tx = self.open(access).await?;
            let Some(run) = tx.run_by_id(id).await?.filter(|run| run.is_on(runner.id)) else {
                continue;
            };
            let report = reports.iter().find(|it| it.run == id && it.round == run.rounds);
            // Of a round that it says nothing of, the runner never heard, or it has restarted since.
            let ending = report.map_or(Some(Ending::Interrupted), |report| report.ending.clone());
            if let Some(report) = report {
                tx.save_progress(id, &report.progress).await?;
            }
            if ending.is_none() || run.state != State::Working {
                tx.renew_run(id, ending.is_none().then_some(lease)).await?;
            }
            tx.commit().await?;
            over.extend(ending.filter(|_| run.state == State::Working).map(|it| (run, it)));
        }
        Ok((over, trusts_more))
    }

    async fn end_round(
        &self,
        access: &Access,
        seen: &Run,
        ending: Ending,
    ) -> Result<Option<Standing>, Fault> {
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        let run = tx.run_by_id(seen.id).await?.filter(|run| run.rounds == seen.rounds);
        let Some(mut run) = run else { return tx.commit().await.map(|()| None) };
        tx.renew_run(run.id, None).await?;
        if run.state != State::Working {
            return tx.commit().await.map(|()| None);
        }
        let (has_asked, added) = contributions(&mut tx, &mut run).await?;
        let situation = situation(&mut tx, &run).await?;
        run.end_round(ending, &situation, has_asked);
        if !run.why.as_ref().is_some_and(Why::is_interruption) {
            run.heard = entry.head.last_event;
        }
        let standing =
            Standing { task: situation.task.key(), state: run.state, why: run.why.clone() };
        let mut runs = runs_for_subtasks(&mut tx, &entry, &run, added).await?;
        runs.insert(0, run);
        self.commit_runs(tx, &entry, Actor::Crewlist, runs).await.map(|()| Some(standing))
    }

    /// Queues the caller's runs that wait for approval. Each is held again unless its text is now trusted.
    async fn reconsider(&self, access: &Access) -> Result<(), Fault> {
        let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
        let mut held = tx.halted_runs(access.caller().person.id).await?;
        held.retain(Run::awaits_approval);
        held.iter_mut().for_each(|run| run.set(State::Queued, Why::Approved));
        self.commit_runs(tx, &entry, Actor::Crewlist, held).await
    }

    /// Returns when a check-in would bring something new, or is due to renew the lease. It holds no
    /// database connection meanwhile.
    pub async fn await_orders(&self, access: &Access, asked: &Watch) -> Result<(), Fault> {
        let (project, until) = (access.project(), Instant::now() + self.runner_lease() / 4);
        let mut watch = self.bus.watch(project.org, project.id);
        loop {
            let fresh = self.accounts.access(access.caller(), project.org, project.id).await?;
            let Some(access) = fresh.filter(|it| it.read_only().is_none()) else { return Ok(()) };
            self.review_runs(project.org, project.id).await?;
            let mut tx = self.open(&access).await?;
            let runner = tx.runners(Some(runner_id(&access, &asked.key))).await?.pop();
            let Some(runner) = runner else { return tx.commit().await };
            let is_due = asked.known != Some(tx.outlook(&runner).await?)
                || (asked.is_free && first_ready(&mut tx, &runner).await?.is_some());
            tx.commit().await?;
            if is_due {
                return Ok(());
            }
            sleep(REST).await;
            tokio::select! {
                _ = watch.changed() => {}
                () = self.drained() => return Ok(()),
                () = sleep_until(until) => return Ok(()),
            }
        }
    }
}

/// Notes what the run has asked since it last ended a round of itself. Gives whether there was any,
/// and the tasks that it added.
async fn contributions(tx: &mut ProjectTx, run: &mut Run) -> Result<(bool, Vec<Item>), Fault> {
    let (mut has_asked, mut added) = (false, Vec::new());
    for event in tx.contributions(&run.sessions, run.heard).await? {
        let Some(key) = event.item.map(|item| item.key) else { continue };
        if key.list.kind() == Kind::Task {
            added.extend((event.what == What::Added).then_some(key.id));
        } else if !run.asked.contains(&key.id) {
            run.asked.push(key.id);
            has_asked = true;
        }
    }
    Ok((has_asked, tx.items(&added).await?))
}

/// A run's open subtasks are released with it, to the computer that has its work.
async fn runs_for_subtasks(
    tx: &mut ProjectTx,
    entry: &Entry,
    parent: &Run,
    added: Vec<Item>,
) -> Result<Vec<Run>, Fault> {
    let taken = tx.runs_of(&Vec::from_iter(added.iter().map(|it| it.id)), 1).await?;
    let (mut family, mut subtasks) = (vec![parent.task], Vec::new());
    for task in added.iter().filter(|_| parent.state.is_live()) {
        if task.parent.is_some_and(|id| family.contains(&id)) {
            family.push(task.id);
            let is_a_persons = matches!(task.assignee, Some(Assignee::Person(_)));
            if task.is_open() && !is_a_persons && taken.iter().all(|run| run.task != task.id) {
                subtasks.push(task);
            }
        }
    }
    if subtasks.is_empty() {
        return Ok(Vec::new());
    }
    let first = tx.next_run_ids(subtasks.len()).await?;
    let run = |(id, task)| Run {
        host: parent.host.clone(),
        ..Run::new(id, task, parent.person.clone(), parent.approval, entry.now)
    };
    Ok((first..).zip(subtasks).map(run).collect())
}
