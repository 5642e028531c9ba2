//! The fault run: agents work through three nodes while things break, and a checker then reads
//! what they saw beside what the database holds.
//!
//! A seed fixes what each agent tries and which faults come, but not how they interleave.

mod checker;
mod crew;
mod freshness;
mod history;
mod injection;
mod planted;
mod prober;
mod runners;
mod standby;

use std::{
    cell::Cell,
    path::Path,
    time::{Duration, Instant},
};

use clap::Args;
use futures::future::join_all;
use itertools::Itertools;
use testkit::{free_port, json};

use crate::{nginx::Nginx, rig::Rig, site::Site};
use checker::Violation;
use crew::{Progress, Worker};
use history::{History, Stored};
use injection::{Fleet, Report};
use prober::Prober;

const NODES: usize = 3;
const PROJECTS: usize = 4;
const PROJECTS_PER_ORG: usize = 2;
const AGENTS_PER_PROJECT: usize = 5;
/// Few, so that the agents fight over them.
const CONTESTED_TASKS: usize = 2;
const LONGEST_FREEZE: Duration = Duration::from_secs(10);
const LONGEST_FAILOVER: Duration = Duration::from_secs(15);

#[derive(Args)]
pub struct Options {
    #[arg(long, default_value_t = 1)]
    pub first_seed: u64,
    #[arg(long, default_value_t = 20)]
    pub seeds: u64,
    /// The least number of calls for each seed
    #[arg(long, default_value_t = 10_000)]
    pub calls: usize,
    /// Let the agents pick among the nodes themselves, without nginx
    #[arg(long)]
    pub direct: bool,
    /// Pass however long writes stand still, as on a busy machine
    #[arg(long)]
    pub untimed: bool,
}

/// Prints a line for each seed, and says whether all passed.
pub async fn run(server: &Path, options: Options) -> bool {
    let mut rig = Rig::start(server).await;
    let (mut calls, mut failed) = (0, 0);
    println!(
        "| Seed | Calls | Repeats | Writes | Claims | Messages heard | Rounds of runs | Faults | Frozen, s | Failover, s | Violations |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|");
    for seed in (options.first_seed..).take(options.seeds as usize) {
        let (progress, report, violations) = run_seed(&mut rig, seed, &options).await;
        violations.iter().take(20).for_each(|violation| eprintln!("seed {seed}: {violation}"));
        let is_slow =
            report.frozen_for > LONGEST_FREEZE || report.failed_over_in > LONGEST_FAILOVER;
        calls += progress.calls.get();
        failed += usize::from(!violations.is_empty() || (is_slow && !options.untimed));
    }
    println!("\n{calls} calls in all. {failed} of {} seeds failed.", options.seeds);
    failed == 0
}

async fn run_seed(
    rig: &mut Rig,
    seed: u64,
    options: &Options,
) -> (Progress, Report, Vec<Violation>) {
    let site = Site::new(rig).await;
    let mut teams = site.teams(PROJECTS + 1, PROJECTS_PER_ORG).await;
    let with_runners = teams.remove(PROJECTS);
    let (front, ports) = (free_port(), [(); NODES].map(|()| free_port()));
    let url = |port: &u16| format!("http://127.0.0.1:{port}");
    let installation = site.installation.clone().with("CREWLIST_PUBLIC_URL", &url(&front));
    let mut fleet = Fleet::start(installation, &ports, rig).await;
    let (_nginx, entrances) = match options.direct {
        true => (None, ports.iter().map(url).collect()),
        false => (Some(Nginx::start(front, &ports).await), vec![url(&front)]),
    };

    let progress = Progress { began: Instant::now(), calls: Cell::new(0), repeats: Cell::new(0) };
    let mut workers = Vec::new();
    for (project, team) in teams.iter().enumerate() {
        let (planner, mut tasks) = (site.agent(&entrances[0], team, "planner"), Vec::new());
        for _ in 0..CONTESTED_TASKS {
            tasks.push(planner.add("A contested task").await);
        }
        for _ in 0..AGENTS_PER_PROJECT {
            let agent = site.agent(&entrances[0], team, "worker");
            // A session hears nothing from before its first call.
            agent.ok("news", json!({})).await;
            let id = (project, workers.len());
            workers.push(Worker::new(id, seed, agent, &entrances, tasks.clone(), &progress));
        }
    }

    let prober =
        Prober(teams.iter().map(|team| site.agent(&entrances[0], team, "prober")).collect());
    join_all(prober.0.iter().map(|agent| agent.ok("news", json!({})))).await;
    let leaver = site.team_of(teams[0].project.clone()).await;
    let to_revoke = (&site.agent(&entrances[0], &leaver, "leaver"), &leaver.token[..]);
    let going = Cell::new(true);
    let break_things = async {
        let injected =
            fleet.break_things(rig, seed, &progress, options.calls, &prober, to_revoke).await;
        going.set(false);
        injected
    };
    let work = join_all(workers.iter_mut().map(|worker| worker.work(&going)));
    let cookie = site.login_cookie(&with_runners).await;
    let yard = runners::Yard {
        team: &with_runners,
        cookie,
        entrances: &entrances,
        origin: url(&front),
        progress: &progress,
    };
    let (injected, _, stints) = tokio::join!(break_things, work, yard.work(seed, &going));
    let agents = join_all(workers.into_iter().map(Worker::finish)).await;

    let stored = Stored::read(&rig.postgres.url("site"), &teams).await;
    let runs = yard.read(&rig.postgres.url("site"), stints).await;

    // The backup takes the database's place under the running nodes, which know the projects well.
    let nodes = fleet.addresses();
    for agent in prober.0.iter().cycle().take(3 * PROJECTS) {
        freshness::lists(agent, &nodes).await;
    }
    let restored_url = rig.database("site").await;
    rig.installation(&restored_url).ok(&["restore", &fleet.backup_file()]).await;
    let mut shown_after_restore = Vec::new();
    for agent in &prober.0 {
        let replies = freshness::lists(agent, &nodes).await;
        shown_after_restore.push(replies.iter().map(freshness::open_tasks).collect());
    }
    let history = History {
        agents,
        stored,
        runs,
        shown_after_restore,
        served_after_revoking: injected.served_after_revoking,
        backup: (injected.backup_began, Stored::read(&restored_url, &teams).await),
    };
    let violations = checker::check(&history);
    if violations.is_empty() {
        planted::each_is_caught(&history);
    } else {
        eprintln!("{}", site.installation.log().lines().tail(20).join("\n"));
    }

    let sum =
        |count: fn(&history::Witness) -> usize| history.agents.iter().map(count).sum::<usize>();
    println!(
        "| {seed} | {} | {} | {} | {} | {} | {} | {} | {:.1} | {:.1} | {} |",
        progress.calls.get(),
        progress.repeats.get(),
        sum(|agent| agent.acknowledged.len()),
        sum(|agent| agent.holds.len()),
        sum(|agent| agent.heard.len()),
        history.runs.stints.len(),
        injected.count,
        injected.frozen_for.as_secs_f64(),
        injected.failed_over_in.as_secs_f64(),
        violations.len(),
    );
    (progress, injected, violations)
}
