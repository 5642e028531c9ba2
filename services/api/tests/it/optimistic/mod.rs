//! What a node remembers saves round trips, and never shows.

mod round_trips;
mod staleness;

use testkit::{Agent, json};

/// After these calls, the node remembers the session and its project.
async fn warmed(agent: Agent) -> Agent {
    for _ in 0..3 {
        agent.ok("list", json!({})).await;
    }
    agent
}
