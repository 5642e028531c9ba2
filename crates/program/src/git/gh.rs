//! Pull requests, from the user's own `gh`.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use evidence::{PullRequest, PullState, wire};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ci::{self, Job};
use crate::process::{self, Finished};

const FIELDS: &str = "number,state,isDraft,url,headRefOid,isCrossRepository,statusCheckRollup";
/// `gh pr list` stops at this many of a pull request's jobs, without saying so.
const MOST_LISTED_JOBS: usize = 100;
const SIGNED_OUT: i32 = 4;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pull {
    pub number: u32,
    state: String,
    is_draft: bool,
    url: String,
    #[serde(rename = "headRefOid")]
    pub head: String,
    #[serde(rename = "isCrossRepository")]
    pub from_fork: bool,
    #[serde(rename = "statusCheckRollup")]
    jobs: Option<Vec<Job>>,
}

impl Pull {
    pub fn state(&self) -> PullState {
        match self.state.as_str() {
            "OPEN" if self.is_draft => PullState::Draft,
            "OPEN" => PullState::Open,
            "MERGED" => PullState::Merged,
            _ => PullState::Closed,
        }
    }

    fn jobs(&self) -> &[Job] {
        self.jobs.as_deref().unwrap_or_default()
    }
}

/// Asks once about each branch.
pub(super) struct Gh<'a> {
    root: &'a Path,
    asked: HashMap<String, Vec<Pull>>,
}

impl<'a> Gh<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, asked: HashMap::new() }
    }

    /// From every fork's branch of this name, newest first. Empty too when `gh` can't tell.
    pub fn pulls(&mut self, branch: &str) -> Vec<Pull> {
        let list = || {
            let mut pulls: Vec<Pull> =
                ask(self.root, &["list", "--head", branch, "--state", "all"]).unwrap_or_default();
            pulls.retain(|pull| wire::is_commit(&pull.head));
            pulls
        };
        self.asked.entry(branch.to_owned()).or_insert_with(list).clone()
    }

    /// `None` if not all of its jobs can be had, since the missing ones may be red.
    pub fn in_full(&self, listed: &Pull) -> Option<PullRequest> {
        let pull = match listed.jobs().len() {
            ..MOST_LISTED_JOBS => listed.clone(),
            _ => ask(self.root, &["view", &listed.number.to_string()])?,
        };
        Some(PullRequest {
            number: pull.number,
            state: pull.state(),
            ci: ci::of(pull.jobs()),
            url: Some(pull.url).filter(|url| wire::fits(url)),
        })
    }
}

/// Asks as a sync does. `gh auth status` tells neither of this repository's host nor of what the
/// token may read.
pub fn try_gh(root: &Path) -> Result<()> {
    match run(root, &["list", "--limit", "1"]).map(|finished| finished.code) {
        Some(0) => Ok(()),
        Some(SIGNED_OUT) => bail!("signed out; run `gh auth login`"),
        None if process::on_path("gh").is_none() => bail!("not installed"),
        _ => bail!("it fails here; to see why, run `gh pr list --json {FIELDS}`"),
    }
}

fn ask<T: DeserializeOwned>(root: &Path, arguments: &[&str]) -> Option<T> {
    let finished = run(root, arguments).filter(|finished| finished.code == 0)?;
    serde_json::from_slice(&finished.output).ok()
}

fn run(root: &Path, arguments: &[&str]) -> Option<Finished> {
    let mut command = Command::new("gh");
    command.current_dir(root).arg("pr").args(arguments).args(["--json", FIELDS]);
    // These colour or page the JSON even in a pipe, and the first outranks `NO_COLOR`.
    command.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
    process::run(&mut command, Vec::new(), Duration::from_secs(15))
}
