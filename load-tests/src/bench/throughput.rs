//! Calls a second, beside the floor.

use std::time::{Duration, Instant};

use futures::future::join_all;
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use testkit::{Agent, Process, json};

use super::{
    Options,
    floor::{self, CLIENTS, Floor},
    measure::{call, cpu_time, median, thousands},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site, slow_link};

const ROUND_TRIP: Duration = Duration::from_millis(2);

#[derive(Clone, Copy)]
enum Load {
    /// Claims a task or lets it go, in turn: like the floor's write, one item and one event.
    Write,
    List,
}

/// As in the floor, each client has a session in every project, and picks one for each call.
struct Client {
    seats: Vec<Seat>,
    random: SmallRng,
}

struct Seat {
    agent: Agent,
    /// Tasks that no other client takes.
    keys: Vec<String>,
    writes: usize,
}

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let (projects, items) = (options.size(200, 3), options.size(1000, 200));
    let floor = Floor::load(rig, projects, items).await;
    let site = Site::new(rig).await;
    let node = site.installation.serve().await;
    let teams = site.teams(projects, 10).await;
    let mut ready = Vec::new();
    for team in &teams {
        let agent = site.agent(&node.url, team, "planner");
        tasks::fill(&agent, items).await;
        ready.push(tasks::ready(&agent).await);
    }
    let client = async |n: usize| {
        let mut seats = Vec::new();
        for (team, ready) in teams.iter().zip(&ready) {
            let agent = site.agent(&node.url, team, "claude");
            call(&agent, "list", json!({})).await;
            let keys = ready.iter().skip(n).step_by(CLIENTS).cloned().collect();
            seats.push(Seat { agent, keys, writes: 0 });
        }
        Client { seats, random: SmallRng::seed_from_u64(n as u64) }
    };
    let mut clients = join_all((0..CLIENTS).map(client)).await;
    site.settle().await;

    let spread = format!("over {projects} projects of {} items", thousands(items));
    let rows = |how: &str, targets: [f64; 3]| {
        [
            (format!("`list` of 50 {spread}{how}"), Load::List, floor::READ, projects, targets[0]),
            (format!("Writes {spread}{how}"), Load::Write, floor::WRITE, projects, targets[1]),
            (format!("Writes on one project{how}"), Load::Write, floor::WRITE, 1, targets[2]),
        ]
    };
    let mut measure = async |nodes: &[Process], floor: &Floor, rows: &[Row]| {
        join_all(clients.iter().map(|client| client.warm_up(nodes))).await;
        for &(ref name, load, script, projects, target) in rows {
            let (mut rounds, mut cpu) = (Vec::new(), Vec::new());
            let cpu_used = || nodes.iter().map(cpu_time).sum::<Duration>();
            for _ in 0..options.rounds {
                let beside = floor.rate(script, projects, options.period()).await;
                let (began, cpu_before) = (Instant::now(), cpu_used());
                let calls =
                    clients.iter_mut().map(|it| it.run(nodes, load, projects, options.period()));
                let calls = join_all(calls).await.into_iter().sum::<u32>();
                let measured = f64::from(calls) / began.elapsed().as_secs_f64();
                rounds.push(Pair { measured, beside });
                cpu.push(((cpu_used() - cpu_before) / calls).as_secs_f64() * 1e6);
            }
            let name = format!("{name}, beside the floor");
            table.ratio(&name, rounds, "a second", Target::AtLeast(target));
            table.note("… the node's CPU for one call", median(cpu), "µs");
        }
    };

    measure(&[node], &floor, &rows("", [0.9, 0.6, 1.0])).await;

    let link = slow_link::start(rig.postgres.socket(), ROUND_TRIP);
    let far = rig.installation(&format!("postgres://crewlist@{link}/site?sslmode=disable"));
    let name = "Writes on one project, 2 ms from Postgres".to_owned();
    let row = (name, Load::Write, floor::WRITE_AT_ONCE, 1, 0.7);
    measure(&[far.serve().await], &floor.through(link), &[row]).await;

    let three = join_all((0..3).map(|_| site.installation.serve())).await;
    measure(&three, &floor, &rows(", on three nodes", FIRST_RELEASE)).await;
    drop(three);
    let forgetful = site.installation.clone().with("CREWLIST_CACHE_SIZE", "0").serve().await;
    measure(&[forgetful], &floor, &rows(", with nothing remembered", FIRST_RELEASE)).await;
}

/// Its name, its load, the floor's script, how many projects, and its target.
type Row = (String, Load, &'static str, usize, f64);

/// What 0.1.0 reached, which no way of running may fall below.
const FIRST_RELEASE: [f64; 3] = [0.3, 0.31, 0.42];

impl Client {
    /// Lets each node meet each session.
    async fn warm_up(&self, nodes: &[Process]) {
        for seat in &self.seats {
            for node in nodes {
                call(&seat.agent.on(&node.url), "list", json!({ "limit": 50 })).await;
            }
        }
    }

    /// Calls without a pause for `period`, each time on any of the nodes, and says how often.
    async fn run(
        &mut self,
        nodes: &[Process],
        load: Load,
        projects: usize,
        period: Duration,
    ) -> u32 {
        let (began, mut calls) = (Instant::now(), 0);
        while began.elapsed() < period {
            let seat = &mut self.seats[self.random.random_range(0..projects)];
            let agent = seat.agent.on(&nodes.choose(&mut self.random).expect("a node").url);
            match load {
                Load::List => drop(call(&agent, "list", json!({ "limit": 50 })).await),
                Load::Write => {
                    let key = &seat.keys[seat.writes / 2 % seat.keys.len()];
                    let arguments = json!({ "key": key, "release": seat.writes % 2 == 1 });
                    let reply = call(&agent, "claim", arguments).await;
                    let verdict = reply.answer().lines().next().unwrap_or_default();
                    assert!(!verdict.contains(" was "), "a write changed nothing: {reply}");
                    seat.writes += 1;
                }
            }
            calls += 1;
        }
        calls
    }
}
