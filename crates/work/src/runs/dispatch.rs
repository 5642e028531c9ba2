//! Gives a runner its next run. The run's state, its credential and its claim commit together, so no
//! two processes ever have one task.

use std::time::Duration;

use accounts::Access;
use lists::{
    Actor, Agent,
    rules::{self, Turn},
    run::{
        Run, Runner, State, Why,
        wire::{Assignment, Foundation},
    },
};
use secrets::Prefix;
use store::{Entry, Intent, ProjectTx, Record};

use super::surroundings::Surroundings;
use crate::{Fault, SessionKey, Work, decide::decide};

/// The run's state says what became of its session, so its claim outlasts any wait for a person.
const SESSION_LEASE: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) struct Ready {
    run: Run,
    around: Surroundings,
    builds_on: Vec<Foundation>,
}

/// The first run that the runner could begin, whether or not its text is approved.
pub(super) async fn first_ready(
    tx: &mut ProjectTx,
    runner: &Runner,
) -> Result<Option<Ready>, Fault> {
    for id in tx.queue_of(runner).await? {
        let Some(run) = tx.run_by_id(id).await? else { continue };
        let around = Surroundings::of(tx, &run).await?;
        if run.state != State::Queued || !run.suits(runner, &around.situation) {
            continue;
        }
        // A claimed task's subtasks are its holder's, unless that is a run which waits for them.
        if let Some(holder) = around.situation.task.derived.reserved_for
            && !may_take_from(tx, &run, holder).await?
        {
            continue;
        }
        if let Some(builds_on) = around.foundations(tx, runner).await? {
            return Ok(Some(Ready { run, around, builds_on }));
        }
    }
    Ok(None)
}

async fn may_take_from(
    tx: &mut ProjectTx,
    run: &Run,
    holder: lists::SessionId,
) -> Result<bool, Fault> {
    let held = Vec::from_iter(tx.claimed(Some(holder), None).await?.iter().map(|item| item.id));
    let waits = |parent: &Run| parent.session == Some(holder) && parent.state != State::Working;
    Ok(run.session == Some(holder) || tx.runs_of(&held, 1).await?.iter().any(waits))
}

impl Work {
    pub(super) async fn dispatch(
        &self,
        access: &Access,
        runner: &Runner,
    ) -> Result<Option<Assignment>, Fault> {
        loop {
            // An idle runner's check-in takes no lock.
            let mut tx = self.open(access).await?;
            let has_work = first_ready(&mut tx, runner).await?.is_some();
            tx.commit().await?;
            if !has_work {
                return Ok(None);
            }
            let (mut tx, entry) = self.enter(access, Intent::Write, None, None).await?;
            let Some(mut ready) = first_ready(&mut tx, runner).await?.filter(|_| entry.may_write)
            else {
                return tx.commit().await.map(|()| None);
            };
            if let Some(why) =
                ready.around.objection(&mut tx, &ready.run, &runner.profile.trusts).await?
            {
                ready.run.set(State::Waiting, why);
                self.commit_runs(tx, &entry, Actor::Crewlist, vec![ready.run]).await?;
            } else if let Some(assignment) = self.begin_round(tx, &entry, runner, ready).await? {
                return Ok(Some(assignment));
            }
        }
    }

    /// None if the claim was refused, which fails the run.
    async fn begin_round(
        &self,
        mut tx: ProjectTx,
        entry: &Entry,
        runner: &Runner,
        Ready { mut run, around, builds_on }: Ready,
    ) -> Result<Option<Assignment>, Fault> {
        let secret = Prefix::TOKEN.generate();
        let credential = tx.open_run_credential(&run, &secret.digest()).await?;
        let key = SessionKey::Header(Run::session_name(run.id, run.queued_at)).digest();
        let session =
            tx.run_session(credential, &key, &runner.profile.agent, SESSION_LEASE).await?;
        let entry_of_session = tx.enter(Intent::Write, Some(&session), None).await?;
        let why = run.why.take();
        let mut run = Run {
            state: State::Working,
            host: Some(runner.host()),
            session: Some(session.id),
            credential: Some(credential),
            rounds: run.rounds + 1,
            heard: if why.as_ref().is_some_and(Why::is_interruption) {
                run.heard
            } else {
                entry.head.last_event
            },
            changed_at: entry.now,
            ..run
        };
        let agent = Agent {
            session: session.id,
            name: session.agent,
            person: runner.person.clone(),
            checkout: session.checkout,
            branch: session.branch,
        };
        let (term, watch) = (session.term, session.watch);
        let turn = Turn { term, watch, ..Turn::without_session(Actor::Agent(agent), entry.now) };
        let rule = |facts: &_| rules::begin_round(facts, &turn, &run);
        match decide(&mut tx, &entry_of_session.head, &turn, rule).await? {
            Ok(changes) => {
                tx.save_runs(std::slice::from_ref(&run)).await?;
                tx.renew_run(run.id, Some(self.runner_lease())).await?;
                self.finish(tx, &Record::new(turn, changes)).await?;
                let (task, token) = (around.situation.task.key(), secret.expose().to_owned());
                let Run { id, rounds: round, queued_at, .. } = run;
                Ok(Some(Assignment { run: id, round, queued_at, task, why, token, builds_on }))
            }
            Err(refusal) => {
                let error = format!("its claim was refused ({})", refusal.code());
                run.set(State::Failed, Why::Error { error });
                self.commit_runs(tx, &entry_of_session, Actor::Crewlist, vec![run])
                    .await
                    .map(|()| None)
            }
        }
    }
}
