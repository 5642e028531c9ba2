//! `run logs`: a run's transcript, which never leaves this computer.

use anyhow::{Context, Result};
use lists::Key;
use serde_json::Value;

use super::shelf::Shelf;
use crate::link::Link;
use crate::{home, output};

pub const TRANSCRIPT: &str = "transcript.jsonl";

#[derive(clap::Args)]
pub struct Logs {
    #[arg(value_parser = super::key)]
    key: Key,
    /// Print each line as the agent wrote it
    #[arg(long)]
    json: bool,
}

impl Logs {
    pub fn run(self) -> Result<()> {
        let runs = home::entries(Shelf::of(&Link::here()?).task(self.key));
        let transcripts = runs.into_iter().map(|run| run.join(TRANSCRIPT));
        let latest = transcripts.filter_map(|file| Some((home::age(&file)?, file))).min();
        let (_, file) = latest.with_context(|| {
            format!(
                "{} has had no run in this clone; Runs on the board says on which computer it had",
                self.key
            )
        })?;
        for line in String::from_utf8_lossy(&std::fs::read(file)?).lines() {
            match serde_json::from_str::<Value>(line) {
                Ok(event) if event.is_object() && !self.json => {
                    super::agent::retell(&event).iter().try_for_each(output::print)?;
                }
                _ => output::print(line)?,
            }
        }
        Ok(())
    }
}
