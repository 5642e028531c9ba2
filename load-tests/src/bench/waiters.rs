//! Many agents waiting on one node, ten to a project, while writes go on.

use std::{cell::Cell, time::Duration};

use futures::{StreamExt, stream, stream::FuturesUnordered};
use testkit::{Agent, json};
use tokio::time::sleep;

use super::{
    Options,
    measure::{at_rate, call, median, peak_memory, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{
    rig::Rig,
    site::{Site, Team},
};

const PER_PROJECT: usize = 10;
const WRITES_A_SECOND: u32 = 20;
/// The waits begin spread over this long, as they would in life.
const RAMP: Duration = Duration::from_secs(20);

pub async fn run(rig: &mut Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let teams = site.teams(options.size(1000, 3), 10).await;
    measure(&site, &teams, "", options, table).await;
    rig.redis.stop();
    measure(&site, &teams, ", Redis stopped", options, table).await;
    rig.redis.resume().await;
}

async fn measure(site: &Site, teams: &[Team], how: &str, options: &Options, table: &mut Table) {
    let node = site.installation.serve().await;
    let join = async |team| {
        let agent = site.agent(&node.url, team, "claude");
        call(&agent, "news", json!({})).await;
        agent
    };
    let writers: Vec<_> = stream::iter(teams).map(join).buffered(8).collect().await;
    let writes = Cell::new(0);
    let write = async |_| {
        let n = writes.replace(writes.get() + 1);
        timed(call(&writers[n % writers.len()], "add", json!({ "title": tasks::title(n) }))).await
    };
    let latencies = async || {
        let mut rounds = Vec::new();
        for _ in 0..options.rounds {
            rounds.push(median(at_rate(WRITES_A_SECOND, options.period(), &write).await));
        }
        rounds
    };
    let quiet = latencies().await;

    let seats = teams.iter().cycle().take(teams.len() * PER_PROJECT);
    let waiters: Vec<_> = stream::iter(seats).map(join).buffered(8).collect().await;
    let ramp = if options.tiny { RAMP / 20 } else { RAMP };
    let woken = Cell::new(0_usize);
    let wait = async |(n, waiter): (usize, &Agent)| {
        sleep(ramp.mul_f64(n as f64 / waiters.len() as f64)).await;
        loop {
            let news = call(waiter, "news", json!({ "wait": 45 })).await;
            woken.set(woken.get() + usize::from(news.text.contains("added")));
        }
    };
    let mut waits: FuturesUnordered<_> = waiters.iter().enumerate().map(wait).collect();
    let busy = tokio::select! {
        _ = waits.next() => unreachable!("the waits go on for ever"),
        busy = async {
            sleep(ramp + Duration::from_secs(1)).await;
            latencies().await
        } => busy,
    };
    assert!(woken.get() > 0, "no wait was woken");

    let name = format!("{} agents waiting on one node{how}", thousands(waiters.len()));
    table.figure(&format!("{name}: peak memory"), peak_memory(&node), "MB", Target::AtMost(200.0));
    let rounds = busy.into_iter().zip(quiet).map(|(measured, beside)| Pair { measured, beside });
    table.ratio(
        "… a write, beside one with nobody waiting",
        rounds.collect(),
        "ms",
        Target::AtMost(2.0),
    );
}
