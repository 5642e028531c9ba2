//! A repository as a sync finds it.

use std::path::PathBuf;
use std::time::Duration;

use crate::checkout::Checkout;
use crate::git::{Git, Refs};

const LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Repository {
    pub checkout: Checkout,
    pub refs: Refs,
    /// The commits that everyone has. For a submodule, those that the default branch pins.
    pub targets: Vec<String>,
}

impl Repository {
    pub fn open(checkout: &Checkout, superproject: Option<&(Checkout, String)>) -> Option<Self> {
        let refs = Git { root: checkout.lasting_folder(), limit: LIMIT }.refs()?;
        let targets = match superproject {
            None => refs.targets().iter().map(|branch| branch.tip.clone()).collect(),
            Some((outer, prefix)) => Self::open(outer, None)?.pinned(outer, prefix),
        };
        Some(Self { checkout: checkout.clone(), refs, targets })
    }

    /// The commits of the submodule at `prefix` that the targets pin, through any submodules between.
    fn pinned(&self, outer: &Checkout, prefix: &str) -> Vec<String> {
        let pinned = |target: &String| {
            let (mut root, mut commit, mut rest) = (outer.root.clone(), target.clone(), prefix);
            while !rest.is_empty() {
                let git = Git { root: &root, limit: LIMIT };
                let folders: Vec<&str> =
                    rest.match_indices('/').map(|(end, _)| &rest[..end]).collect();
                let link = |folder: &&str| {
                    let entry = git.text(&["ls-tree", &commit, "--", folder])?;
                    Some((
                        folder.len(),
                        entry.strip_prefix("160000 commit ")?.split('\t').next()?.to_owned(),
                    ))
                };
                let (length, id) = folders.iter().find_map(link)?;
                (root, commit, rest) = (root.join(&rest[..length]), id, &rest[length + 1..]);
            }
            Some(commit)
        };
        self.targets.iter().filter_map(pinned).collect()
    }

    pub fn git(&self) -> Git<'_> {
        Git { root: self.checkout.lasting_folder(), limit: LIMIT }
    }

    /// Each working tree that is there, and its branch.
    pub fn worktrees(&self) -> Option<Vec<(PathBuf, Option<String>)>> {
        // Of a submodule, git names the git folder in place of the working tree.
        let real = |(root, branch): (PathBuf, _)| {
            (if root == self.checkout.clone { self.checkout.root.clone() } else { root }, branch)
        };
        Some(
            self.git()
                .worktrees()?
                .into_iter()
                .map(real)
                .filter(|(root, _)| root.is_dir())
                .collect(),
        )
    }

    pub fn roots(&self) -> Option<Vec<PathBuf>> {
        Some(self.worktrees()?.into_iter().map(|(root, _)| root).collect())
    }
}
