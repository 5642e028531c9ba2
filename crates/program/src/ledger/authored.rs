//! Tells what somebody wrote between two looks from what git brought in or put aside.

use std::collections::{BTreeMap, BTreeSet};

use evidence::is_litter;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::git::{Change, Git, HeadMove};

/// Something written in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    pub change: Change,
    /// Earlier work that is part of `change`, since git carried it along.
    pub besides: Vec<Change>,
}

/// What git did between two looks.
pub(super) struct Interval<'a> {
    pub old: &'a Snapshot,
    pub new: &'a Snapshot,
    /// How the two heads differ.
    pub moved: &'a BTreeMap<String, Change>,
    /// Oldest first.
    pub moves: &'a [HeadMove],
    pub stash_changed: bool,
}

impl Interval<'_> {
    /// `stashed` has the work that is put aside, so that it is not new when it comes back.
    pub fn edits(&self, git: Git<'_>, stashed: &mut BTreeMap<String, Change>) -> Option<Vec<Edit>> {
        let (commits, only_commits) = self.commits(git)?;
        let committed = commits.iter().flat_map(BTreeMap::keys);
        let paths: BTreeSet<&String> =
            self.old.dirty.keys().chain(self.new.dirty.keys()).chain(committed).collect();
        let mut edits = Vec::new();
        for path in paths.into_iter().filter(|path| !is_litter(path)) {
            let [was, is] = [self.old, self.new].map(|snapshot| {
                let file = snapshot.dirty.get(path)?;
                Some(Change { before: file.committed.clone(), after: file.current.clone() })
            });
            let own: Vec<&Change> = commits.iter().filter_map(|commit| commit.get(path)).collect();
            if own.is_empty() && is.is_none() {
                // Discarding or stashing is no work.
                stashed.extend(was.filter(|_| self.stash_changed).map(|was| (path.clone(), was)));
                continue;
            }
            let either = is.as_ref().or(was.as_ref()).map(|change| &change.before);
            let at_head =
                |side: fn(&Change) -> &_| self.moved.get(path).map(side).or(either).cloned();
            let before =
                was.as_ref().map(|was| was.after.clone()).or_else(|| at_head(|it| &it.before));
            let after = is.as_ref().map(|is| is.after.clone()).or_else(|| at_head(|it| &it.after));
            let mut besides =
                Vec::from_iter(self.stash_changed.then(|| stashed.remove(path)).flatten());
            let changes = match (&before, after) {
                (Some(before), Some(after)) if only_commits => {
                    vec![Change { before: before.clone(), after }]
                }
                _ => {
                    besides.extend(was);
                    own.into_iter().cloned().chain(is).collect()
                }
            };
            let is_new = |change: &Change| {
                change.before != change.after && Some(&change.after) != before.as_ref()
            };
            let edit = |change| Edit { path: path.clone(), change, besides: besides.clone() };
            edits.extend(changes.into_iter().filter(is_new).map(edit));
        }
        Some(edits)
    }

    /// What each new commit of our own changed, and whether nothing else moved the head.
    fn commits(&self, git: Git<'_>) -> Option<(Vec<BTreeMap<String, Change>>, bool)> {
        let (mut commits, mut only_commits) = (Vec::new(), true);
        let mut head = self.old.head.as_deref();
        for step in self.moves {
            if step.is_authored() {
                commits.push(git.changes(head, Some(&step.to))?);
            } else {
                only_commits &= head == Some(&step.to);
            }
            head = Some(&step.to);
        }
        Some((commits, only_commits && head == self.new.head.as_deref()))
    }
}
