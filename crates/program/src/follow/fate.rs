//! Whether a branch has a task's work. It takes a commit that brought the work, and none that took
//! it back; a name or a pull request's number proves nothing.

use std::collections::HashSet;

use super::history::History;
use super::marks::{self, File, FileMarks, Mark};
use super::work::Part;
use crate::git::Commit;

#[derive(Clone, Debug)]
pub enum Fate {
    In,
    /// By this commit.
    Reverted(Commit),
    /// Not shown to be in.
    Out,
}

impl Fate {
    pub fn is_in(&self) -> bool {
        matches!(self, Self::In)
    }
}

impl History<'_> {
    pub fn fate(&self, tip: &str) -> Option<Fate> {
        let commits = self.commits(&[tip])?;
        let Some(arrival) = self.arrival(&commits)? else { return Some(Fate::Out) };
        let now = self.of(tip)?;
        if now.all() {
            return Some(Fate::In);
        }
        let mut last_drop = None;
        let later = commits.iter().enumerate().skip(arrival + 1);
        for (index, commit) in later.filter(|(_, commit)| !commit.is_merge()) {
            // What it took away and is back does not count.
            if self.at(commit.parent())?.gains_on(&self.of(&commit.id)?.or(&now)) {
                if commit.is_revert() && self.arrival(&commits[index + 1..])?.is_none() {
                    return Some(Fate::Reverted(commit.clone()));
                }
                last_drop = Some(commit);
            }
        }
        Some(match last_drop {
            _ if self.traces(&now).0 > 0 => Fate::In,
            Some(commit) if commit.is_revert() => Fate::Reverted(commit.clone()),
            Some(commit) if self.rewrites(commit)? => Fate::In,
            Some(commit) if self.only_undoes(commit)? => Fate::Reverted(commit.clone()),
            _ => Fate::Out,
        })
    }

    /// The first of these commits to bring the work.
    fn arrival(&self, commits: &[Commit]) -> Option<Option<usize>> {
        match self.find(commits, Self::brings_all)? {
            None => self.find(commits, Self::brings_reworded),
            found => Some(found),
        }
    }

    fn find(
        &self,
        commits: &[Commit],
        test: fn(&Self, &Commit) -> Option<bool>,
    ) -> Option<Option<usize>> {
        for (index, commit) in commits.iter().enumerate() {
            if test(self, commit)? {
                return Some(Some(index));
            }
        }
        Some(None)
    }

    fn brings_all(&self, commit: &Commit) -> Option<bool> {
        Some(self.of(&commit.id)?.all() && !self.at(commit.parent())?.all())
    }

    /// As when a reviewer edits while squashing: one commit brings at least half of the new lines,
    /// and in the place of each of the others a line that was never beside it.
    fn brings_reworded(&self, commit: &Commit) -> Option<bool> {
        let (held, before) = (self.of(&commit.id)?, self.at(commit.parent())?);
        let (found, all) = self.traces(&held);
        if found * 2 < all || found <= self.traces(&before).0 {
            return Some(false);
        }
        let (own, there, earlier) =
            (self.own_files()?, self.files(Some(&commit.id))?, self.files(commit.parent())?);
        let companions = self.companions()?;
        let is_reworded = |index: usize| {
            let replaced = own[index].replacements(&there[index]);
            let old: HashSet<&str> = earlier[index].lines().chain(own[index].lines()).collect();
            let is_new = |line: &&str| {
                !line.is_empty() && !old.contains(line) && !companions.contains(*line)
            };
            let mut missing =
                self.part.files[index].marks.iter().zip(&held.0[index]).filter(|(_, held)| !**held);
            missing.all(|(mark, _)| match mark {
                (Mark::Line(line), true) => {
                    replaced.get(line.as_str()).is_some_and(|lines| lines.iter().any(is_new))
                }
                _ => false,
            })
        };
        Some((0..own.len()).all(is_reworded))
    }

    /// The commits that hold all of the work, on any branch that there is or was.
    pub fn carriers(&self) -> Option<Vec<Commit>> {
        let mut carriers = Vec::new();
        for commit in self.recent_commits(&["--all", "--reflog"])? {
            carriers.extend(self.of(&commit.id)?.all().then_some(commit));
        }
        Some(carriers)
    }

    /// The lines that have stood in a file together with all of the work, and so replace none of it.
    pub fn companions(&self) -> Option<HashSet<String>> {
        let mut lines = HashSet::new();
        for carrier in self.carriers()? {
            lines.extend(
                self.files(Some(&carrier.id))?.iter().flat_map(File::lines).map(str::to_owned),
            );
        }
        Some(lines)
    }

    /// Whether the commit put other lines in the place of the task's, or moved them to another file.
    fn rewrites(&self, commit: &Commit) -> Option<bool> {
        let (before, after) = (self.files(commit.parent())?, self.files(Some(&commit.id))?);
        let replaces = |((marks, before), after): ((&FileMarks, &File), &File)| {
            let (replaced, taken): (_, HashSet<_>) =
                (before.replacements(after), marks.lines(false).collect());
            let is_opaque =
                after.version.is_some() && after.text.is_none() && after.version != before.version;
            let mut standing = marks.added_lines().filter_map(|line| replaced.get(line)).flatten();
            (is_opaque && marks.is_new())
                || standing.any(|line| !line.is_empty() && !taken.contains(line))
        };
        if self.part.files.iter().zip(&before).zip(&after).any(replaces) {
            return Some(true);
        }
        let patch =
            self.git.text(&["diff-tree", "-p", "-U0", "--no-renames", "--root", &commit.id])?;
        let added: HashSet<&str> =
            patch.lines().filter_map(|line| Some(line.strip_prefix('+')?.trim())).collect();
        let mut own = self.part.files.iter().flat_map(FileMarks::added_lines).peekable();
        Some(own.peek().is_some() && own.all(|line| added.contains(line)))
    }

    /// Whether all that the commit does is to put the task's files back.
    fn only_undoes(&self, commit: &Commit) -> Option<bool> {
        let changes = self.git.changes(commit.parent(), Some(&commit.id))?;
        let (before, after) = (self.files(commit.parent())?, self.files(Some(&commit.id))?);
        let undoes = |((own, before), after): ((&FileMarks, &File), &File)| {
            let is_own = |(mark, made): (Mark, bool)| own.marks.contains(&(mark, !made));
            marks::between(before, after).into_iter().all(is_own)
        };
        let paths = self.part.paths();
        let stays_within = changes.keys().all(|path| paths.contains(&path.as_str()));
        Some(stays_within && self.part.files.iter().zip(&before).zip(&after).all(undoes))
    }

    /// Like [`Self::fate`], also for work that was built on before its branch was squashed: then a
    /// later commit that had the work stands for it.
    pub fn fate_through_others(&self, target: &str) -> Option<Fate> {
        let own = self.fate(target)?;
        if !matches!(own, Fate::Out) || self.commits(&[target])?.is_empty() {
            return Some(own);
        }
        let side = self.recent_commits(&["--all", "--reflog", &format!("^{target}")])?;
        for later in side.iter().rev() {
            let is_needless =
                self.of(&later.id)?.all() && !self.at(self.part.fork.as_deref())?.all();
            if is_needless || !self.fate(&later.id)?.is_in() {
                continue;
            }
            let fork = self.git.merge_base(&later.id, target);
            let (before, after) = (self.files(fork.as_deref())?, self.files(Some(&later.id))?);
            let file = |((own, before), after): ((&FileMarks, &File), &File)| FileMarks {
                path: own.path.clone(),
                marks: marks::between(before, after).into_iter().collect(),
                after: after.version.clone(),
            };
            let files = self.part.files.iter().zip(&before).zip(&after).map(file);
            let part = Part {
                files: files.filter(|it| !it.marks.is_empty()).collect(),
                fork,
                ..self.part.clone()
            };
            if !part.files.is_empty() {
                match History::new(self.git, &part).fate(target)? {
                    Fate::Out => {}
                    found => return Some(found),
                }
            }
        }
        Some(Fate::Out)
    }
}
