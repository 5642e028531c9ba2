//! One tenant's latency while another runs imports and searches on many credentials.

use std::{cell::Cell, time::Duration};

use futures::future::join_all;
use reqwest::StatusCode;
use testkit::{Agent, Failure, Value, json};
use tokio::time::sleep;

use super::{
    Options,
    measure::{at_rate, call, percentile, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::Rig,
    site::{Site, keyed},
};

const IMPORTERS: usize = 4;
const SEARCHERS: usize = 28;
/// Keeps each credential under the default limit of 1,200 calls a minute.
const PAUSE: Duration = Duration::from_millis(55);

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    // The first organisation's projects, then the other tenant's one.
    let teams = site.teams(IMPORTERS + 2, IMPORTERS + 1).await;
    let agent = |team: usize| site.agent(&node.url, &teams[team], "claude");
    let (searched, other) = (IMPORTERS, agent(IMPORTERS + 1));
    tasks::fill(&agent(searched), options.size(20_000, 100)).await;
    tasks::fill(&other, options.size(1000, 100)).await;
    let mut searchers = Vec::new();
    for _ in 0..options.size(SEARCHERS, 2) {
        let team = site.team_of(teams[searched].project.clone()).await;
        searchers.push(site.agent(&node.url, &team, "claude"));
    }
    site.settle().await;

    let ordinary = async |n: usize| match n % 2 {
        0 => timed(call(&other, "list", json!({ "limit": 50 }))).await,
        _ => timed(call(&other, "add", json!({ "title": tasks::title(n) }))).await,
    };
    let p95 = async || percentile(at_rate(50, options.period(), &ordinary).await, 95);

    let (imported, batch, going) = (Cell::new(0), options.size(1000, 20), Cell::new(false));
    let import = async |agent: Agent| {
        while going.get() {
            let start = imported.replace(imported.get() + batch);
            press(&agent, "import", tasks::plan(start..start + batch)).await;
        }
    };
    let search = async |agent: &Agent| {
        while going.get() {
            press(agent, "list", json!({ "find": "the login case", "status": "all" })).await;
        }
    };
    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        let beside = p95().await;
        going.set(true);
        let (measured, ..) = tokio::join!(
            async { (p95().await, going.set(false)).0 },
            join_all((0..IMPORTERS).map(agent).map(&import)),
            join_all(searchers.iter().map(&search)),
        );
        rounds.push(Pair { measured, beside });
    }
    let credentials = IMPORTERS + searchers.len();
    let name = format!(
        "A tenant's p95 while another imports and searches on {credentials} credentials, beside quiet"
    );
    table.ratio(&name, rounds, "ms", Target::AtMost(2.0));
}

/// The busy tenant may be told to slow down, and takes no notice.
async fn press(agent: &Agent, tool: &str, arguments: Value) {
    match keyed(agent).try_call(tool, arguments).await {
        Ok(reply) => assert!(!reply.is_error, "{reply}"),
        Err(Failure::Http {
            status: StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE,
            retry_after: Some(_),
            ..
        }) => {}
        Err(failure) => panic!("{failure}"),
    }
    sleep(PAUSE).await;
}
