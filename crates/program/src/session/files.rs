//! Notices the files that shell commands changed, by comparing two looks at the checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use evidence::Seen;
use evidence::wire::{self, Place};
use serde::{Deserialize, Serialize};

use super::{Session, State};
use crate::git::{Git, Status};
use crate::home;
use crate::link::Link;

/// More dirty files than this are a build folder that nobody has ignored.
const MOST_FILES: usize = 2000;

/// Modification time and size; `None` for a file that is gone.
type Stamp = Option<(i64, i64, u64)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    root: PathBuf,
    head: Option<String>,
    dirty: BTreeMap<String, Stamp>,
    /// Those of `dirty` that are the session's work, and still to be committed.
    own: BTreeSet<String>,
    /// There was a commit since the last tick, so new untracked files are likely logs and caches.
    has_committed: bool,
}

impl Session {
    /// Records the files that changed since the last look, and where the session now is.
    pub fn look(&self, link: &Link) -> Result<()> {
        let root = &link.checkout.root;
        let git = Git { root, limit: Duration::from_millis(1500) };
        let before = self.state();
        let status = link.checkout.has_git().then(|| git.status()).flatten();
        let mut place = Place {
            checkout: link.checkout.name(),
            checkout_id: home::digest(format!("{}{}", link.clone_id, root.display())),
            clone_id: link.clone_id.clone(),
            ..Place::default()
        };
        let Some(status) = status else {
            // Git may only be slow, and the branch is then still the one last seen.
            let known = before.place.filter(|old| old.checkout_id == place.checkout_id);
            return self.change(|state| state.move_to(known.unwrap_or(place)));
        };

        let old_head = before.files.filter(|old| old.root == *root).and_then(|old| old.head);
        let moved = old_head.filter(|old| Some(old) != status.head.as_ref());
        let committed = moved.and_then(|old| git.committed_since(&old)).unwrap_or_default();
        place.head.clone_from(&status.head);
        place.branch = status.branch.clone().filter(|branch| wire::fits(branch));
        place.settled = match before.place {
            Some(old) if old.branch == place.branch && !old.settled => false,
            _ => place.branch.as_ref().and_then(|branch| git.is_settled(branch)) == Some(true),
        };
        self.change(|state| {
            place.uncommitted = state.compare(root, status, committed);
            state.move_to(place);
        })
    }
}

impl State {
    fn move_to(&mut self, place: Place) {
        if self.place.as_ref() != Some(&place) {
            (self.place, self.place_told, self.untried) = (Some(place), false, true);
        }
    }

    /// Records an edit by one of the agent's tools, so that the next look won't tell of it again.
    pub fn record_edit(&mut self, root: &Path, paths: Vec<String>) {
        if let Some(snapshot) = self.files.as_mut().filter(|snapshot| snapshot.root == root) {
            for path in &paths {
                snapshot.dirty.insert(path.clone(), stamp(root, path));
                snapshot.own.insert(path.clone());
            }
        }
        self.record_paths(paths, |paths| Seen::Edited { paths });
    }

    pub fn begin_next_task(&mut self) {
        self.files.iter_mut().for_each(|snapshot| snapshot.has_committed = false);
    }

    /// Returns whether any of the session's changes are uncommitted.
    fn compare(&mut self, root: &Path, status: Status, committed: Vec<String>) -> bool {
        let dirty = status.dirty.into_iter().take(MOST_FILES);
        let dirty: BTreeMap<_, _> = dirty
            .map(|path| (stamp(root, &path), path))
            .map(|(stamp, path)| (path, stamp))
            .collect();
        let (mut own, mut has_committed) = (BTreeSet::new(), !committed.is_empty());
        if let Some(old) = self.files.take().filter(|old| old.root == root) {
            // After a switch of branch, a file that was dirty differs for another reason.
            let reverted = old.dirty.keys().filter(|_| old.head == status.head);
            let suspects = dirty.keys().chain(reverted).chain(committed.iter().take(MOST_FILES));
            let changed: BTreeSet<String> = suspects
                .filter(|path| old.dirty.get(*path) != Some(&stamp(root, path)))
                .cloned()
                .collect();
            has_committed |= old.has_committed;
            // What a commit left out was not meant to be in it.
            let earlier = old.own.iter().filter(|_| committed.is_empty());
            let new =
                changed.iter().filter(|path| !(has_committed && status.untracked.contains(*path)));
            own.extend(earlier.chain(new).filter(|path| dirty.contains_key(*path)).cloned());
            self.record_paths(changed.into_iter().collect(), |paths| Seen::Changed { paths });
        }
        let uncommitted = !own.is_empty();
        self.files =
            Some(Snapshot { root: root.into(), head: status.head, dirty, own, has_committed });
        uncommitted
    }
}

fn stamp(root: &Path, path: &str) -> Stamp {
    let file = root.join(path).symlink_metadata().ok()?;
    Some((file.mtime(), file.mtime_nsec(), file.size()))
}
