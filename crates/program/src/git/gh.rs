//! Pull requests, from the user's own `gh`.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use evidence::wire::{self, MAX_CHECKS};
use evidence::{Ci, PullRequest, PullState, mask};
use serde_json::Value;

use crate::process::{self, Finished};

#[derive(Clone)]
pub(super) struct Pull {
    pub request: PullRequest,
    pub head: Option<String>,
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

    /// Newest first. Empty too when `gh` is missing or signed out.
    pub(super) fn pulls(&mut self, branch: &str) -> Vec<Pull> {
        let ask = || {
            let fields = "number,state,isDraft,url,statusCheckRollup,headRefOid";
            let listed = run(
                self.root,
                &["pr", "list", "--head", branch, "--state", "all", "--json", fields],
            )?;
            let pulls: Vec<Value> = serde_json::from_slice(&listed.output).ok()?;
            (listed.code == 0).then(|| pulls.iter().filter_map(pull).collect())
        };
        self.asked.entry(branch.to_owned()).or_insert_with(|| ask().unwrap_or_default()).clone()
    }
}

/// Whether `gh` is signed in, or `None` if it is missing.
pub fn gh_state(root: &Path) -> Option<bool> {
    run(root, &["auth", "status"]).map(|finished| finished.code == 0)
}

fn run(root: &Path, arguments: &[&str]) -> Option<Finished> {
    let mut command = Command::new("gh");
    command.current_dir(root).args(arguments).env("GH_PROMPT_DISABLED", "1").env("NO_COLOR", "1");
    process::run(&mut command, Vec::new(), Duration::from_secs(15))
}

fn pull(json: &Value) -> Option<Pull> {
    let state = match json["state"].as_str()? {
        "OPEN" if json["isDraft"] == true => PullState::Draft,
        "OPEN" => PullState::Open,
        "MERGED" => PullState::Merged,
        _ => PullState::Closed,
    };
    let request = PullRequest {
        number: json["number"].as_u64()?.try_into().ok()?,
        state,
        url: json["url"].as_str().filter(|url| wire::fits(url)).map(str::to_owned),
        ci: ci(json["statusCheckRollup"].as_array().map_or(&[], Vec::as_slice)),
    };
    let head = json["headRefOid"].as_str().filter(|head| wire::is_commit(head));
    Some(Pull { request, head: head.map(str::to_owned) })
}

/// Green takes a success and nothing undecided. A word that we don't know is pending.
fn ci(checks: &[Value]) -> Ci {
    let (mut failing, mut pending, mut passed) = (Vec::new(), false, false);
    for check in checks {
        match check["conclusion"].as_str().or(check["state"].as_str()).unwrap_or_default() {
            "SUCCESS" => passed = true,
            "NEUTRAL" | "SKIPPED" => {}
            "FAILURE" | "ERROR" | "CANCELLED" | "TIMED_OUT" | "ACTION_REQUIRED"
            | "STARTUP_FAILURE" => {
                let name = check["name"].as_str().or(check["context"].as_str()).map(mask);
                failing.push(
                    name.filter(|name| wire::fits(name)).unwrap_or_else(|| "a check".to_owned()),
                );
            }
            _ => pending = true,
        }
    }
    failing.truncate(MAX_CHECKS);
    match (failing.is_empty(), pending, passed) {
        (false, ..) => Ci::Red { failing },
        (_, true, _) => Ci::Pending,
        (_, _, true) => Ci::Green,
        _ => Ci::None,
    }
}
