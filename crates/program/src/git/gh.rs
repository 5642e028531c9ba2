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

const FIELDS: &str = "number,state,isDraft,url,headRefOid,baseRefName,mergeCommit,isCrossRepository,statusCheckRollup";
/// `gh pr list` stops at this many of a pull request's jobs, without saying so.
const MOST_LISTED_JOBS: usize = 100;
const SIGNED_OUT: i32 = 4;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pull {
    pub number: u32,
    state: String,
    is_draft: bool,
    url: String,
    #[serde(rename = "headRefOid")]
    pub head: String,
    /// The branch that it goes into.
    #[serde(default, rename = "baseRefName")]
    pub base: String,
    merge_commit: Option<Commit>,
    #[serde(rename = "isCrossRepository")]
    pub from_fork: bool,
    #[serde(rename = "statusCheckRollup")]
    jobs: Option<Vec<Job>>,
}

#[derive(Clone, Deserialize)]
struct Commit {
    oid: String,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        matches!(self.state(), PullState::Open | PullState::Draft)
    }

    pub fn merge_commit(&self) -> Option<&str> {
        self.merge_commit
            .as_ref()
            .map(|commit| commit.oid.as_str())
            .filter(|id| wire::is_commit(id))
    }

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
pub struct Gh<'a> {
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
                ask(self.root, &["list", "--head", branch, "--state", "all"], FIELDS)
                    .unwrap_or_default();
            pulls.retain(|pull| wire::is_commit(&pull.head));
            pulls
        };
        self.asked.entry(branch.to_owned()).or_insert_with(list).clone()
    }

    /// The pull request's commits, which this clone need not have.
    pub fn commits(&self, pull: &Pull) -> Vec<String> {
        #[derive(Deserialize)]
        struct Viewed {
            commits: Vec<Commit>,
        }
        let viewed: Option<Viewed> = ask(self.root, &["view", &pull.number.to_string()], "commits");
        let commits = viewed.into_iter().flat_map(|viewed| viewed.commits).map(|commit| commit.oid);
        commits.filter(|id| wire::is_commit(id)).collect()
    }

    /// `None` if not all of its jobs can be had, since the missing ones may be red.
    pub fn in_full(&self, listed: &Pull) -> Option<PullRequest> {
        let pull = match listed.jobs().len() {
            ..MOST_LISTED_JOBS => listed.clone(),
            _ => ask(self.root, &["view", &listed.number.to_string()], FIELDS)?,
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
    match run(root, &["list", "--limit", "1"], FIELDS).map(|finished| finished.code) {
        Some(0) => Ok(()),
        Some(SIGNED_OUT) => bail!("signed out; run `gh auth login`"),
        None if process::on_path("gh").is_none() => bail!("not installed"),
        _ => bail!("it fails here; to see why, run `gh pr list --json {FIELDS}`"),
    }
}

fn ask<T: DeserializeOwned>(root: &Path, arguments: &[&str], fields: &str) -> Option<T> {
    let finished = run(root, arguments, fields).filter(|finished| finished.code == 0)?;
    serde_json::from_slice(&finished.output).ok()
}

fn run(root: &Path, arguments: &[&str], fields: &str) -> Option<Finished> {
    let mut command = Command::new("gh");
    command.current_dir(root).arg("pr").args(arguments).args(["--json", fields]);
    // These colour or page the JSON even in a pipe, and the first outranks `NO_COLOR`.
    command.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
    process::run(&mut command, Vec::new(), Duration::from_secs(15))
}
