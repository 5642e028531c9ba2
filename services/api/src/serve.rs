//! The serving process, from its start to the signal that ends it.

use std::{
    fmt,
    io::{self, Write, stdout},
};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::{Node, Settings, database::Database, first_start, node::listen, telemetry::Telemetry};

/// Open files beside callers' connections: Postgres, Redis, mail and webhooks.
const OTHER_FILES: u64 = 2048;

pub(crate) async fn serve(
    settings: &Settings,
    database: &Database,
    telemetry: &Telemetry,
) -> anyhow::Result<()> {
    allow_open_files(settings.limits().connections as u64 + OTHER_FILES);
    let node = Node::start_on(listen(settings.listen)?, settings, database).await?;
    telemetry.watch(&node).await?;
    let signals = StopSignals::new()?;
    let welcome = first_start::welcome(node.services(), database).await?;
    until_stopped(node, database, signals, &welcome, async {}).await;
    Ok(())
}

/// Says that the node listens, runs `meanwhile` beside it, and drains it at a signal.
pub(crate) async fn until_stopped(
    mut node: Node,
    database: &Database,
    mut signals: StopSignals,
    welcome: &str,
    meanwhile: impl Future<Output = ()>,
) {
    let (own, public) = (node.url(), node.accounts().public_url());
    let also = if own == public { String::new() } else { format!(" as {public}") };
    say(format_args!("{welcome}Crewlist is listening on {own}{also}"));

    tokio::select! {
        () = signals.next() => {}
        _ = async { tokio::join!(database.keep_running(), meanwhile) } => {}
    }
    tracing::info!("draining");
    tokio::select! {
        () = node.drain() => {}
        () = signals.next() => tracing::warn!("told again, so stopping at once"),
    }
}

/// Prints a line. Nobody may be reading, and that is no reason not to serve.
pub(crate) fn say(line: fmt::Arguments<'_>) {
    let _ = writeln!(stdout(), "{line}");
}

/// SIGTERM and Ctrl-C. Once this exists, neither ends the process by itself.
pub(crate) struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignals {
    pub(crate) fn new() -> io::Result<Self> {
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { terminate, interrupt: signal(SignalKind::interrupt())? })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}

/// Each waiting agent holds a socket, and the usual soft limit is 1,024.
fn allow_open_files(wanted: u64) {
    let raised = getrlimit(Resource::RLIMIT_NOFILE).and_then(|(soft, hard)| {
        let allowed = wanted.clamp(soft, hard);
        setrlimit(Resource::RLIMIT_NOFILE, allowed, hard).map(|()| allowed)
    });
    match raised {
        Ok(allowed) if allowed + OTHER_FILES >= wanted => {}
        Ok(allowed) => tracing::info!(allowed, wanted, "the limit on open files caps connections"),
        Err(error) => tracing::warn!(%error, "cannot raise the limit on open files"),
    }
}
