//! A call's time should follow its answer, not the project's size or age.

use std::collections::BTreeMap;

use testkit::{Agent, Reply, Value, json};

use super::{
    Options,
    measure::{at_rate, call, median, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::{Rig, execute},
    site::{Site, Team},
};

/// Turns a second, each of which makes every call once.
const RATE: u32 = 10;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let large = (options.size(90_000, 1000), options.size(1_000_000, 2000));
    let small = (options.size(1000, 200), options.size(10_000, 400));
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let teams = site.teams(2, 1).await;
    for (team, (items, events)) in teams.iter().zip([small, large]) {
        let planner = site.agent(&node.url, team, "planner");
        tasks::fill(&planner, items).await;
        planner.add("The task that old events are copied from").await;
        age(&site, team, events).await;
    }
    site.settle().await;

    let mut rounds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for _ in 0..options.rounds {
        let mut sides = Vec::new();
        for team in &teams {
            let agent = site.agent(&node.url, team, "claude");
            turn(&agent, 0).await;
            sides.push(at_rate(RATE, options.period(), async |n| turn(&agent, n).await).await);
        }
        for (at, &(name, _)) in sides[0][0].iter().enumerate() {
            let [beside, measured] =
                [0, 1].map(|side| median(sides[side].iter().map(|turn| turn[at].1).collect()));
            rounds.entry((at, name)).or_default().push(Pair { measured, beside });
        }
    }
    let [items, events, few_items, few_events] =
        [large.0, large.1, small.0, small.1].map(thousands);
    for ((at, name), rounds) in rounds {
        let name = match at {
            0 => format!(
                "{name} at {items} items and {events} events, beside {few_items} and {few_events}"
            ),
            _ => format!("… {name}"),
        };
        let most = if name.contains("common words") { 1.5 } else { 2.0 };
        table.ratio(&name, rounds, "ms", Target::AtMost(most));
    }
}

/// An agent's round of work, which leaves as many tasks open as it found.
async fn turn(agent: &Agent, n: usize) -> Vec<(&'static str, f64)> {
    let mut times = Vec::new();
    let mut time = async |name, tool, arguments: Value| -> Reply {
        let mut reply = None;
        times.push((name, timed(async { reply = Some(call(agent, tool, arguments).await) }).await));
        reply.expect("a reply")
    };
    let find = |words: &str| json!({ "find": words, "limit": 20 });
    time("`list`", "list", json!({ "limit": 50 })).await;
    time("`find`, common words", "list", find("the login case")).await.says("login form");
    time("`find`, a rare word among them", "list", find("edge case 150")).await;
    time("`find`, the start of a word", "list", find("refac")).await.says("Refactor");
    time("`add`", "add", json!({ "title": tasks::title(n) })).await;
    let key = time("`claim` of Next up", "claim", json!({})).await.key();
    time("`tick`", "tick", json!({ "key": key })).await;
    times
}

/// Lengthens the log with copies of its last event, since a million real calls would take long.
async fn age(site: &Site, team: &Team, events: usize) {
    let project = team.project.id;
    let statements = format!(
        "INSERT INTO events
         SELECT org_id, project_id, n, at, item, session_id, audience, verb, form, body
         FROM (SELECT * FROM events WHERE project_id = {project} ORDER BY seq DESC LIMIT 1) e,
              generate_series(e.seq + 1, {events}) n;
         UPDATE heads SET last_event = {events}, stamp = new_id(), trail = '{{}}' WHERE project_id = {project}"
    );
    execute(&site.database_url, statements).await;
}
