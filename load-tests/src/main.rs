use std::{env, process::ExitCode};

use clap::Parser;
use load_tests::{bench, faults};

/// Crewlist's benchmarks and fault run.
#[derive(Parser)]
#[command(name = "load-tests/run")]
enum Command {
    /// Print a table of measurements beside their targets
    Bench(bench::Options),
    /// Drive agents through three nodes while things break, and check what they saw
    Faults(faults::Options),
}

// One thread, to leave the other cores to what is measured.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let server = env::current_exe().expect("our own path").with_file_name("crewlist-server");
    let passed = match Command::parse() {
        Command::Bench(options) => bench::run(&server, options).await,
        Command::Faults(options) => faults::run(&server, options).await,
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
