//! An idle node's memory, and the time from its start until it is ready.

use std::time::Duration;

use testkit::{http, json};
use tokio::time::{Instant, sleep};

use super::{
    Options,
    measure::{call, median, peak_memory},
    table::{Table, Target},
};
use crate::{rig::Rig, site::Site};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let (site, http) = (Site::new(rig).await, http());
    let teams = site.teams(1, 1).await;
    let (mut starts, mut memory) = (Vec::new(), Vec::new());
    for _ in 0..options.rounds {
        let began = Instant::now();
        let mut node = site.installation.serve().await;
        let ready = http.get(format!("{}/readyz", node.url)).send().await;
        assert!(ready.is_ok_and(|ready| ready.status().is_success()), "the node is not ready");
        starts.push(began.elapsed().as_secs_f64() * 1000.0);

        call(&site.agent(&node.url, &teams[0], "claude"), "list", json!({})).await;
        sleep(Duration::from_secs(1)).await;
        memory.push(peak_memory(&node));
        node.terminate().await;
    }
    table.figure("An idle node's memory", median(memory), "MB", Target::AtMost(50.0));
    table.figure("From its start until it is ready", median(starts), "ms", Target::AtMost(1000.0));
}
