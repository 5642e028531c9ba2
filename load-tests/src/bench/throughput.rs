//! Calls a second through one node, beside the floor.

use std::time::{Duration, Instant};

use futures::future::join_all;
use rand::{Rng, SeedableRng, rngs::SmallRng};
use testkit::{Agent, json};

use super::{
    Options,
    floor::{self, CLIENTS, Floor},
    measure::{call, cpu_time, median, thousands},
    table::{Pair, Table, Target},
    tasks,
};
use crate::{rig::Rig, site::Site};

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
    for (name, load, script, projects) in [
        (format!("`list` of 50 {spread}"), Load::List, floor::READ, projects),
        (format!("Writes {spread}"), Load::Write, floor::WRITE, projects),
        ("Writes on one project".to_owned(), Load::Write, floor::WRITE, 1),
    ] {
        let (mut rounds, mut cpu) = (Vec::new(), Vec::new());
        for _ in 0..options.rounds {
            let beside = floor.rate(script, projects, options.period()).await;
            let (began, cpu_before) = (Instant::now(), cpu_time(&node));
            let calls =
                clients.iter_mut().map(|client| client.run(load, projects, options.period()));
            let calls = join_all(calls).await.into_iter().sum::<u32>();
            rounds
                .push(Pair { measured: f64::from(calls) / began.elapsed().as_secs_f64(), beside });
            cpu.push(((cpu_time(&node) - cpu_before) / calls).as_secs_f64() * 1e6);
        }
        table.ratio(&format!("{name}, beside the floor"), rounds, "a second", Target::AtLeast(0.4));
        table.note("… the node's CPU for one call", median(cpu), "µs");
    }
}

impl Client {
    /// Calls without a pause for `period`, and says how often.
    async fn run(&mut self, load: Load, projects: usize, period: Duration) -> u32 {
        let (began, mut calls) = (Instant::now(), 0);
        while began.elapsed() < period {
            let seat = &mut self.seats[self.random.random_range(0..projects)];
            match load {
                Load::List => drop(call(&seat.agent, "list", json!({ "limit": 50 })).await),
                Load::Write => {
                    let key = &seat.keys[seat.writes / 2 % seat.keys.len()];
                    let arguments = json!({ "key": key, "release": seat.writes % 2 == 1 });
                    let reply = call(&seat.agent, "claim", arguments).await;
                    assert!(!reply.answer().contains(" was "), "a write changed nothing: {reply}");
                    seat.writes += 1;
                }
            }
            calls += 1;
        }
        calls
    }
}
