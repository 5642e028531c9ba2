//! Finds the repository around a folder without starting git, which hooks can't afford.

use std::fs;
use std::path::{Path, PathBuf};

use crate::link::FILE;

#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    /// What all worktrees of a repository share: its git folder. Without git, the root.
    pub clone: PathBuf,
}

impl Checkout {
    /// The nearest folder upwards that is a git checkout or, failing that, has a link file.
    pub fn around(folder: &Path) -> Option<Self> {
        // The folder may be gone, as when an edit deleted its last file.
        let folder = folder.ancestors().find_map(|folder| folder.canonicalize().ok())?;
        let in_git = folder
            .ancestors()
            .find_map(|root| Some(Self { clone: git_folder(root)?, root: root.into() }));
        in_git
            .or_else(|| folder.ancestors().find(|root| root.join(FILE).is_file()).map(Self::plain))
    }

    pub fn plain(root: &Path) -> Self {
        Self { root: root.into(), clone: root.into() }
    }

    pub fn has_git(&self) -> bool {
        self.root != self.clone
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
    }
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    if entry.is_dir() {
        return entry.canonicalize().ok();
    }
    let own = root.join(fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim());
    let shared = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    own.join(shared.trim()).canonicalize().ok()
}
