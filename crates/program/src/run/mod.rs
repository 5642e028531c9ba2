//! `run`: makes this computer a runner, which starts an agent on each task that its person released.
//!
//! `runner` talks to the server and starts a `round` for each assignment. A round prepares a
//! `worktree`, and has a `guard` process start the `agent`.

mod agent;
mod budget;
mod denials;
mod excerpt;
mod guard;
mod logs;
mod prompt;
mod round;
mod runner;
mod settings;
mod shelf;
mod worktree;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use lists::Key;
use lists::run::wire::{MOST_JOBS, Release};

use self::agent::Agent;
use self::budget::Caps;
use self::settings::Settings;
use crate::link::Link;
use crate::{home, output};

/// Set in all that a run starts, to the name of its session.
pub const VARIABLE: &str = "CREWLIST_RUN";

/// The run that this process is a part of.
pub fn current() -> Option<String> {
    home::setting(VARIABLE)
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Run {
    #[command(subcommand)]
    other: Option<Other>,
    /// Release these tasks, with their subtasks, and run nothing else
    #[arg(value_name = "KEY", value_parser = key)]
    keys: Vec<Key>,
    /// The same for a section's open tasks
    #[arg(long)]
    section: Option<String>,
    /// How many agents may work at once
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=i64::from(MOST_JOBS)))]
    jobs: u16,
    /// End once nothing can go on without a person
    #[arg(long)]
    until_empty: bool,
    /// Left out, the first of these that is installed
    #[arg(long, value_parser = agent::names())]
    agent: Option<String>,
    /// A shell command in place of an agent. It gets the prompt on stdin, and the key in CREWLIST_TASK
    #[arg(long, conflicts_with = "agent", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    command: Option<String>,
    #[command(flatten)]
    caps: Caps,
}

#[derive(clap::Subcommand)]
enum Other {
    /// Print what the agent did in a task's latest run on this computer
    Logs(logs::Logs),
    #[command(flatten)]
    Change(settings::Change),
    /// Start a program, and end all that it starts (the runner starts this)
    #[command(hide = true)]
    Guard,
}

fn key(typed: &str) -> Result<Key, String> {
    typed.trim().parse().map_err(|_| "a key looks like B-7m2d".to_owned())
}

impl Run {
    pub async fn run(self) -> Result<ExitCode> {
        match self.other {
            Some(Other::Guard) => return guard::serve().await,
            Some(Other::Logs(logs)) => return logs.run().map(|()| ExitCode::SUCCESS),
            _ => {
                ensure!(
                    current().is_none(),
                    "a run can't start or change a runner; ask your human"
                );
            }
        }
        let link = Link::here()?;
        if let Some(Other::Change(change)) = self.other {
            return change.apply(&link).map(|()| ExitCode::SUCCESS);
        }
        worktree::check_repository(&link)?;
        let agent = match self.command {
            Some(line) => Agent::Plain(line),
            None => Agent::installed(self.agent.as_deref(), &link)?,
        };
        if agent.takes_allow_list() {
            Settings::offer(&link)?;
        }
        let is_aimed = !self.keys.is_empty() || self.section.is_some();
        let release = is_aimed.then_some(Release { keys: self.keys, section: self.section });
        output::print(format_args!(
            "Running {} in {}, {} at a time. {}\n{}",
            agent.title(),
            link.settings.project,
            self.jobs,
            self.caps,
            if is_aimed {
                String::new()
            } else {
                format!("Start tasks on the board: {}/runs", link.board())
            },
        ))?;
        let plan = runner::Plan { jobs: self.jobs, release, until_empty: self.until_empty };
        runner::serve(link, agent, self.caps, plan).await
    }
}
