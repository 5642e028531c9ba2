//! The benchmarks. Each is a module that adds rows to the table.
//!
//! Only ratios within one run mean anything, so each side of a ratio is measured in turn, round
//! after round, and the table gives the median round.

mod board;
mod bulk;
mod crowds;
mod fairness;
mod figures;
mod floor;
mod forge;
mod history;
mod idle;
mod import;
mod measure;
mod peers;
mod program;
mod round_trip;
mod runner;
mod scale;
mod shapes;
mod sleepers;
mod soak;
mod stdio;
mod table;
mod tasks;
mod throughput;
mod today;
mod waiters;
mod wake;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, ValueEnum};

use crate::rig::Rig;
use table::Table;

#[derive(Args)]
pub struct Options {
    /// Which to run [default: all but soak and peers]
    benchmarks: Vec<Benchmark>,
    /// A folder in which `npm install --ignore-scripts backlog.md@1.52.0 task-master-ai@0.43.1` ran
    #[arg(long, value_name = "FOLDER", required_if_eq("benchmarks", "peers"))]
    peers: Option<PathBuf>,
    /// Tiny sizes, which show only that the benchmarks work
    #[arg(long)]
    tiny: bool,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// How long each side of a ratio is measured in a round
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    seconds: u8,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Benchmark {
    /// An idle node's memory, and how soon it is ready
    Idle,
    /// Calls a second, beside the least that Postgres could do
    Throughput,
    /// Latency in a large project, beside a small one
    Scale,
    /// Changes to items with many notes, subtasks or dependents, beside small ones
    Shapes,
    /// One change to 1,000 items, beside one
    Bulk,
    /// What is pressing today in 200 projects, beside 20
    Today,
    /// The Agents page with many sessions, and a webhook beside one that hangs
    Crowds,
    /// From a write on one node to a waiting agent on another
    Wake,
    /// Memory and latency with 10,000 agents waiting
    Waiters,
    /// Memory with 10,000 idle sessions that wait to be woken
    Sleepers,
    /// One tenant's latency while another works hard
    Fairness,
    /// From a forge's delivery to the board, and a burst of 10,000
    Forge,
    /// From a ready task to its agent's process, Stop, and an idle runner
    Runner,
    /// A large import, beside one a tenth of its size
    Import,
    /// A full project out and back in, and the memory that takes
    RoundTrip,
    /// The figures of a long log, beside a short one
    Figures,
    /// The board's pages in a large project, beside a small one, and their weight
    Board,
    /// A hook's time, beside `git --version` and in an outage, and the bridge's memory
    Program,
    /// Three calls, beside Backlog.md and Task Master
    Peers,
    /// Twenty minutes of steady load
    Soak,
}

const USUAL: [Benchmark; 18] = {
    use Benchmark::*;
    [
        Idle, Throughput, Scale, Shapes, Bulk, Today, Crowds, Wake, Waiters, Sleepers, Fairness,
        Forge, Import, RoundTrip, Figures, Board, Program, Runner,
    ]
};

impl Options {
    /// A count at its full size, or tiny.
    fn size(&self, full: usize, tiny: usize) -> usize {
        if self.tiny { tiny } else { full }
    }

    fn period(&self) -> Duration {
        Duration::from_secs(self.seconds.into())
    }
}

/// Prints the table, and says whether every target was reached.
pub async fn run(server: &Path, options: Options) -> bool {
    let mut rig = Rig::start(server).await;
    let mut table = Table::begin(&rig).await;
    let chosen = Some(&options.benchmarks[..]).filter(|chosen| !chosen.is_empty());
    for benchmark in chosen.unwrap_or(&USUAL) {
        match benchmark {
            Benchmark::Idle => idle::run(&rig, &options, &mut table).await,
            Benchmark::Throughput => throughput::run(&rig, &options, &mut table).await,
            Benchmark::Scale => scale::run(&rig, &options, &mut table).await,
            Benchmark::Shapes => shapes::run(&rig, &options, &mut table).await,
            Benchmark::Bulk => bulk::run(&rig, &options, &mut table).await,
            Benchmark::Today => today::run(&rig, &options, &mut table).await,
            Benchmark::Crowds => crowds::run(&rig, &options, &mut table).await,
            Benchmark::Wake => wake::run(&rig, &options, &mut table).await,
            Benchmark::Waiters => waiters::run(&mut rig, &options, &mut table).await,
            Benchmark::Sleepers => sleepers::run(&rig, &options, &mut table).await,
            Benchmark::Fairness => fairness::run(&rig, &options, &mut table).await,
            Benchmark::Runner => runner::run(&rig, &options, &mut table).await,
            Benchmark::Forge => forge::run(&rig, &options, &mut table).await,
            Benchmark::Board => board::run(&rig, &options, &mut table).await,
            Benchmark::Import => import::run(&rig, &options, &mut table).await,
            Benchmark::RoundTrip => round_trip::run(&rig, &options, &mut table).await,
            Benchmark::Figures => figures::run(&rig, &options, &mut table).await,
            Benchmark::Program => program::run(&rig, &options, &mut table).await,
            Benchmark::Peers => peers::run(&rig, &options, &mut table).await,
            Benchmark::Soak => soak::run(&rig, &options, &mut table).await,
        }
    }
    table.all_reached() || options.tiny
}
