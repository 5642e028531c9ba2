//! What resumes a run, with a runner that only speaks the protocol. The program's own tests have the real one.

use testkit::{Script, Value, World, json};

use crate::handover::Board;

pub struct Runner<'a>(&'a World, Script);

pub struct Round {
    assignment: Value,
    /// With the run's credential, as its session.
    pub agent: Script,
}

impl Round {
    pub fn why(&self) -> &Value {
        &self.assignment["why"]["is"]
    }
}

impl<'a> Runner<'a> {
    pub fn of(world: &'a World) -> Self {
        Self(world, world.script(&world.cast.dana.token))
    }

    async fn check_in(&self, free: u8, reports: Value) -> Value {
        let told = json!({ "key": "k".repeat(24), "profile": { "agent": "claude" }, "free": free, "reports": reports });
        self.1.post("runner", told).await.ok()
    }

    pub async fn take(&self) -> Option<Round> {
        let assignment = self.check_in(1, json!([])).await["start"].get(0)?.clone();
        let queued_at = serde_json::from_value(assignment["queued_at"].clone()).unwrap();
        let session = lists::run::Run::session_name(assignment["run"].as_i64().unwrap(), queued_at);
        let agent =
            self.0.script(assignment["token"].as_str().unwrap()).with("crewlist-session", &session);
        Some(Round { assignment, agent })
    }

    /// Gives the run's new state.
    pub async fn end(&self, round: &Round, progress: Value, ending: Value) -> Value {
        let (run, round) = (&round.assignment["run"], &round.assignment["round"]);
        let report =
            json!([{ "run": run, "round": round, "progress": progress, "ending": ending }]);
        self.check_in(0, report).await["ended"][0]["state"].clone()
    }
}

#[tokio::test]
async fn an_overturned_assumption_resumes_the_run_and_a_confirmed_one_does_not() {
    let world = World::new().await;
    let (runner, dana) = (Runner::of(&world), Board::of(&world).await);
    let key = world.agent("planner").add("Round the tax").await;
    dana.post("/runs", &[("key", &key)]).await;
    let (round, mut questions) = (runner.take().await.unwrap(), Vec::new());
    for _ in 0..2 {
        let asked = json!({ "kind": "question", "title": "How?", "options": ["Up", "Down"], "recommended": 1 });
        let question =
            round.agent.post("items", asked).await.ok()["key"].as_str().unwrap().to_owned();
        round.agent.post(&format!("items/{question}/assume"), json!({})).await.ok();
        questions.push(question);
    }
    round.agent.post(&format!("items/{key}/tick"), json!({})).await.ok();
    assert_eq!(runner.end(&round, json!({}), json!({ "is": "exited" })).await, "done");

    dana.post(&format!("/items/{}/answer", questions[0]), &[("answer", "Up")]).await;
    assert!(runner.take().await.is_none());
    dana.post(&format!("/items/{}/answer", questions[1]), &[("answer", "Down")]).await;
    assert_eq!(runner.take().await.unwrap().why(), "answered");
}

#[tokio::test]
async fn usage_counts_once_in_the_month_that_it_was_told_in() {
    let world = World::new().await;
    let (runner, dana) = (Runner::of(&world), Board::of(&world).await);
    let key = world.agent("planner").add("Long").await;
    dana.post("/runs", &[("key", &key)]).await;
    for used in [100, 250] {
        let round = runner.take().await.unwrap();
        let progress =
            json!({ "usage": { "seconds": 1, "tokens": used, "microdollars": used * 10_000 } });
        for _ in 0..2 {
            runner.end(&round, progress.clone(), json!({ "is": "interrupted" })).await;
        }
        world.advance(std::time::Duration::from_secs(31 * 86_400)).await;
    }
    let costs = runner.1.get("costs").await.ok();
    let by_month = [0, 1].map(|nth| costs["months"][nth]["usage"]["dollars"].clone());
    assert_eq!((by_month, &costs["total"]["tokens"]), ([json!(1.5), json!(1.0)], &json!(250)));
    assert_eq!(runner.1.get(&format!("runs?task={key}")).await.ok()["total"], costs["total"]);
}
