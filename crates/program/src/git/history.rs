//! Questions about branches and commits.

use std::collections::{BTreeMap, HashSet};

use super::Git;

/// How far back a squashed commit is looked for, among those that touch the same files.
const MOST_COMMITS: usize = 300;

pub(super) struct Refs {
    /// Full names, and their commits.
    commits: BTreeMap<String, String>,
    pub default: Option<String>,
}

impl Refs {
    pub fn local(&self, branch: &str) -> Option<&str> {
        self.commits.get(&format!("refs/heads/{branch}")).map(String::as_str)
    }

    /// The branch's commit on each remote, as last fetched.
    pub fn remote(&self, branch: &str) -> Vec<&str> {
        let named = |name: &str| {
            let rest = name.strip_prefix("refs/remotes/").and_then(|rest| rest.split_once('/'));
            rest.is_some_and(|(_, name)| name == branch)
        };
        self.commits
            .iter()
            .filter(|(name, _)| named(name))
            .map(|(_, commit)| commit.as_str())
            .collect()
    }
}

impl Git<'_> {
    pub(super) fn refs(&self) -> Option<Refs> {
        let format = "--format=%(refname) %(objectname) %(symref:lstrip=3)";
        let mut refs = Refs { commits: BTreeMap::new(), default: None };
        for line in self.text(&["for-each-ref", format, "refs/heads", "refs/remotes"])?.lines() {
            let [name, commit, target] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            if target.is_empty() {
                refs.commits.insert(name.to_owned(), commit.to_owned());
            } else if refs.default.is_none() || name == "refs/remotes/origin/HEAD" {
                refs.default = Some(target.to_owned());
            }
        }
        if refs.default.is_none() {
            let configured = self.text(&["config", "init.defaultBranch"]).unwrap_or_default();
            let exists = |name: &&str| refs.local(name).is_some() || !refs.remote(name).is_empty();
            refs.default = ["main", "master", &configured, "trunk"]
                .into_iter()
                .find(exists)
                .map(str::to_owned);
        }
        Some(refs)
    }

    /// Where a ref has pointed and why, newest first.
    pub(super) fn reflog(&self, name: &str) -> Option<Vec<(String, String)>> {
        let log = self.text(&["log", "-g", "-n1000", "--format=%H %gs", name, "--"])?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        Some(entries.map(|(commit, action)| (commit.to_owned(), action.to_owned())).collect())
    }

    /// The name that `branch` was given with `git branch -m`.
    pub(super) fn renamed(&self, branch: &str) -> Option<String> {
        let mark = format!("--grep-reflog=renamed refs/heads/{branch} to ");
        let found = self.text(&["log", "-g", "--branches", "-F", &mark, "--format=%gD"])?;
        let name = found.lines().next()?.rsplit_once("@{")?.0;
        Some(name.trim_start_matches("refs/heads/").to_owned())
    }

    /// Whether `commit` is `other` or in its history.
    pub(super) fn reaches(&self, commit: &str, other: &str) -> Option<bool> {
        self.holds(&["merge-base", "--is-ancestor", commit, other])
    }

    /// Whether the changes up to `work` are in `target`: merged, rebased or squashed.
    pub(super) fn contains(&self, target: &str, work: &str) -> Option<bool> {
        if self.reaches(work, target)? {
            return Some(true);
        }
        let base = self.text(&["merge-base", work, target])?;
        let names = self.text(&["diff-tree", "-r", "--name-only", "-z", &base, work])?;
        let files: Vec<&str> = names.split_terminator('\0').collect();
        if files.is_empty() {
            return None;
        }
        let with_files = |arguments: &[&'_ str]| -> Vec<String> {
            arguments
                .iter()
                .chain(&["--"])
                .chain(files.iter().take(2000))
                .map(|word| (*word).to_owned())
                .collect()
        };
        let differing = self.text(&["diff-tree", "-r", "--name-only", "-z", work, target])?;
        let differing: HashSet<&str> = differing.split_terminator('\0').collect();
        if !files.iter().any(|file| differing.contains(file)) {
            return Some(true);
        }
        let candidates = with_files(&["rev-list", "--no-merges", &format!("{base}..{target}")]);
        let candidates = self.text(&candidates.iter().map(String::as_str).collect::<Vec<_>>())?;
        let landed =
            self.patch_ids(&candidates.lines().take(MOST_COMMITS).collect::<Vec<_>>().join("\n"))?;
        let own = self.text(&["rev-list", "--no-merges", &format!("{target}..{work}")])?;
        let all_landed = |ids: HashSet<String>| !ids.is_empty() && ids.is_subset(&landed);
        if all_landed(self.patch_ids(&format!("{work} {base}"))?)
            || all_landed(self.patch_ids(&own)?)
        {
            return Some(true);
        }
        (candidates.lines().count() <= MOST_COMMITS).then_some(false)
    }

    /// Each line of `commits` is a commit, and optionally what to take as its parent.
    fn patch_ids(&self, commits: &str) -> Option<HashSet<String>> {
        // No context lines: a neighbouring change on the default branch would alter them.
        let arguments = ["diff-tree", "--stdin", "-p", "-U0", "--full-index"];
        let patches = self.bytes(&arguments, format!("{commits}\n").into_bytes())?;
        let ids = String::from_utf8(self.bytes(&["patch-id", "--stable"], patches)?).ok()?;
        Some(ids.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect())
    }

    /// Whether any branch, tag, stash or worktree still leads to `commit`.
    pub(super) fn is_kept(&self, commit: &str) -> Option<bool> {
        Some(self.text(&["rev-list", "-n1", commit, "--not", "--all"])?.is_empty())
    }
}
