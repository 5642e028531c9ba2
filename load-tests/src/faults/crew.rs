//! An agent that works at random, repeats each call under its key until it has a reply, and
//! writes down what it is told.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use reqwest::StatusCode;
use testkit::{Agent, Reply, Value, json};
use tokio::time::{sleep, timeout};

use super::{
    freshness::open_tasks,
    history::{Hold, Kind, Mark, Moment, Witness},
};
use crate::site::keyed;

const GIVE_UP_AFTER: Duration = Duration::from_secs(120);
const BACK_OFF: Duration = Duration::from_millis(100);

pub struct Progress {
    pub began: Instant,
    /// Calls that got their reply.
    pub calls: Cell<usize>,
    pub repeats: Cell<usize>,
}

pub struct Worker<'run> {
    agent: Agent,
    entrances: &'run [String],
    contested: Vec<String>,
    holding: Option<(String, Moment)>,
    random: SmallRng,
    witness: Witness,
    progress: &'run Progress,
}

impl<'run> Worker<'run> {
    pub fn new(
        (project, number): (usize, usize),
        seed: u64,
        agent: Agent,
        entrances: &'run [String],
        contested: Vec<String>,
        progress: &'run Progress,
    ) -> Self {
        let random = SmallRng::seed_from_u64(seed << 16 | number as u64);
        let witness = Witness { project, agent: number, ..Witness::default() };
        Self { agent, entrances, contested, holding: None, random, witness, progress }
    }

    pub async fn work(&mut self, going: &Cell<bool>) {
        while going.get() {
            match self.random.random_range(0..100) {
                0..20 => self.write(Kind::Task).await,
                20..45 => self.write(Kind::Message).await,
                45..85 if self.holding.is_some() => self.release().await,
                45..85 => self.claim().await,
                85..93 => drop(self.call("news", json!({ "wait": 1 })).await),
                _ => self.list().await,
            }
        }
        self.release().await;
    }

    /// Hears the rest of the news. Call it once all agents have stopped.
    pub async fn finish(mut self) -> Witness {
        while self.call("news", json!({})).await.text.contains("\n- ") {}
        self.witness
    }

    async fn write(&mut self, kind: Kind) {
        let Witness { project, agent, ref acknowledged, .. } = self.witness;
        let mark = Mark { kind, project, agent, number: acknowledged.len() };
        let reply = match kind {
            Kind::Task => self.call("add", json!({ "title": mark.to_string() })).await,
            Kind::Message => {
                self.call("message", json!({ "to": "all", "text": mark.to_string() })).await
            }
        };
        assert!(!reply.is_error, "{mark} was refused: {reply}");
        self.witness.acknowledged.push((mark, self.progress.began.elapsed()));
    }

    async fn list(&mut self) {
        let sent = self.progress.began.elapsed();
        let reply = self.call("list", json!({ "limit": 10 })).await;
        self.witness.lists.push((sent, open_tasks(&reply)));
    }

    async fn claim(&mut self) {
        let key = self.contested.choose(&mut self.random).expect("a task").clone();
        let reply = self.call("claim", json!({ "key": key })).await;
        if reply.is_error {
            reply.says("is claimed by");
        } else {
            self.holding = Some((key, self.progress.began.elapsed()));
        }
    }

    async fn release(&mut self) {
        let Some((key, from)) = self.holding.take() else { return };
        let until = self.progress.began.elapsed();
        let reply = self.call("claim", json!({ "key": key, "release": true })).await;
        let kept = !reply.is_error && reply.answer().contains("released");
        self.witness.holds.push(Hold { key, from, until, kept });
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let (agent, began) = (keyed(&self.agent), Instant::now());
        let reply = loop {
            let agent = agent.on(self.entrances.choose(&mut self.random).expect("an address"));
            let sent = agent.try_call(tool, arguments.clone());
            let outcome = match self.random.random_range(0..100) {
                // The agent hangs up somewhere in the course of the call.
                0..3 => {
                    let patience = Duration::from_millis(self.random.random_range(0..40));
                    timeout(patience, sent).await.ok()
                }
                // The reply is lost on its way back.
                3..6 => Some(sent.await).filter(Result::is_err),
                _ => Some(sent.await),
            };
            match outcome {
                Some(Ok(reply)) => break reply,
                Some(Err(failure)) => {
                    assert!(failure.status().is_none_or(is_passing), "{tool}: {failure}");
                    assert!(began.elapsed() < GIVE_UP_AFTER, "{tool} keeps failing: {failure}");
                    sleep(BACK_OFF).await;
                }
                None => {}
            }
            self.progress.repeats.update(|repeats| repeats + 1);
        };
        self.progress.calls.update(|calls| calls + 1);

        let news = if tool == "news" { &reply.text } else { reply.news() };
        self.witness.heard.extend(Mark::all_in(news).filter(|mark| mark.kind == Kind::Message));
        self.witness.projects_seen.extend(Mark::all_in(&reply.text).map(|mark| mark.project));
        reply
    }
}

/// A 500 is not among these: every fault of the run is one that a node should know for passing.
fn is_passing(status: StatusCode) -> bool {
    [StatusCode::BAD_GATEWAY, StatusCode::SERVICE_UNAVAILABLE, StatusCode::GATEWAY_TIMEOUT]
        .contains(&status)
}
