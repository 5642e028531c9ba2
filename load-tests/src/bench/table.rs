//! The results, printed as a Markdown table row by row.

use std::{fmt, fs, thread};

use super::measure::thousands;
use crate::rig::{Rig, connect};

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// Two figures from one round, and so comparable.
#[derive(Clone, Copy)]
pub struct Pair {
    pub measured: f64,
    pub beside: f64,
}

impl Pair {
    fn ratio(self) -> f64 {
        self.measured / self.beside
    }
}

pub struct Table {
    missed: usize,
}

impl Table {
    pub async fn begin(rig: &Rig) -> Self {
        let mut postgres = connect(&rig.postgres.url("postgres")).await;
        let about = "SELECT current_setting('server_version'), current_setting('fsync')";
        let (version, fsync): (String, String) =
            sqlx::query_as(about).fetch_one(&mut postgres).await.expect("the version");
        let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name\t: "));
        let cores = thread::available_parallelism().map_or(0, usize::from);
        let build = if cfg!(debug_assertions) { "a DEBUG build" } else { "a release build" };
        println!(
            "{cores} cores ({}) for clients, nodes, Redis and Postgres {version} with fsync {fsync}; {build}.\n",
            model.unwrap_or("model unknown")
        );
        println!("| Benchmark | Measured | Target | Reached |\n|---|---|---|---|");
        Self { missed: 0 }
    }

    /// The round with the median ratio, and the range of all rounds.
    pub fn ratio(&mut self, name: &str, mut rounds: Vec<Pair>, unit: &str, target: Target) {
        rounds.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
        let median = rounds[rounds.len() / 2];
        let measured = format!(
            "{} beside {} {unit}: **{:.2}×** ({:.2} to {:.2})",
            Figure(median.measured),
            Figure(median.beside),
            median.ratio(),
            rounds[0].ratio(),
            rounds[rounds.len() - 1].ratio(),
        );
        self.row(name, &measured, median.ratio(), target, "×");
    }

    pub fn figure(&mut self, name: &str, figure: f64, unit: &str, target: Target) {
        self.row(
            name,
            &format!("**{} {unit}**", Figure(figure)),
            figure,
            target,
            &format!(" {unit}"),
        );
    }

    /// A figure without a target.
    pub fn note(&self, name: &str, figure: f64, unit: &str) {
        println!("| {name} | {} {unit} | | |", Figure(figure));
    }

    fn row(&mut self, name: &str, measured: &str, figure: f64, target: Target, unit: &str) {
        let (reached, target) = match target {
            Target::AtLeast(least) => (figure >= least, format!("at least {least}{unit}")),
            Target::AtMost(most) => (figure <= most, format!("at most {most}{unit}")),
        };
        self.missed += usize::from(!reached);
        println!("| {name} | {measured} | {target} | {} |", if reached { "yes" } else { "**no**" });
    }

    pub fn all_reached(&self) -> bool {
        self.missed == 0
    }
}

/// About three significant digits.
struct Figure(f64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            100.0.. => f.write_str(&thousands(self.0.round() as usize)),
            10.0.. => write!(f, "{:.1}", self.0),
            _ => write!(f, "{:.2}", self.0),
        }
    }
}
