//! What pull requests say of a task's work.

use std::collections::VecDeque;

use evidence::wire::{self, Followed};
use evidence::{PullRequest, PullState};

use super::Repository;
use super::history::History;
use crate::git::{Gh, Pull};

#[derive(Default)]
pub struct Pulls {
    /// The task's own.
    pub shown: Option<PullRequest>,
    /// One that took the work to the default branch.
    pub landed: Option<Pull>,
    /// The branch that the work was last merged into, short of the default one.
    pub parent: Option<String>,
    /// The remote may have the work where this clone does not see it.
    pub keeps_it: bool,
}

/// Asks about the branches with these names, and those that they were merged into.
pub fn ask(
    gh: &mut Gh<'_>,
    names: impl IntoIterator<Item = String>,
    task: &Followed,
    repository: &Repository,
    history: Option<&History<'_>>,
) -> Pulls {
    let (git, refs) = (repository.git(), &repository.refs);
    let (mut names, mut asked, mut found) =
        (VecDeque::from_iter(names), Vec::new(), Pulls::default());
    let has_work = |commit: &str| {
        task.work.as_deref() == Some(commit)
            || history.and_then(|it| it.fate(commit)).is_some_and(|it| it.is_in())
    };
    while let Some(name) = names.pop_front() {
        if asked.contains(&name)
            || refs.is_default(&name)
            || name.starts_with('-')
            || name == wire::NO_BRANCH
        {
            continue;
        }
        for pull in gh.pulls(&name) {
            let is_merged = pull.state() == PullState::Merged;
            let merge = pull.merge_commit().filter(|commit| git.has_commit(commit));
            // Others may have added commits that were never fetched.
            let began_with_it = || {
                let is_left_out = merge.and_then(|merge| history?.has_trace(merge)) == Some(false);
                is_merged
                    && !git.has_commit(&pull.head)
                    && !is_left_out
                    && gh.commits(&pull).iter().any(|it| has_work(it))
            };
            let has_it = has_work(&pull.head) || began_with_it();
            // Branch names get used again, so a finished pull request may be about earlier work,
            // and one from a fork about a stranger's.
            let is_ours =
                !pull.from_fork || refs.branches.iter().any(|branch| branch.tip == pull.head);
            let is_known = task.pull_request.as_ref().is_some_and(|old| old.number == pull.number);
            if !(has_it || is_known || (pull.is_open() && is_ours)) {
                continue;
            }
            if found.shown.is_none() || is_known {
                found.shown = gh.in_full(&pull);
            }
            found.keeps_it |= pull.is_open() || (is_merged && merge.is_none());
            if has_it && is_merged && refs.is_default(&pull.base) {
                found.landed = Some(pull);
            } else if has_it && is_merged && !pull.base.is_empty() && wire::fits(&pull.base) {
                names.push_back(pull.base.clone());
                found.parent = Some(pull.base);
            }
            break;
        }
        asked.push(name);
    }
    found
}
