//! Dates, repeats, and what spans projects.

mod across;
mod card;
mod dates;
mod feed;
mod moving;
mod repeats;

use lists::Time;
use testkit::{Agent, Member, Value, World, json};

use crate::handover::Board;

/// Moves the clock on to this moment. The tests play in 2060, whose 26 March is a Friday.
async fn be_at(world: &World, moment: &str) {
    let mut postgres = world.database.connect().await;
    let now: Time = sqlx::query_scalar("SELECT clock()").fetch_one(&mut postgres).await.unwrap();
    world.advance((moment.parse::<Time>().unwrap() - now).to_std().unwrap()).await;
}

async fn live_in(world: &World, member: &Member, zone: &str) {
    Board::as_member(world, member)
        .await
        .tell("POST", "/settings/time-zone", &[("zone", zone)])
        .await
        .ok();
}

async fn add(agent: &Agent, title: &str, fields: Value) -> String {
    agent.ok("add", json!({ "title": title, "fields": fields })).await.key()
}

/// On `/mcp`, with a session of its own.
fn roaming(world: &World, name: &str) -> Agent {
    world.agent(name).at("/mcp")
}
