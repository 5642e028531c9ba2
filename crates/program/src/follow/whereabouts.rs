//! Which branch has work that is not merged.

use evidence::Diff;
use evidence::wire::{self, MAX_COMMITS, NO_BRANCH};

use super::history::History;
use super::{Repository, files};
use crate::git::Branch;

pub struct Whereabouts {
    /// `None` for a stash.
    pub branch: Option<String>,
    /// The branch's commit, if the work is committed.
    pub tip: Option<String>,
    /// The names under which the remote has the branch.
    pub pushed_as: Vec<String>,
}

impl History<'_> {
    /// Where all of the work is, if anywhere. `known` is the branch that it was last seen on.
    pub fn whereabouts(&self, repository: &Repository, known: &str) -> Option<Option<Whereabouts>> {
        let refs = &repository.refs;
        let mut holders: Vec<&Branch> = Vec::new();
        for branch in refs.branches.iter().filter(|branch| branch.at >= self.part.began) {
            if (branch.name == known || self.has_trace(&branch.tip)?)
                && self.fate(&branch.tip)?.is_in()
            {
                holders.push(branch);
            }
        }
        // Work that was begun on the default branch belongs to the branch that it went out on.
        let rank = |branch: &&Branch| {
            let size = self
                .git
                .text(&["rev-list", "--count", &branch.tip])
                .and_then(|it| it.parse::<u64>().ok());
            let is_pushed =
                holders.iter().any(|other| other.remote.is_some() && other.name == branch.name);
            let is_known = branch.name == known;
            let is_default = refs.is_default(&branch.name);
            (
                !is_known || is_default,
                !(is_known || is_pushed),
                is_default,
                branch.remote.is_some(),
                size,
            )
        };
        if let Some(best) = holders.iter().copied().min_by_key(rank) {
            let upstream = best.upstream.as_ref().map(|(_, name)| name);
            let is_same = |other: &&&Branch| {
                let is_alias = refs.local(&other.name).is_none() && other.tip == best.tip;
                other.remote.is_some()
                    && (other.name == best.name || Some(&other.name) == upstream || is_alias)
            };
            let pushed_as =
                holders.iter().filter(is_same).map(|other| other.name.clone()).collect();
            return Some(Some(Whereabouts {
                branch: Some(best.name.clone()),
                tip: Some(best.tip.clone()),
                pushed_as,
            }));
        }

        let uncommitted =
            |branch| Some(Some(Whereabouts { branch, tip: None, pushed_as: Vec::new() }));
        for (root, branch) in repository.worktrees()? {
            let held = self.in_files(&files::in_worktree(self.git, &root, &self.part.paths())?);
            if held.all() && !crate::checkout::is_mid_operation(&root) {
                return uncommitted(Some(branch.unwrap_or_else(|| NO_BRANCH.to_owned())));
            }
        }
        for stash in self.git.stashes()? {
            if self.has_trace(&stash)? {
                return uncommitted(None);
            }
        }
        Some(None)
    }

    /// Fills in the commits of `tip` that made the work, and their page if the remote has them.
    pub fn describe(
        &self,
        diff: &mut Diff,
        tip: &str,
        repository: &Repository,
        is_pushed: bool,
    ) -> Option<()> {
        let mut own = Vec::new();
        for commit in self.commits(&[tip])? {
            own.extend(self.adds(&commit)?.then_some(commit));
        }
        let (first, last) = (own.first()?, own.last()?);
        let website = repository
            .refs
            .remote
            .as_ref()
            .filter(|_| is_pushed)
            .and_then(|it| self.git.website(it));
        let page = website.map(|website| match first.parent().filter(|_| own.len() > 1) {
            Some(parent) => website.compare(parent, &last.id),
            None => website.commit(&last.id),
        });
        diff.url = page.filter(|url| wire::fits(url));
        diff.commits = own.into_iter().map(|commit| commit.id).take(MAX_COMMITS).collect();
        Some(())
    }
}
