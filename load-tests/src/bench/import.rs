//! An import's time should follow its size.

use super::{
    Options,
    measure::{call, peak_memory, thousands, timed},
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
    let teams = site.teams(2 * usize::from(options.rounds), 10).await;
    let mut rounds = Vec::new();
    for pair in teams.chunks(2) {
        let beside = import(&pair[0], small).await;
        rounds.push(Pair { measured: import(&pair[1], large).await, beside });
    }
    let name = format!("Import of {} items, beside {}", thousands(large), thousands(small));
    table.ratio(&name, rounds, "ms", Target::AtMost(12.0));
    table.note("… the node's peak memory", peak_memory(&node), "MB");
}
