//! The checkouts that a session has been in, and which of them has its work.

use std::path::{Path, PathBuf};

use evidence::wire::{MAX_CONTENTS, Workplace};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Places {
    /// The one with the work comes first.
    known: Vec<(PathBuf, Workplace)>,
    /// It has written something, so that a command elsewhere no longer moves it.
    pub settled_in: bool,
    /// Its last claim or tick was a tick.
    pub has_ticked: bool,
    /// Names the files as they were at its latest tick.
    pub snapshot: Option<String>,
}

impl Places {
    pub fn get(&self, root: &Path) -> Option<&Workplace> {
        self.known.iter().find(|(known, _)| known == root).map(|(_, place)| place)
    }

    pub fn update(&mut self, root: &Path, place: Workplace) {
        self.known.retain(|(known, _)| known.is_dir());
        match self.known.iter_mut().find(|(known, _)| known == root) {
            Some((_, old)) => *old = place,
            None => self.known.push((root.to_owned(), place)),
        }
    }

    pub fn put_first(&mut self, root: &Path) {
        self.known.sort_by_key(|(known, _)| known != root);
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.known.iter().map(|(root, _)| root.clone()).collect()
    }

    /// Of each clone, the checkout with the work. A test in another worktree is not of that work.
    pub fn working(&self) -> impl Iterator<Item = &(PathBuf, Workplace)> {
        let is_first = |&(index, (_, place)): &(usize, &(PathBuf, Workplace))| {
            self.known[..index].iter().all(|(_, earlier)| earlier.clone_id != place.clone_id)
        };
        self.known.iter().enumerate().filter(is_first).map(|(_, known)| known)
    }

    /// What the server is told.
    pub fn place(&self) -> Option<Workplace> {
        let contents =
            self.working().flat_map(|(_, place)| place.contents.clone()).take(MAX_CONTENTS);
        let first = self.known.first()?.1.clone();
        Some(Workplace { contents: contents.collect(), snapshot: self.snapshot.clone(), ..first })
    }
}
