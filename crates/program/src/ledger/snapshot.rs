//! A repository's files at one moment: its head, and what differs from that.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use evidence::is_litter;
use serde::{Deserialize, Serialize};

use crate::git::{Blob, Git, Status, Version};

/// Reading a larger file would keep the agent waiting, so its stamp stands for its content.
const LARGEST_READ: u64 = 16 << 20;
const PLAIN: u32 = 0o100_644;
const EXECUTABLE: u32 = 0o100_755;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub head: Option<String>,
    pub branch: Option<String>,
    pub dirty: BTreeMap<String, Dirty>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dirty {
    pub committed: Version,
    pub current: Version,
    stamp: Option<Stamp>,
}

/// What changes whenever a file does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// In nanoseconds since 1970. Unlike the time of modification, no program sets it back.
    pub changed: i64,
    size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().map(|file| Self::from(&file))
    }

    /// When a file last changed or, if it is gone, its folder.
    pub fn last_change(path: &Path) -> i64 {
        path.ancestors().find_map(Self::of).map_or(0, |stamp| stamp.changed)
    }

    fn as_blob(self) -> Version {
        Some(Blob { mode: PLAIN, id: format!("{}-{}", self.changed, self.size) })
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self { changed: file.ctime() * 1_000_000_000 + file.ctime_nsec(), size: file.size() }
    }
}

impl Snapshot {
    /// Reads the files that `status` names, but for those that are as they were in `earlier`.
    pub fn take(git: Git<'_>, status: Status, earlier: &Self) -> Option<Self> {
        let mut dirty = BTreeMap::new();
        let (mut small, mut large) = (Vec::new(), Vec::new());
        for (path, entry) in status.dirty.into_iter().filter(|(path, _)| !is_litter(path)) {
            let full = git.root.join(&path);
            let file =
                full.symlink_metadata().ok().filter(|file| file.is_file() || file.is_symlink());
            let stamp = file.as_ref().map(Stamp::from);
            let known = earlier.dirty.get(&path).filter(|old| old.stamp == stamp);
            let current = match (known, file) {
                (Some(known), _) => known.current.clone(),
                (None, None) => None,
                (None, Some(file)) if file.is_symlink() => Some(Blob::link(
                    git.hash_bytes(full.read_link().ok()?.into_os_string().into_vec())?,
                )),
                (None, Some(file)) if file.len() > LARGEST_READ => stamp?.as_blob(),
                (None, Some(file)) => {
                    let own = if file.mode() & 0o100 == 0 { PLAIN } else { EXECUTABLE };
                    let unread = if file.len() > Blob::LARGEST { &mut large } else { &mut small };
                    unread.push((path.clone(), entry.mode.unwrap_or(own)));
                    None
                }
            };
            dirty.insert(path, Dirty { committed: entry.committed, current, stamp });
        }
        for (unread, keep) in [(small, true), (large, false)] {
            let paths: Vec<&str> = unread.iter().map(|(path, _)| path.as_str()).collect();
            for ((path, mode), id) in unread.iter().zip(git.hash_files(&paths, keep)?) {
                dirty.get_mut(path)?.current = Some(Blob { mode: *mode, id });
            }
        }
        dirty.retain(|_, file| file.current != file.committed);
        Some(Self { head: status.head, branch: status.branch, dirty })
    }

    /// For a folder without git, where every file is known by its stamp.
    pub fn of_folder(root: &Path, limit: Duration) -> Option<Self> {
        let (started, mut folders, mut dirty) =
            (Instant::now(), vec![String::new()], BTreeMap::new());
        while let Some(folder) = folders.pop() {
            (started.elapsed() < limit).then_some(())?;
            for entry in std::fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
                let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                let Ok(file) = entry.metadata() else { continue };
                if file.is_dir() {
                    let inside = format!("{path}/");
                    folders.extend(
                        (!is_litter(&inside) && entry.file_name() != ".git").then_some(inside),
                    );
                } else if !is_litter(&path) {
                    let stamp = Stamp::from(&file);
                    dirty.insert(
                        path,
                        Dirty { committed: None, current: stamp.as_blob(), stamp: Some(stamp) },
                    );
                }
            }
        }
        Some(Self { dirty, ..Self::default() })
    }

    /// The content of these paths.
    pub fn versions(&self, git: Git<'_>, paths: &[&str]) -> Option<Vec<Version>> {
        let committed = match &self.head {
            Some(head) => git.files(head, paths)?,
            None => BTreeMap::new(),
        };
        let version = |path: &&str| match self.dirty.get(*path) {
            Some(file) => file.current.clone(),
            None => committed.get(*path).cloned(),
        };
        Some(paths.iter().map(version).collect())
    }
}
