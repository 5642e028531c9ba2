//! Notices when merged work may have been taken back, so that it need not be looked at again and again.

use std::collections::BTreeSet;

use evidence::GitState;
use evidence::wire::Followed;

use super::Repository;
use super::work::{Shelf, Work};

/// What the default branch's newest commits cast doubt on.
#[derive(Default)]
pub struct Doubts {
    /// This clone's merged tasks whose files they touch.
    pub own: Vec<Followed>,
    /// The commits that they say they revert, whoever's those are.
    pub reverted: BTreeSet<String>,
}

impl Doubts {
    /// `old` is where the default branch was at the last sync.
    pub fn since(old: &str, repository: &Repository, shelf: &Shelf) -> Option<Self> {
        let (git, new) = (repository.git(), repository.targets.first()?);
        let mut doubts = Self::default();
        if old == new {
            return Some(doubts);
        }
        let touched = git.changes(Some(old), Some(new));
        let is_touched = |work: &Work| {
            let has = |path: &str| touched.as_ref().is_none_or(|all| all.contains_key(path));
            work.parts.iter().any(|part| match &part.superproject {
                Some((_, prefix)) => has(prefix.trim_end_matches('/')),
                None => part.paths().into_iter().any(has),
            })
        };
        let last = shelf.all().filter(is_touched).filter_map(|work| work.last);
        doubts.own = last.filter(|task| task.state == GitState::Merged).collect();
        for commit in git.commits(&[new, &format!("^{old}")], &[]).unwrap_or_default() {
            for id in commit.reverted() {
                // A merge stands for the commits that it brought.
                let brought = git.text(&["rev-list", id, &format!("^{id}^")]).unwrap_or_default();
                doubts.reverted.extend(brought.lines().map(str::to_owned));
            }
        }
        Some(doubts)
    }

    pub fn name(&self, task: &Followed) -> bool {
        let commits = task.diff.iter().flat_map(|diff| &diff.commits);
        commits.chain(&task.proof).any(|commit| self.reverted.contains(commit))
    }
}
