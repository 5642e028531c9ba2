//! `projects`, for a person on many projects that all have work in them.

use testkit::{Agent, json};

use super::{
    Options,
    measure::{call, median, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::Rig,
    site::{Site, Team},
};

const CALLS: usize = 30;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let (many, few) = (options.size(200, 4), options.size(20, 2));
    let teams = site.teams(many + few, many).await;
    let (large, small) = teams.split_at(many);
    let (large, small) = (chat(&site, &node.url, large).await, chat(&site, &node.url, small).await);
    site.settle().await;
    let cost = async |chat: &Agent| {
        let mut times = Vec::new();
        for _ in 0..CALLS {
            times.push(timed(call(chat, "projects", json!({}))).await);
        }
        median(times)
    };
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        rounds.push(Pair { measured: cost(&large).await, beside: cost(&small).await });
    }
    table.ratio(
        &format!("Today in {many} projects, beside {few}"),
        rounds,
        "ms",
        Target::AtMost(3.0),
    );
}

/// Connects to `/mcp` for the owner of an org with these projects.
async fn chat(site: &Site, node: &str, teams: &[Team]) -> Agent {
    for team in teams {
        let agent = site.agent(node, team, "claude");
        let keys =
            call(&agent, "import", json!({ "items": Vec::from_iter((0..50).map(tasks::title)) }))
                .await
                .keys();
        call(&agent, "tick", json!({ "key": keys[..2].join(",") })).await;
        call(&agent, "claim", json!({})).await;
        call(&agent, "add", json!({ "kind": "question", "title": "Which way?" })).await;
        call(&agent, "add", json!({ "title": "Late", "fields": { "due": "yesterday" } })).await;
    }
    let chat = site
        .agent(node, &teams[0], "chatgpt")
        .with_token(&site.admin_token(&teams[0]).await)
        .at("/mcp");
    call(&chat, "projects", json!({}))
        .await
        .says(&format!("Waiting for the human ({})", teams.len()));
    chat
}
