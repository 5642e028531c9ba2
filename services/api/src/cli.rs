//! The command line.

use std::{env, path::PathBuf, process::ExitCode, time::Duration};

use clap::{
    Arg, CommandFactory, Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use clap_complete::Shell;

use crate::{
    Settings, backups,
    database::Database,
    demo,
    operator::Admin,
    serve::{say, serve},
    settings::seconds,
    telemetry::Telemetry,
};

/// One shared work list for people and their AI agents. Without a command, it serves.
#[derive(Parser)]
#[command(name = "crewlist-server", version, mut_args = as_setting)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Settings")]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Watch scripted agents work, on a throw-away server
    Demo {
        /// The pause between an agent's steps
        #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
        pace: Duration,
    },
    #[command(flatten)]
    OnData(OnData),
    /// Print completions for a shell
    Completions { shell: Shell },
}

/// The commands that open the database.
#[derive(Subcommand)]
enum OnData {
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

/// A setting may stand before or after a command. An empty variable counts as unset, since that
/// is what a template leaves behind.
fn as_setting(arg: Arg) -> Arg {
    let is_empty = arg.get_env().and_then(env::var_os).is_some_and(|value| value.is_empty());
    if is_empty { arg.env(None) } else { arg }.global(true)
}

#[tokio::main]
async fn run(Cli { command, settings }: Cli) -> anyhow::Result<()> {
    match command {
        None => on_data(None, &settings, Telemetry::start(&settings)?).await,
        Some(Command::OnData(command)) => {
            on_data(Some(command), &settings, Telemetry::logs_only(&settings)?).await
        }
        Some(Command::Demo { pace }) => {
            Telemetry::logs_only(&settings)?;
            demo::run(settings.listen, pace).await
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "crewlist-server", &mut script);
            // For bash, clap_complete spells a name with a dash in two ways that never match.
            let script = String::from_utf8_lossy(&script)
                .replace("crewlist__subcmd__server", "crewlist__server");
            say(format_args!("{script}"));
            Ok(())
        }
    }
}

async fn on_data(
    command: Option<OnData>,
    settings: &Settings,
    telemetry: Telemetry,
) -> anyhow::Result<()> {
    settings.check()?;
    let database = Database::open(settings).await?;
    let done = match command {
        None => serve(settings, &database, &telemetry).await,
        Some(OnData::Migrate) => migrate(settings, &database).await,
        Some(OnData::Admin(command)) => command.run(settings, &database).await,
        Some(OnData::Backup { file }) => backups::backup(&database, &file).await,
        Some(OnData::Restore { file }) => backups::restore(settings, &database, &file).await,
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
    if let Some((variable, long)) = setting.and_then(Arg::get_env).zip(long) {
        let both = format!("{} (--{long})", variable.display());
        error.insert(ContextKind::InvalidArg, ContextValue::String(both));
    }
    error
}
