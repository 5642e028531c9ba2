//! Branches, stashes and worktrees.

use std::path::PathBuf;

use super::Git;

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// `None` for a local branch.
    pub remote: Option<String>,
    pub name: String,
    pub tip: String,
    /// When that commit was made, in seconds since 1970.
    pub at: i64,
    /// The remote and the name of the branch that it is pushed to and pulled from.
    pub upstream: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refs {
    /// Those of the remotes are as last fetched. The ones with the oldest commits come first.
    pub branches: Vec<Branch>,
    pub default: Option<String>,
    /// The remote whose default branch everyone has.
    pub remote: Option<String>,
}

impl Refs {
    pub fn local(&self, name: &str) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.remote.is_none() && branch.name == name)
    }

    pub fn is_default(&self, name: &str) -> bool {
        self.default.as_deref() == Some(name)
    }

    /// Where work must be to be everyone's: the remote's default branch, that of the repository
    /// it was forked from, or the local one if there is no remote.
    pub fn targets(&self) -> Vec<&Branch> {
        let is_shared = |branch: &&Branch| {
            branch.remote == self.remote || branch.remote.as_deref() == Some("upstream")
        };
        let defaults = self.branches.iter().filter(|branch| self.is_default(&branch.name));
        let mut targets: Vec<_> = defaults.filter(is_shared).collect();
        targets.sort_by_key(|branch| branch.remote != self.remote);
        targets
    }
}

impl Git<'_> {
    pub fn refs(&self) -> Option<Refs> {
        let format = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref:lstrip=3) \
                      %(upstream:remotename) %(upstream:remoteref)";
        let listed = self.text(&[
            "for-each-ref",
            "--sort=committerdate",
            format,
            "refs/heads",
            "refs/remotes",
        ])?;
        let remotes = self.text(&["remote"])?;
        let (mut branches, mut heads) = (Vec::new(), Vec::new());
        for line in listed.lines() {
            let [full, tip, at, target, from, as_name] =
                line.splitn(6, ' ').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let (remote, name) =
                match full.strip_prefix("refs/remotes/").and_then(|it| it.split_once('/')) {
                    Some((remote, name)) => (Some(remote.to_owned()), name),
                    None => (None, full.trim_start_matches("refs/heads/")),
                };
            if target.is_empty() {
                let upstream = as_name.strip_prefix("refs/heads/").filter(|_| from != ".");
                let upstream = upstream.map(|name| (from.to_owned(), name.to_owned()));
                let (name, tip, at) = (name.to_owned(), tip.to_owned(), at.parse().unwrap_or(0));
                branches.push(Branch { remote, name, tip, at, upstream });
            } else {
                heads.push((remote.as_deref() != Some("origin"), target.to_owned()));
            }
        }
        let default = heads.into_iter().min().map(|(_, name)| name).or_else(|| {
            let exists = |name: &String| branches.iter().any(|branch| branch.name == *name);
            let usual = ["main", "master"].map(str::to_owned).into_iter().find(exists);
            let configured = || self.text(&["config", "init.defaultBranch"]).filter(exists);
            usual.or_else(configured).or_else(|| Some("trunk".to_owned()).filter(exists))
        });
        let mut refs = Refs { branches, default, remote: None };
        let tracked = refs.default.as_ref().and_then(|name| refs.local(name)?.upstream.clone());
        let usual = remotes.lines().min_by_key(|remote| *remote != "origin").map(str::to_owned);
        refs.remote = tracked.map(|(remote, _)| remote).or(usual);
        Some(refs)
    }

    /// The commits that hold what is stashed, untracked files too.
    pub fn stashes(&self) -> Option<Vec<String>> {
        if !self.holds(&["rev-parse", "-q", "--verify", "refs/stash"])? {
            return Some(Vec::new());
        }
        let listed = self.text(&["log", "-g", "--format=%H %P", "refs/stash"])?;
        let own = |line: &str| {
            let ids: Vec<String> = line.split(' ').map(str::to_owned).collect();
            ids.first().into_iter().chain(ids.get(3)).cloned().collect::<Vec<_>>()
        };
        Some(listed.lines().flat_map(own).collect())
    }

    /// Each worktree's folder, and its branch.
    pub fn worktrees(&self) -> Option<Vec<(PathBuf, Option<String>)>> {
        let listed = self.text(&["worktree", "list", "--porcelain"])?;
        let read = |entry: &str| {
            let field = |name: &str| entry.lines().find_map(|line| line.strip_prefix(name));
            Some((field("worktree ")?.into(), field("branch refs/heads/").map(str::to_owned)))
        };
        Some(listed.split("\n\n").filter_map(read).collect())
    }
}
