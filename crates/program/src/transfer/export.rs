//! Saves an export as it streams in.

use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish};
use reqwest::{Method, Response};

use super::{PATIENCE, show};
use crate::output;
use crate::terminal;

#[derive(clap::Args)]
pub struct Export {
    /// Left out, it follows the output's extension, or is json
    #[arg(long, value_parser = ["json", "markdown", "csv"])]
    format: Option<String>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Export every project of the organisation. Takes an admin's token with the admin scope
    #[arg(long)]
    org: bool,
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let (link, client) = terminal::linked()?;
        let org = link.settings.project.split('/').next().unwrap_or_default();
        let path = if self.org { addresses::org_api(org, "/export") } else { link.api("export") };
        let request = client.request(Method::GET, &path).query(&[("format", self.format())]);
        let response = client.send(request.timeout(PATIENCE)).await?;
        let Some(output) = &self.output else { return print(response).await };

        let cant_write = || format!("can't write {}", output.display());
        // A link, a pipe or a device is to be written to, not replaced.
        if output.symlink_metadata().is_ok_and(|entry| !entry.is_file()) {
            return save(response, &mut File::create(output).with_context(cant_write)?).await;
        }
        // An export that breaks off must not replace an earlier one that is whole.
        let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut file = tempfile::NamedTempFile::new_in(folder.unwrap_or(Path::new(".")))
            .with_context(cant_write)?;
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        show(&bar, "Exporting {spinner} {bytes}");
        save(response, &mut bar.wrap_write(&mut file)).await?;
        file.persist(output).map(drop).with_context(cant_write)
    }

    fn format(&self) -> &str {
        let extension = self.output.as_deref().and_then(Path::extension).filter(|_| !self.json);
        self.format.as_deref().unwrap_or(match extension.and_then(|extension| extension.to_str()) {
            Some("md" | "markdown") => "markdown",
            Some("csv") => "csv",
            _ => "json",
        })
    }
}

async fn print(response: Response) -> Result<()> {
    if stdout().is_terminal() {
        return output::print(response.text().await.context(BROKE_OFF)?);
    }
    let is_unread = |error: &anyhow::Error| {
        error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    };
    save(response, &mut stdout())
        .await
        .or_else(|error| if is_unread(&error) { Ok(()) } else { Err(error) })
}

const BROKE_OFF: &str = "the export broke off before its end; run it again";

async fn save(mut response: Response, out: &mut impl Write) -> Result<()> {
    while let Some(piece) = response.chunk().await.context(BROKE_OFF)? {
        out.write_all(&piece)?;
    }
    Ok(out.flush()?)
}
