//! Whether the files that a session ticks in have its work. Tests on other code say nothing of it.

use std::path::PathBuf;

use evidence::is_code;

use super::history::History;
use super::work::Part;
use super::{Repository, assemble, files};
use crate::checkout::Checkout;
use crate::ledger::Snapshot;

pub enum Away {
    /// A commit of a branch, or else a stash, has all of it.
    Whole {
        clone: PathBuf,
        commit: String,
        is_stash: bool,
    },
    Scattered,
}

impl Away {
    pub fn advice(&self) -> String {
        let (place, remedy) = match self {
            Self::Whole { is_stash: false, .. } => ("on another branch", "with that checked out"),
            Self::Whole { is_stash: true, .. } => ("in a stash", "with that applied"),
            Self::Scattered => {
                ("in several places", "if you bring it together, open the task again and tick it")
            }
        };
        format!("The task's code is {place}, not in the files here. Tests count only {remedy}.")
    }
}

/// `None` if the work behind these reports is in the snapshots, or was given up.
pub fn away(reports: &[String], snapshots: &[(Checkout, Snapshot)]) -> Option<Away> {
    let Some(parts) = assemble::of_reports(&[], reports, snapshots) else {
        return Some(Away::Scattered);
    };
    let mut all = parts.into_iter().filter_map(|mut part| {
        part.files.retain(|file| is_code(&file.path));
        let (_, snapshot) = snapshots.iter().find(|(it, _)| it.clone == part.checkout.clone)?;
        look_for(&part, snapshot).unwrap_or(Some(Away::Scattered))
    });
    let first = all.next()?;
    Some(if all.next().is_some() { Away::Scattered } else { first })
}

fn look_for(part: &Part, snapshot: &Snapshot) -> Option<Option<Away>> {
    if part.files.is_empty() {
        return Some(None);
    }
    let repository = Repository::open(&part.checkout, None)?;
    let (git, clone) = (repository.git(), part.checkout.clone.clone());
    let history = History::new(git, part);
    let here = history.in_files(&files::read(git, &snapshot.versions(git, &part.paths())?)?);
    if here.all() {
        return Some(None);
    }
    let mut branches: Vec<_> =
        repository.refs.branches.iter().filter(|it| it.at >= part.began).collect();
    branches.sort_by_key(|branch| (branch.remote.is_some(), -branch.at));
    let mut has_more = false;
    for branch in branches {
        let there = history.of(&branch.tip)?;
        if there.all() {
            return Some(Some(Away::Whole { clone, commit: branch.tip.clone(), is_stash: false }));
        }
        has_more |= history.traces(&here.or(&there)).0 > history.traces(&here).0;
    }
    // A stash beside work that is here is an attempt that was set aside.
    if history.traces(&here).0 > 0 {
        return Some(has_more.then_some(Away::Scattered));
    }
    for commit in git.stashes()? {
        if history.of(&commit)?.all() {
            return Some(Some(Away::Whole { clone, commit, is_stash: true }));
        }
    }
    Some(Some(Away::Scattered))
}
