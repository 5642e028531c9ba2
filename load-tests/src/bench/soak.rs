//! Steady load for a long time should leave memory and connections level.

use std::time::Duration;

use testkit::json;

use super::{
    Options,
    measure::{at_rate, call, open_files, resident_memory},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

const SESSIONS_A_SECOND: u32 = 20;
const STRETCHES: usize = 20;
/// The first stretches fill pools and caches.
const WARM_AFTER: usize = 4;

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let teams = site.teams(options.size(100, 10), 10).await;
    // Each is a new session, so that whatever is kept for one would pile up.
    let session = async |n: usize| {
        let agent = site.agent(&node.url, &teams[n % teams.len()], "claude");
        let key = call(&agent, "add", json!({ "title": tasks::title(n) })).await.key();
        call(&agent, "claim", json!({ "key": key })).await;
        call(&agent, "list", json!({})).await;
        call(&agent, "news", json!({ "wait": 1 })).await;
        call(&agent, "tick", json!({ "key": key })).await;
    };
    let stretch = if options.tiny { Duration::from_millis(200) } else { Duration::from_secs(60) };
    let mut readings = Vec::new();
    for _ in 0..STRETCHES {
        at_rate(SESSIONS_A_SECOND, stretch, &session).await;
        readings.push([resident_memory(&node), open_files(&node) as f64]);
    }
    let (warm, last) = (readings[WARM_AFTER], readings[STRETCHES - 1]);
    let pair = |at: usize| vec![Pair { measured: last[at], beside: warm[at] }];
    let name = "Memory after 20 minutes at 100 calls a second, beside after 5";
    table.ratio(name, pair(0), "MB", Target::AtMost(1.2));
    table.ratio("… open files and connections", pair(1), "files", Target::AtMost(1.2));
}
