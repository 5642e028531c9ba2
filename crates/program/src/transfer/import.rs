//! Sends files to the server, and tells what came of them.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use evidence::wire::Imported;
use futures::TryStreamExt;
use indicatif::{ProgressBar, ProgressFinish};
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Body, Method};
use serde::Serialize;
use serde_json::Value;
use tokio_util::io::ReaderStream;

use super::{PATIENCE, show, uploads};
use crate::output;
use crate::{home, terminal};

/// The slowest that a large export is taken to be sent and imported.
const BYTES_A_SECOND: u64 = 250_000;

#[derive(clap::Args)]
pub struct Import {
    /// Files or folders, imported together; - reads standard input
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// Print the server's JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args, Serialize)]
struct Options {
    /// Such as markdown, jira or beads. Left out, it is told from the content
    #[arg(long)]
    format: Option<String>,
    /// A name for where the work comes from, which keeps it apart from other imports
    #[arg(long)]
    source: Option<String>,
    /// The list to import into: task, request, question, or a list's name
    #[arg(long)]
    kind: Option<String>,
    /// The section for items that are under no heading
    #[arg(long)]
    section: Option<String>,
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let (link, client) = terminal::linked()?;
        let (body, length, content_type) = uploads::body(&self.paths)?;
        let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
        let request = client
            .request(Method::POST, &link.api("import"))
            .query(&self.options)
            .timeout(PATIENCE + Duration::from_secs(length / BYTES_A_SECOND))
            .header("Idempotency-Key", home::random_id())
            .header(CONTENT_TYPE, content_type)
            .header(CONTENT_LENGTH, length)
            .body(watched(body, bar.clone()));
        let answer = client.json::<Value>(request).await;
        bar.finish_and_clear();
        match self.json {
            true => output::print(format!("{:#}", answer?)),
            false => output::print(account(&serde_json::from_value(answer?)?)),
        }
    }
}

/// A body that moves the bar as it is sent, and then leaves a spinner while the server works.
fn watched(body: File, bar: ProgressBar) -> Body {
    show(&bar, "Sending [{bar:30}] {bytes} of {total_bytes}");
    let pieces = ReaderStream::with_capacity(tokio::fs::File::from_std(body), 64 << 10);
    Body::wrap_stream(pieces.inspect_ok(move |piece| {
        bar.inc(piece.len() as u64);
        if Some(bar.position()) == bar.length() {
            show(&bar, "Importing {spinner} {elapsed}");
        }
    }))
}

fn account(imported: &Imported) -> String {
    let Imported { format, added, done, existing, skipped, .. } = imported;
    let verb = if imported.dry_run { "Dry run: would add" } else { "Added" };
    let items = if *added == 1 { "item" } else { "items" };
    let mut text = format!(
        "{verb} {added} {items} ({done} done) from {format}. {existing} already there, {skipped} skipped."
    );
    text.extend(
        imported.skipped_because.iter().map(|rows| format!("\n  {} {}", rows.count, rows.reason)),
    );
    text.extend(imported.warnings.iter().map(|warning| format!("\nWarning: {warning}")));
    text
}
