//! Waking idle agents, as the program and a hosted chat ask for it. `tests/waking` has real ones.

mod bound;
mod causes;
mod events;
mod leases;
mod receipts;

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use reqwest::Response;
use testkit::{Agent, Member, Script, Value, World, json, soon};

/// An agent, and the program that waits for it.
pub struct Sleeper {
    pub agent: Agent,
    program: Script,
    nudged: AtomicI64,
}

impl Sleeper {
    pub async fn of(world: &World, member: &Member, name: &str) -> Self {
        let agent =
            world.agent(name).with_token(&member.token).with_header("crewlist-session", name);
        agent.ok("news", json!({})).await;
        let program = world.script_on(world.nodes.len() - 1, &member.token);
        Self { agent, program: program.with("crewlist-session", name), nudged: 0.into() }
    }

    async fn ask(&self, kind: &str) -> String {
        self.agent.ok("add", json!({ "title": "Which way?", "kind": kind })).await.key()
    }

    async fn tell(&self, to: &str, text: &str) -> testkit::Reply {
        self.agent.ok("message", json!({ "to": to, "text": text })).await
    }

    /// Returns once the wait has begun.
    async fn sleep(&self, mut wait: Value) -> Response {
        wait["after"] = self.nudged.load(Relaxed).into();
        let response = self.program.request("POST", "wakes").json(&wait).send().await.unwrap();
        assert_eq!(response.status(), 200);
        response
    }

    /// The causes of the nudge that ends the wait, each as its reason and key.
    async fn woken(&self, wait: Response) -> Vec<String> {
        let nudge: Value = soon("a nudge", wait.json()).await.unwrap();
        self.nudged.store(nudge["through"].as_i64().expect("a nudge"), Relaxed);
        let word = |it: &Value| it.as_str().unwrap_or("-").to_owned();
        let causes = nudge["causes"].as_array().unwrap().iter();
        causes.map(|it| format!("{} {}", word(&it["reason"]), word(&it["key"]))).collect()
    }

    pub async fn next(&self) -> Vec<String> {
        self.woken(self.sleep(json!({})).await).await
    }
}
