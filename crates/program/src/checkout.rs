//! Finds the repository around a folder without starting git, which hooks can't afford.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// At the root of a checkout that is linked to a project.
pub const LINK_FILE: &str = ".crewlist.toml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        in_git.or_else(|| {
            folder.ancestors().find(|root| root.join(LINK_FILE).is_file()).map(Self::plain)
        })
    }

    pub fn plain(root: &Path) -> Self {
        Self { root: root.into(), clone: root.into() }
    }

    pub fn has_git(&self) -> bool {
        self.root != self.clone
    }

    /// The checkout that has this one as a submodule.
    pub fn superproject(&self) -> Option<Self> {
        let outer = Self::around(self.root.parent()?)?;
        let is_this = |path: &String| outer.root.join(path) == self.root;
        submodules(&outer.root).iter().any(is_this).then_some(outer)
    }

    /// A folder in which git works on this clone, and which outlasts its worktrees.
    pub fn lasting_folder(&self) -> &Path {
        self.clone.parent().filter(|_| self.clone.ends_with(".git")).unwrap_or(&self.clone)
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
    }
}

/// The paths of the submodules that are checked out in `root`.
pub fn submodules(root: &Path) -> Vec<String> {
    let text = fs::read_to_string(root.join(".gitmodules")).unwrap_or_default();
    let settings = text.lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(name, _)| name.trim() == "path");
    let paths = paths.map(|(_, path)| path.trim().trim_matches('"').to_owned());
    let is_inside = |path: &String| path.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let is_there =
        |path: &String| !root.join(path).is_symlink() && root.join(path).join(".git").exists();
    paths.filter(is_inside).filter(is_there).collect()
}

/// Whether a merge, a rebase or the like is under way, so that the files are nobody's work yet.
pub fn is_mid_operation(root: &Path) -> bool {
    const MARKS: &[&str] = &["MERGE_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG"];
    own_git_folder(root).is_some_and(|folder| MARKS.iter().any(|mark| folder.join(mark).exists()))
}

/// The part of the git folder that belongs to one worktree.
pub fn own_git_folder(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    if entry.is_dir() {
        return Some(entry);
    }
    Some(root.join(fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim()))
}

fn git_folder(root: &Path) -> Option<PathBuf> {
    let own = own_git_folder(root)?;
    let shared = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    own.join(shared.trim()).canonicalize().ok()
}
