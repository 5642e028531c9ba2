//! The command line.

use std::{path::PathBuf, process::ExitCode};

use clap::{
    CommandFactory, Parser, Subcommand,
    error::{ContextKind, ContextValue},
};

use crate::{
    Settings, backups, database::Database, operator::Admin, serve::serve, telemetry::Telemetry,
};

/// One shared work list for people and their AI agents. Without a command, it serves.
#[derive(Parser)]
#[command(name = "crewlist-server", version, mut_args = |arg: clap::Arg| arg.global(true))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Settings")]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Bring the database's schema up to date. Serving does this too
    Migrate,
    /// Add people, projects and tokens
    #[command(subcommand)]
    Admin(Admin),
    /// Write all data to a file, while servers go on running
    Backup { file: PathBuf },
    /// Read a backup into an empty database
    Restore { file: PathBuf },
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| naming_the_variable(error).exit());
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", with_causes(&error));
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(Cli { command, settings }: Cli) -> anyhow::Result<()> {
    let telemetry = match command {
        None => Telemetry::start(&settings)?,
        Some(_) => Telemetry::logs_only(&settings)?,
    };
    settings.check()?;
    let database = Database::open(&settings).await?;
    let done = match command {
        None => serve(&settings, &database, &telemetry).await,
        Some(Command::Migrate) => migrate(&settings, &database).await,
        Some(Command::Admin(command)) => command.run(&settings, &database).await,
        Some(Command::Backup { file }) => backups::backup(&database, &file).await,
        Some(Command::Restore { file }) => backups::restore(&settings, &database, &file).await,
    };
    telemetry.finish().await;
    done.and(database.close().await)
}

async fn migrate(settings: &Settings, database: &Database) -> anyhow::Result<()> {
    database.connect(settings).await?.close().await;
    eprintln!("The database is up to date.");
    Ok(())
}

/// Some errors repeat their cause in their own text; each is told once.
fn with_causes(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}

/// clap names only the flag, though most settings come from the environment.
fn naming_the_variable(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(usage)) = error.get(ContextKind::InvalidArg) else {
        return error;
    };
    let long = usage.trim_start_matches('-').split(' ').next();
    let command = Cli::command();
    let setting = command.get_arguments().find(|arg| arg.get_long() == long);
    if let Some((variable, long)) = setting.and_then(clap::Arg::get_env).zip(long) {
        let both = format!("{} (--{long})", variable.display());
        error.insert(ContextKind::InvalidArg, ContextValue::String(both));
    }
    error
}
