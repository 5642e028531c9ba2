//! Digests of a folder's code that stay the same when it is committed, and cost only what changed.

use std::collections::BTreeMap;

use evidence::{is_code, is_within};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::snapshot::Snapshot;
use crate::git::{Blob, Change, Git, Version};

/// For some folders, the exclusive or of a digest of each file of code that the head has there.
/// Folders and paths start at the outermost checkout.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sums(BTreeMap<String, u64>);

/// A repository's place in the outermost checkout.
#[derive(Clone, Copy)]
pub(super) struct Nesting<'a> {
    /// Empty, or a submodule's path and a slash.
    pub prefix: &'a str,
    /// The submodules whose files count in place of their commits' ids.
    pub submodules: &'a [String],
}

impl Nesting<'_> {
    fn term(&self, folder: &str, path: &str, version: Option<&Blob>) -> u64 {
        let path = format!("{}{path}", self.prefix);
        let counts = |blob: &&Blob| match blob.is_submodule() {
            true => !self.submodules.contains(&path),
            false => is_code(&path),
        };
        let Some(Blob { mode, id }) = version.filter(|_| is_within(&path, folder)).filter(counts)
        else {
            return 0;
        };
        let digest =
            Sha256::new_with_prefix(mode.to_be_bytes()).chain_update(id).chain_update(path);
        digest.finalize().iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    }

    fn step(&self, folder: &str, path: &str, [before, after]: [&Version; 2]) -> u64 {
        self.term(folder, path, before.as_ref()) ^ self.term(folder, path, after.as_ref())
    }
}

impl Sums {
    /// Follows the head to another commit.
    pub fn apply(&mut self, moved: &BTreeMap<String, Change>, nesting: Nesting) {
        for (folder, sum) in &mut self.0 {
            for (path, change) in moved {
                *sum ^= nesting.step(folder, path, [&change.before, &change.after]);
            }
        }
    }

    /// Of the folder's working files.
    pub fn of(
        &mut self,
        folder: &str,
        git: Git<'_>,
        snapshot: &Snapshot,
        nesting: Nesting,
    ) -> Option<u64> {
        if !self.0.contains_key(folder) {
            let part = folder.strip_prefix(nesting.prefix).unwrap_or_default();
            let files = snapshot
                .head
                .as_ref()
                .map_or(Some(BTreeMap::new()), |head| git.files(head, &[part]))?;
            let terms = files.iter().map(|(path, blob)| nesting.term(folder, path, Some(blob)));
            self.0.insert(folder.to_owned(), terms.fold(0, |sum, term| sum ^ term));
        }
        let steps = snapshot
            .dirty
            .iter()
            .map(|(path, file)| nesting.step(folder, path, [&file.committed, &file.current]));
        Some(steps.fold(self.0[folder], |sum, step| sum ^ step))
    }
}
