//! The commands and their flags.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::output;
use crate::{
    bridge, doctor, hook, init, install, login, run, statusline, sync, terminal, transfer, wake,
};

/// One shared work list for people and their AI agents.
#[derive(Parser)]
#[command(
    name = "crewlist",
    version,
    after_help = "To begin: crewlist login, then init, then install."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Sign in to a server
    Login(login::Login),
    /// Sign out of a server
    Logout(login::Logout),
    /// Link this repository to a project
    Init(init::Init),
    /// Set up Claude Code, Codex and Cursor
    Install(install::Options),
    /// Take out what `install` put in
    Uninstall(install::Options),
    /// Check that a tick made here would carry evidence, and say what to mend
    Doctor,
    /// Send waiting reports, and the state of branches and pull requests
    Sync(sync::Sync),
    /// Start an agent on each task that you release, in a worktree of its own
    Run(run::Run),
    /// Show or set where idle agents are woken, and by whom
    Wake(wake::settings::Wake),
    /// Show the open items, or one in full
    List(terminal::List),
    /// Add an item
    Add(terminal::Add),
    /// Mark an item done
    Tick(terminal::Tick),
    /// Relay an answer to a question
    Answer(terminal::Answer),
    /// Bring in work from files or folders
    Import(transfer::Import),
    /// Write the project out as JSON, Markdown or CSV
    Export(transfer::Export),
    /// Open the board in a browser
    Open(terminal::Open),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Serve the tools over stdio (agents start this)
    Mcp,
    /// Handle a hook event from stdin (agents start this)
    Hook {
        #[arg(value_parser = ["claude", "codex"])]
        agent: String,
    },
    /// Wait for news for an idle session, and wake it (agents start this)
    #[command(subcommand)]
    Wait(wake::Waiter),
    /// Print Claude Code's status line
    Statusline,
}

impl Cli {
    pub async fn run(self) -> Result<ExitCode> {
        let done = match self.command {
            Command::Wait(waiter) => return Ok(waiter.run().await),
            Command::Run(run) => return run.run().await,
            Command::Wake(wake) => wake.run(),
            Command::Login(login) => login.run().await,
            Command::Logout(logout) => logout.run().await,
            Command::Init(init) => init.run().await,
            Command::Install(options) => options.install(),
            Command::Uninstall(options) => options.uninstall(),
            Command::Doctor => doctor::run().await,
            Command::Sync(sync) => sync.run().await,
            Command::List(list) => list.run().await,
            Command::Add(add) => add.run().await,
            Command::Tick(tick) => tick.run().await,
            Command::Answer(answer) => answer.run().await,
            Command::Import(import) => import.run().await,
            Command::Export(export) => export.run().await,
            Command::Open(open) => open.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "crewlist", &mut script);
                output::print(String::from_utf8_lossy(&script))
            }
            Command::Mcp => bridge::run().await,
            Command::Hook { agent } => {
                Ok(tokio::task::spawn_blocking(move || hook::run(&agent)).await?)
            }
            Command::Statusline => statusline::run().await,
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}
