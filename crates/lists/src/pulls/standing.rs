//! What a task's pull requests add up to.

use evidence::{Ci, GitState, PullState, Verdict, wire::Followed};

use super::{Link, Pull, Tie};
use crate::{Branch, Item, Time};

/// The pull requests that hold a task's work since it was last opened again.
pub struct Round<'a> {
    links: &'a [Link],
    work: Vec<&'a Link>,
}

impl<'a> Round<'a> {
    pub fn of(task: &Item, links: &'a [Link]) -> Self {
        let is_earlier = |link: &Link| {
            let has_ended_by =
                |at| link.pull.ended_before(at) || link.seen_ended.is_some_and(|seen| seen <= at);
            task.reopened.as_ref().is_some_and(|again| has_ended_by(again.at))
        };
        let work = links.iter().filter(|link| link.tie() > Tie::Mention && !is_earlier(link));
        Self { links, work: work.collect() }
    }

    /// Those whose checks count. Closing one hides its failure only if another takes its place.
    pub fn counted(&self) -> Vec<&'a Pull> {
        match Vec::from_iter(self.live()) {
            live if live.is_empty() => self.pulls().filter(|pull| pull.is_red()).collect(),
            live => live,
        }
    }

    /// None while they show neither a failure nor that all has passed.
    pub fn verdict(&self) -> Option<Verdict> {
        let counted = self.counted();
        if counted.iter().any(|pull| pull.is_red()) {
            return Some(Verdict::CheckFailed);
        }
        let is_green = !counted.is_empty() && counted.iter().all(|pull| pull.ci() == Ci::Green);
        is_green.then_some(Verdict::ChecksPassed)
    }

    pub fn branch(&self) -> Option<Branch> {
        let on = |pull: &Pull, state| Branch { name: pull.branch.clone(), state, reverted: false };
        if let Some(open) = self.live().find(|pull| !pull.has_landed) {
            return Some(on(open, GitState::Pushed));
        }
        let last = self.live().max_by_key(|pull| (pull.ended_at, pull.number))?;
        let is_undone = self.is_undone(last);
        Some(if is_undone {
            Branch::lost(last.branch.clone(), true)
        } else {
            on(last, GitState::Merged)
        })
    }

    /// One that has landed, and says that it closes the task.
    pub fn closing(&self) -> Option<&'a Pull> {
        let closing = self.work.iter().filter(|link| link.tie() == Tie::Closes);
        closing.map(|link| &link.pull).find(|pull| pull.has_landed && !self.is_undone(pull))
    }

    /// Whether a merged one is known to hold all that the program saw of the work.
    pub fn holds(&self, followed: &Followed, ticked_at: Time) -> bool {
        let Followed { place, state, work, branch, .. } = followed;
        let ticked = place.head.as_ref().filter(|_| !place.uncommitted && work.is_none());
        self.live().filter(|pull| pull.has_landed).any(|pull| {
            work.iter().chain(ticked).any(|commit| pull.commits.contains(commit))
                || (*state == GitState::Pushed
                    && *branch == pull.branch
                    && pull.ended_at > Some(ticked_at))
        })
    }

    fn pulls(&self) -> impl Iterator<Item = &'a Pull> {
        self.work.iter().map(|link| &link.pull)
    }

    fn live(&self) -> impl Iterator<Item = &'a Pull> {
        self.pulls().filter(|pull| pull.state != PullState::Closed)
    }

    /// A revert's name is no proof, so it must also remove as many lines as were added.
    fn is_undone(&self, pull: &Pull) -> bool {
        let mirrored = pull.size.map(|(added, removed)| (removed, added));
        self.links.iter().map(|link| &link.pull).any(|revert| {
            (&revert.repository, revert.reverts()) == (&pull.repository, Some(pull.number))
                && revert.has_landed
                && mirrored.is_some_and(|size| revert.size == Some(size))
                && !self.is_undone(revert)
        })
    }
}
