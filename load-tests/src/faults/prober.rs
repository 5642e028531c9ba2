//! Finds out how long it takes until writes go on.

use std::time::{Duration, Instant};

use futures::future::join_all;
use testkit::{Agent, json};
use tokio::time::{sleep, timeout};

use crate::site::keyed;

/// Short of the minute after which Postgres would end a frozen node's transaction by itself.
const GIVE_UP_AFTER: Duration = Duration::from_secs(50);

/// An agent in each project.
pub struct Prober(pub Vec<Agent>);

impl Prober {
    /// Keeps a node in transactions that hold a project's lock, as few other calls do. Never returns.
    pub async fn keep_importing(&self, node: &str) {
        let plan = json!({ "source": "the prober", "items": [{ "ref": "a", "title": "A probe" }] });
        loop {
            keyed(&self.0[0].on(node)).try_call("import", plan.clone()).await.ok();
        }
    }

    /// From `since` until each project has taken a write through each of these nodes.
    pub async fn pause(&self, since: Instant, nodes: impl Iterator<Item = &str>) -> Duration {
        let write = async |agent: Agent| {
            while agent
                .try_call("add", json!({ "title": "A probe" }))
                .await
                .map_or(true, |it| it.is_error)
            {
                sleep(Duration::from_millis(100)).await;
            }
        };
        let agents = nodes.flat_map(|node| self.0.iter().map(|agent| keyed(&agent.on(node))));
        timeout(GIVE_UP_AFTER, join_all(agents.map(write))).await.expect("writes to go on");
        since.elapsed()
    }
}
