//! Works out what became of a ticked task's work. In doubt, nothing changes.

use evidence::wire::{self, Followed};
use evidence::{GitState, PullState};

use super::Git;
use super::gh::{Gh, Pull};
use super::history::Refs;

pub struct Follower<'a> {
    git: Git<'a>,
    gh: Gh<'a>,
    refs: Refs,
    clone_id: &'a str,
    /// Whether to ask `gh` about the branches of other clones.
    asks_about_others: bool,
}

impl<'a> Follower<'a> {
    pub fn new(git: Git<'a>, clone_id: &'a str, asks_about_others: bool) -> Option<Self> {
        Some(Self { refs: git.refs()?, gh: Gh::new(git.root), git, clone_id, asks_about_others })
    }

    /// The task as the repository now shows it.
    pub fn look(&mut self, task: &Followed) -> Followed {
        let mut task = task.clone();
        // These came from the server, and go into git's arguments.
        let mut commits = task.work.iter().chain(&task.place.head);
        if task.branch.starts_with('-') || !commits.all(|commit| wire::is_commit(commit)) {
            return task;
        }
        if self.is_own(&task) && self.refs.local(&task.branch).is_none() {
            task.branch = self
                .git
                .renamed(&task.branch)
                .filter(|name| wire::fits(name))
                .unwrap_or(task.branch);
        }
        let versions = self.versions(&task);
        if self.is_own(&task)
            && let Some(newest) = versions.first()
        {
            task.work = Some(newest.clone());
        }
        let mut merged = false;
        if !self.is_default(&task) && (self.is_own(&task) || self.asks_about_others) {
            let pulls = self.gh.pulls(&task.branch);
            if let Some(pull) = pulls.iter().find(|pull| self.is_about(pull, &task, &versions)) {
                task.pull_request = self.gh.in_full(pull).or(task.pull_request);
                merged = self.brought_in(pull, &task, &versions);
            }
        }
        if task.state != GitState::Merged {
            task.state = self.state(&task, &versions, merged).unwrap_or(task.state);
        }
        task
    }

    fn is_own(&self, task: &Followed) -> bool {
        task.place.clone_id == self.clone_id
    }

    fn is_default(&self, task: &Followed) -> bool {
        self.refs.default.as_ref() == Some(&task.branch)
    }

    /// Where the work must be to count as done for everyone.
    fn targets(&self, task: &Followed) -> Vec<&str> {
        let Some(default) = &self.refs.default else { return Vec::new() };
        let mut targets = self.refs.remote(default);
        targets.extend(self.refs.local(default).filter(|_| !self.is_default(task)));
        targets.dedup();
        targets
    }

    /// Commits that hold the task's work, newest first. Amending and rebasing make several.
    fn versions(&self, task: &Followed) -> Vec<String> {
        let head = task.place.head.as_deref();
        let tip = match self.is_own(task) {
            true => self.refs.local(&task.branch),
            false => self.refs.remote(&task.branch).first().copied(),
        };
        let targets = self.targets(task);
        let is_ahead = |commit: &&str| {
            !targets.is_empty()
                && targets.iter().all(|target| self.git.reaches(commit, target) == Some(false))
        };
        let made = self.is_own(task).then(|| self.last_commit_on(&task.branch)).flatten();
        let mut versions: Vec<&str> = tip.filter(is_ahead).into_iter().collect();
        versions.extend(made.as_deref().into_iter().chain(task.work.as_deref()));
        if self.is_default(task) || !versions.is_empty() || head.is_some_and(|head| is_ahead(&head))
        {
            versions.extend(head);
        }
        versions.dedup();
        // What was there before the tick can't hold the whole of the work.
        versions.retain(|commit| match head {
            Some(head) if head == *commit => !task.place.uncommitted,
            Some(head) => self.git.reaches(commit, head) == Some(false),
            None => true,
        });
        versions.into_iter().map(str::to_owned).collect()
    }

    /// The newest commit made on a branch, even one that has since been merged and deleted.
    fn last_commit_on(&self, branch: &str) -> Option<String> {
        let is_made = |action: &str| {
            ["commit", "cherry-pick", "revert", "am:"].iter().any(|verb| action.starts_with(verb))
        };
        let entries = match self.refs.local(branch) {
            Some(_) => self.git.reflog(&format!("refs/heads/{branch}"))?,
            None => {
                let left = format!("checkout: moving from {branch} to ");
                let moves = self.git.reflog("HEAD")?.into_iter();
                let stay = moves.skip_while(|(_, action)| !action.starts_with(&left)).skip(1);
                stay.take_while(|(_, action)| !action.starts_with("checkout:")).collect()
            }
        };
        entries.into_iter().find(|(_, action)| is_made(action)).map(|(commit, _)| commit)
    }

    /// Branch names get used again, so a finished pull request may be about earlier work, and one
    /// from a fork about a stranger's.
    fn is_about(&self, pull: &Pull, task: &Followed, versions: &[String]) -> bool {
        let is_open = matches!(pull.state(), PullState::Open | PullState::Draft);
        let is_ours = !pull.from_fork || self.refs.remote(&task.branch).contains(&&*pull.head);
        let is_known = task.pull_request.as_ref().is_some_and(|old| old.number == pull.number);
        let ticked = task.place.head.iter().filter(|_| !task.place.uncommitted);
        let is_in_it =
            |work: &String| *work == pull.head || self.git.reaches(work, &pull.head) == Some(true);
        (is_open && is_ours) || is_known || versions.iter().chain(ticked).any(is_in_it)
    }

    /// A pull request can be merged before the last commits are pushed to it.
    fn brought_in(&self, pull: &Pull, task: &Followed, versions: &[String]) -> bool {
        let lacks = |work: &String| self.git.reaches(work, &pull.head) == Some(false);
        pull.state() == PullState::Merged
            && match versions {
                [] => !task.place.uncommitted,
                _ => !versions.iter().all(lacks),
            }
    }

    fn state(&self, task: &Followed, versions: &[String], merged: bool) -> Option<GitState> {
        let pull = task.pull_request.as_ref().map(|pull| pull.state);
        let targets = self.targets(task);
        let found: Vec<Option<bool>> = versions
            .iter()
            .flat_map(|work| targets.iter().map(|target| self.git.contains(target, work)))
            .collect();
        if found.contains(&Some(true)) || merged {
            return Some(GitState::Merged);
        }
        if !self.is_own(task) && task.state == GitState::Lost {
            return None;
        }
        let newest = versions.first()?;
        let remote = self.refs.remote(&task.branch);
        if remote.iter().any(|tip| self.git.reaches(newest, tip) == Some(true)) {
            return Some(GitState::Pushed);
        }
        if !self.is_own(task) {
            return None;
        }
        if self.refs.local(&task.branch).is_some() || !remote.is_empty() {
            return (task.state == GitState::Lost).then_some(GitState::OnBranch);
        }
        let lost = !found.is_empty()
            && !found.contains(&None)
            && matches!(pull, None | Some(PullState::Closed))
            && self.git.text(&["rev-parse", "--is-shallow-repository"])? == "false"
            && versions.iter().all(|work| self.git.is_kept(work) == Some(false));
        lost.then_some(GitState::Lost)
    }
}
