//! A change should cost what it changes, however much hangs on the item.

use testkit::{Agent, json};

use super::{
    Options,
    measure::{call, median, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::{Rig, execute},
    site::Site,
};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    // Plans must be right without statistics too.
    execute(&site.database_url, "ALTER TABLE items SET (autovacuum_enabled = off)").await;
    let node = site.installation.serve().await;
    let teams = site.teams(7, 1).await;
    let agent = |team: usize, name| site.agent(&node.url, &teams[team], name);
    let large = options.size(5000, 1000);
    let small = large / 10;

    let sides = [(&agent(0, "claude"), small), (&agent(1, "claude"), large)];
    let name = format!("Moving a parent of {} subtasks", thousands(large));
    linear(table, &name, options, sides, parent_of, async |agent, keys, round| {
        call(agent, "edit", json!({ "key": keys[0], "parent": keys[1 + round % 2] })).await;
    })
    .await;

    let sides = [(&agent(2, "claude"), small), (&agent(3, "claude"), large)];
    let name = format!("Changing `prio` at the end of a chain of {} needs", thousands(large));
    linear(table, &name, options, sides, chain_of, async |agent, keys, round| {
        let prio = ["urgent", "high"][round % 2];
        call(agent, "edit", json!({ "key": keys[0], "fields": { "prio": prio } })).await;
    })
    .await;

    let mut rounds = Vec::new();
    for round in 0..options.rounds {
        let beside = overturn(&agent(4, "claude"), &agent(4, "codex"), small, round).await;
        let measured = overturn(&agent(5, "claude"), &agent(5, "codex"), large, round).await;
        rounds.push(Pair { measured, beside });
    }
    let name = format!(
        "Hearing a message after an overturn of {} ticked tasks, beside a tenth as many",
        thousands(large)
    );
    table.ratio(&name, rounds, "ms", Target::AtMost(20.0));

    many_notes(table, options, &agent(6, "claude")).await;
}

/// Adds a row for a change that reaches ten times as many items on one side.
async fn linear(
    table: &mut Table,
    name: &str,
    options: &Options,
    [(few, small), (many, large)]: [(&Agent, usize); 2],
    build: impl AsyncFn(&Agent, usize) -> Vec<String>,
    change: impl AsyncFn(&Agent, &[String], usize),
) {
    let (few_keys, many_keys) = (build(few, small).await, build(many, large).await);
    let mut rounds = Vec::new();
    for round in 0..usize::from(options.rounds) {
        let beside = timed(change(few, &few_keys, round)).await;
        rounds.push(Pair { measured: timed(change(many, &many_keys, round)).await, beside });
    }
    table.ratio(&format!("{name}, beside a tenth as many"), rounds, "ms", Target::AtMost(20.0));
}

/// The parent, and two tasks to move it under.
async fn parent_of(agent: &Agent, count: usize) -> Vec<String> {
    let subtasks = Vec::from_iter((0..count).map(tasks::title));
    let parent = call(agent, "add", json!({ "title": "Parent", "subtasks": subtasks })).await.key();
    vec![parent, agent.add("Here").await, agent.add("There").await]
}

/// The task at its end.
async fn chain_of(agent: &Agent, count: usize) -> Vec<String> {
    let end = agent.add("The end").await;
    let link = |n: usize| {
        let needs = Vec::from_iter((n + 1 < count).then(|| (n + 1).to_string()));
        json!({ "ref": n.to_string(), "title": tasks::title(n), "needs": needs })
    };
    let imported =
        call(agent, "import", json!({ "items": Vec::from_iter((0..count).map(link)) })).await;
    call(agent, "edit", json!({ "key": end, "needs": imported.key() })).await;
    vec![end]
}

/// How long the bystander's next call takes, which must bring the message.
async fn overturn(agent: &Agent, bystander: &Agent, count: usize, round: u8) -> f64 {
    let question = call(agent, "add", json!({ "title": "Which?", "kind": "question" })).await.key();
    call(agent, "assume", json!({ "key": question, "option": "This" })).await;
    let task = |n| json!({ "title": tasks::title(round.into()) + &format!(" {n}"), "needs": question, "done": true });
    call(agent, "import", json!({ "items": Vec::from_iter((0..count).map(task)) })).await;
    call(bystander, "news", json!({})).await;
    call(agent, "answer", json!({ "key": question, "answer": "That" })).await;
    call(agent, "message", json!({ "to": "all", "text": "STOP" })).await;
    timed(async { _ = call(bystander, "news", json!({})).await.says("STOP") }).await
}

async fn many_notes(table: &mut Table, options: &Options, agent: &Agent) {
    let count = options.size(600, 20);
    let (plain, noted) = (agent.add("Plain").await, agent.add("Noted").await);
    for note in 0..count {
        let text: String = (0..1500).map(|n| tasks::title(note + n) + "\n").collect();
        let text = &text[..60_000];
        call(agent, "edit", json!({ "key": noted, "add_note": text })).await;
    }
    let change_prio = async |key: &str| {
        let mut times = Vec::new();
        for prio in ["high", "low"].repeat(10) {
            times.push(
                timed(call(agent, "edit", json!({ "key": key, "fields": { "prio": prio } }))).await,
            );
        }
        median(times)
    };
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        rounds
            .push(Pair { beside: change_prio(&plain).await, measured: change_prio(&noted).await });
    }
    let name = format!("Changing `prio` under {count} notes of 60 KB, beside none");
    table.ratio(&name, rounds, "ms", Target::AtMost(2.0));
}
