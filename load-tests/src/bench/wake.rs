//! From a write on one node to a waiting agent on another.

use std::time::{Duration, Instant};

use testkit::json;
use tokio::time::sleep;

use super::{
    Options,
    measure::{at_rate, call, median, percentile, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

const RATE: u32 = 30;
/// Time for a wait to begin before the write that ends it.
const LEAD: Duration = Duration::from_millis(115);

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let (here, there) = (site.installation.serve().await, site.installation.serve().await);
    // Each project gets a write a second, so its waits do not overlap.
    let teams = site.teams(RATE as usize, 10).await;
    let pair =
        |team| (site.agent(&here.url, team, "claude"), site.agent(&there.url, team, "codex"));
    let pairs: Vec<_> = teams.iter().map(pair).collect();

    let write = async |n: usize| {
        call(&pairs[n % pairs.len()].0, "add", json!({ "title": tasks::title(n) })).await
    };
    // From sending the write to having the news.
    let wake = async |n: usize| {
        let wait = async {
            let news = call(&pairs[n % pairs.len()].1, "news", json!({ "wait": 45 })).await;
            (Instant::now(), news)
        };
        let send = async {
            sleep(LEAD).await;
            (Instant::now(), write(n).await)
        };
        let ((heard, news), (sent, added)) = tokio::join!(wait, send);
        news.says(&added.key());
        (heard - sent).as_secs_f64() * 1000.0
    };

    let mut rounds = Vec::new();
    for _ in 0..options.rounds {
        let plain = at_rate(RATE, options.period(), async |n| timed(write(n)).await).await;
        for (_, waiter) in &pairs {
            call(waiter, "news", json!({})).await;
        }
        let woken = at_rate(RATE, options.period(), &wake).await;
        rounds.push(Pair { measured: percentile(woken, 95), beside: median(plain) });
    }
    let name = "A write on one node to a wait on another (p95), beside a plain write (median)";
    table.ratio(name, rounds, "ms", Target::AtMost(5.0));
}
