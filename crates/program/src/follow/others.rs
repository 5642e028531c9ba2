//! Follows another computer's work. It is known here only by its commits, and is never called lost.

use evidence::GitState;
use evidence::wire::Followed;

use super::fate::Fate;
use super::history::History;
use super::landing::landing;
use super::{Follower, assemble, pulls};
use crate::ledger::repository_name;

impl Follower<'_> {
    /// A project can have several repositories, and two clones of one can differ in name.
    pub(super) fn is_same_repository(&self, task: &Followed) -> bool {
        ["", &repository_name(self.link)].contains(&task.place.repository.as_str())
            || task.work.as_ref().is_some_and(|work| self.repository.git().has_commit(work))
    }

    pub(super) fn look_at_others(&mut self, task: &mut Followed) -> Option<()> {
        let git = self.repository.git();
        let commits = task.diff.iter().flat_map(|diff| &diff.commits);
        let step = |commit: &String| {
            (git.text(&["rev-parse", "-q", "--verify", &format!("{commit}^")]), commit.clone())
        };
        let steps: Vec<_> = commits.map(step).collect();
        let part = task
            .work
            .as_ref()
            .and_then(|last| assemble::of_commits(git, &self.repository.checkout, &steps, last));
        let part = part.filter(|part| !part.files.is_empty());
        let history = part.as_ref().map(|part| History::new(git, part));
        let names = self.asks_about_others.then(|| task.branch.clone());
        let pulls = pulls::ask(&mut self.gh, names, task, self.repository, history.as_ref());
        task.pull_request = pulls.shown.clone().or(task.pull_request.take());

        let is_shared = self.repository.refs.remote.is_some();
        let landing =
            history.as_ref().filter(|_| is_shared).and_then(|it| landing(it, self.repository));
        let landing = landing.filter(|(fate, _)| match fate {
            // Its commits may hold others' work too, so only a revert of a whole commit counts.
            Fate::Reverted(commit) => commit.reverted().next().is_some(),
            Fate::In | Fate::Out => true,
        });
        let landing = [landing.unwrap_or((Fate::Out, None))];
        let was_merged = task.state == GitState::Merged;
        self.settle(task, &landing, &pulls, false)?;
        // A revert will name the commits that landed, which a squash or a rebase made anew.
        if let [(Fate::In, Some(target))] = &landing
            && !was_merged
        {
            let diff = task.diff.as_mut()?;
            history?.describe(diff, target, self.repository, true)?;
            task.work = diff.commits.last().cloned();
        }
        Some(())
    }
}
