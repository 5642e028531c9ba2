//! The proof that a task's work is nowhere.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::history::History;
use super::marks::File;
use super::{Repository, files};
use crate::checkout::{is_mid_operation, own_git_folder};

/// Two lines at least this alike may be one line, edited.
const ALIKE: f64 = 0.6;
/// A shorter line turns up in other files by chance.
const TELLING_LENGTH: usize = 16;

impl History<'_> {
    /// `names` are those that its branch had on the remote. `None` and `false` both leave doubt.
    pub fn is_nowhere(
        &self,
        repository: &Repository,
        names: &BTreeSet<String>,
        was_pushed: bool,
    ) -> Option<bool> {
        let git = self.git;
        let (stashes, roots) = (git.stashes()?, repository.roots()?);
        let is_busy = |root: &PathBuf| {
            is_mid_operation(root)
                || own_git_folder(root).is_some_and(|it| it.join("index.lock").exists())
        };
        if repository.targets.is_empty() || git.is_shallow()? || roots.iter().any(is_busy) {
            return Some(false);
        }
        let mut starts = vec!["--all"];
        starts.extend(stashes.iter().map(String::as_str));
        let kept = self.recent_commits(&starts)?;
        let mut versions: Vec<Vec<File>> = Vec::new();
        for commit in
            kept.iter().map(|commit| &commit.id).chain(&stashes).chain(&repository.targets)
        {
            if self.has_trace(commit)? {
                return Some(false);
            }
            versions.push(self.files(Some(commit))?);
        }
        for root in &roots {
            versions.push(files::in_worktree(git, root, &self.part.paths())?);
        }
        let (own, companions, base) =
            (self.own_files()?, self.companions()?, self.files(self.part.base.as_deref())?);
        let lives_on = |files: &Vec<File>| {
            self.traces(&self.in_files(files)).0 > 0
                || self.may_be_edited_in(files, [&own, &base], &companions)
        };
        if versions.iter().any(lives_on) || self.is_in_other_files(repository, &stashes, &roots)? {
            return Some(false);
        }
        // Work can move between a commit, a stash and the files while we look at one after another.
        let is_still = git.refs()? == repository.refs
            && git.stashes()? == stashes
            && !roots.iter().any(is_busy);
        Some(is_still && self.has_all_of_the_remote(repository, names, was_pushed))
    }

    /// Whether the files have what may be the work in other words.
    fn may_be_edited_in(
        &self,
        files: &[File],
        [own, base]: [&[File]; 2],
        companions: &HashSet<String>,
    ) -> bool {
        // Without a commit to compare with, anything in its place may have grown out of it.
        let alike = if companions.is_empty() { 0.0 } else { ALIKE };
        self.part.files.iter().enumerate().any(|(index, marks)| {
            let (replaced, old) = (
                own[index].replacements(&files[index]),
                base[index].lines().collect::<HashSet<_>>(),
            );
            let is_edit = |line: &str, other: &str| {
                !old.contains(other)
                    && !companions.contains(other)
                    && strsim::normalized_levenshtein(line, other) >= alike
            };
            let is_edited = |line: &str| {
                replaced.get(line).is_some_and(|all| all.iter().any(|other| is_edit(line, other)))
            };
            let is_other_blob =
                files[index].text.is_none() && files[index].version != base[index].version;
            (files[index].version.is_some() && (marks.is_new() || is_other_blob))
                || marks.added_lines().any(is_edited)
        })
    }

    /// Whether its lines have turned up in a file that did not have them, as after a rename.
    fn is_in_other_files(
        &self,
        repository: &Repository,
        stashes: &[String],
        roots: &[PathBuf],
    ) -> Option<bool> {
        let longest = self.part.files.iter().filter_map(|file| {
            let line = file.added_lines().max_by_key(|line| line.len())?;
            (file.is_new() || line.len() >= TELLING_LENGTH).then_some(line)
        });
        let lines: Vec<&str> = longest.collect();
        if lines.is_empty() {
            return Some(false);
        }
        let had = self
            .part
            .base
            .as_ref()
            .map_or(Some(Vec::new()), |base| self.git.files_with(&lines, Some(base)))?;
        let recent = repository.refs.branches.iter().filter(|branch| branch.at >= self.part.began);
        let tips: BTreeSet<&String> = recent.map(|branch| &branch.tip).chain(stashes).collect();
        let in_commits = tips.into_iter().map(|tip| self.git.files_with(&lines, Some(tip)));
        let in_files =
            roots.iter().map(|root| crate::git::Git { root, ..self.git }.files_with(&lines, None));
        let mut found = in_commits.chain(in_files);
        Some(
            found.any(|paths| {
                paths.is_none_or(|paths| paths.iter().any(|path| !had.contains(path)))
            }),
        )
    }

    /// Pushed work may have been merged on the remote since the last fetch.
    fn has_all_of_the_remote(
        &self,
        repository: &Repository,
        names: &BTreeSet<String>,
        was_pushed: bool,
    ) -> bool {
        let refs = &repository.refs;
        let names: Vec<&str> = names.iter().chain(&refs.default).map(String::as_str).collect();
        let remotes: BTreeSet<_> =
            refs.targets().into_iter().filter_map(|branch| branch.remote.as_ref()).collect();
        let is_known = |tip: &String| refs.branches.iter().any(|branch| branch.tip == *tip);
        remotes.into_iter().all(|remote| {
            self.git
                .remote_tips(remote, &names)
                .map_or(!was_pushed, |tips| tips.iter().all(is_known))
        })
    }
}
