//! An import's time should follow its size, and other projects should not wait for it.

use std::time::Duration;

use testkit::json;
use tokio::time::sleep;

use super::{
    Options,
    measure::{call, peak_memory, percentile, thousands, timed},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let (large, small) = (options.size(50_000, 500), options.size(5_000, 50));
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let import = async |team, count| {
        let (agent, plan) = (site.agent(&node.url, team, "claude"), tasks::plan(0..count));
        timed(call(&agent, "import", plan)).await
    };
    let teams = site.teams(2 * usize::from(options.rounds) + 1, 20).await;
    let neighbour = site.agent(&node.url, &teams[teams.len() - 1], "codex");
    let mut meanwhile = Vec::new();
    let mut go_on = async || loop {
        meanwhile.push(timed(call(&neighbour, "add", json!({ "title": "A task" }))).await);
        sleep(Duration::from_millis(50)).await;
    };
    let mut rounds = Vec::new();
    for pair in teams.chunks_exact(2) {
        let both = async {
            let beside = import(&pair[0], small).await;
            Pair { measured: import(&pair[1], large).await, beside }
        };
        tokio::select! {
            round = both => rounds.push(round),
            () = go_on() => {}
        }
    }
    let name = format!("Import of {} items, beside {}", thousands(large), thousands(small));
    table.ratio(&name, rounds, "ms", Target::AtMost(12.0));
    table.figure("… the node's peak memory", peak_memory(&node), "MB", Target::AtMost(500.0));
    table.note("… a write in another project meanwhile (p95)", percentile(meanwhile, 95), "ms");
}
