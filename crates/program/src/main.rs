//! `crewlist`, the program on the computer where agents work.

mod bridge;
mod browser;
mod checkout;
mod cli;
mod client;
mod doctor;
mod follow;
mod git;
mod home;
mod hook;
mod init;
mod install;
mod ledger;
mod link;
mod login;
mod output;
mod process;
mod run;
mod session;
mod statusline;
mod sweep;
mod sync;
mod terminal;
mod toml_file;
mod transfer;
mod visits;
mod wake;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // A hook runs after every tool call and must exit 0 even on arguments that it doesn't know.
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|command| command == "hook")
        && let Some(agent) = arguments.next().filter(|agent| agent != "--help" && agent != "-h")
    {
        hook::run(&agent.to_string_lossy());
        return ExitCode::SUCCESS;
    }
    match block_on(cli::Cli::parse().run()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("crewlist: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Runs `work` without waiting afterwards for a name look-up or a read that is stuck.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}
