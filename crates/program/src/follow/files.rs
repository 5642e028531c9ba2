//! Reads versions of files, from commits and from working trees.

use std::path::Path;

use super::marks::File;
use crate::git::{Blob, Git, Version};

pub fn read(git: Git<'_>, versions: &[Version]) -> Option<Vec<File>> {
    let ids: Vec<&str> = versions.iter().flatten().map(|blob| blob.id.as_str()).collect();
    let mut texts = if ids.is_empty() { Vec::new() } else { git.texts(&ids)? }.into_iter();
    let file = |version: &Version| File {
        version: version.clone(),
        text: version.as_ref().and_then(|_| texts.next()?),
    };
    Some(versions.iter().map(file).collect())
}

/// `None` stands for the time before the first commit.
pub fn versions_at(git: Git<'_>, commit: Option<&str>, paths: &[&str]) -> Option<Vec<Version>> {
    let files = commit.map_or(Some(Default::default()), |commit| git.files(commit, paths))?;
    Some(paths.iter().map(|path| files.get(*path).cloned()).collect())
}

pub fn at(git: Git<'_>, commit: Option<&str>, paths: &[&str]) -> Option<Vec<File>> {
    read(git, &versions_at(git, commit, paths)?)
}

pub fn in_worktree(git: Git<'_>, root: &Path, paths: &[&str]) -> Option<Vec<File>> {
    use std::os::unix::fs::PermissionsExt;
    let git = Git { root, ..git };
    let there: Vec<&str> = paths.iter().copied().filter(|path| root.join(path).is_file()).collect();
    let mut ids = git.hash_files(&there, false)?.into_iter();
    let mut file = |path: &&str| {
        let Some(about) = root.join(path).metadata().ok().filter(|_| there.contains(path)) else {
            return Some(File::default());
        };
        let mode = if about.permissions().mode() & 0o100 == 0 { 0o100_644 } else { 0o100_755 };
        let bytes =
            (about.len() <= Blob::LARGEST).then(|| std::fs::read(root.join(path)).ok()).flatten();
        let text = bytes
            .filter(|bytes| !bytes.contains(&0))
            .map(|it| String::from_utf8_lossy(&it).into_owned());
        Some(File { version: Some(Blob { mode, id: ids.next()? }), text })
    };
    paths.iter().map(&mut file).collect()
}
