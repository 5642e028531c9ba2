//! The serving process, from its start to the signal that ends it.

use std::io::{Write, stdout};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::{Node, Settings, database::Database, first_start, telemetry::Telemetry};

/// Open files beside callers' connections: Postgres, Redis, mail and webhooks.
const OTHER_FILES: u64 = 2048;

pub(crate) async fn serve(
    settings: &Settings,
    database: &Database,
    telemetry: &Telemetry,
) -> anyhow::Result<()> {
    allow_open_files(settings.limits().connections as u64 + OTHER_FILES);
    let mut node = Node::start_on(settings, database).await?;
    telemetry.watch(&node).await?;
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut told_to_stop = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };

    let welcome = first_start::welcome(node.accounts(), database).await?;
    let (own, public) = (node.url(), node.accounts().public_url());
    let also = if own == public { String::new() } else { format!(" as {public}") };
    // Nobody may be reading, and that is no reason not to serve.
    let _ = writeln!(stdout(), "{welcome}Crewlist is listening on {own}{also}");

    tokio::select! {
        () = told_to_stop() => {}
        () = database.keep_running() => {}
    }
    tracing::info!("draining");
    tokio::select! {
        () = node.drain() => {}
        () = told_to_stop() => tracing::warn!("told again, so stopping at once"),
    }
    Ok(())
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
