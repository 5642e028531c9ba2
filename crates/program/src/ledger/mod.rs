//! What the program knows of one checkout's files: their content now, and what was written in them.
//!
//! All sessions in a checkout share its ledger, so that each change is seen once. File contents
//! stay on this computer.

mod authored;
pub mod journal;
pub mod site;
mod snapshot;
mod sums;
mod tracker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, Utc};
use evidence::is_within;
use serde::{Deserialize, Serialize};

pub use self::authored::Edit;
use self::journal::{Entry, Means};
pub use self::snapshot::{Snapshot, Stamp};
use self::sums::Nesting;
use self::tracker::{Found, Tracker};
use crate::checkout::{self, Checkout};
use crate::git::Git;
use crate::home::{self, Lock};
use crate::link::Link;

/// For each git command. The agents stop a hook after ten seconds.
const LIMIT: Duration = Duration::from_secs(4);
/// How many packages' digests are kept up to date. Older runs in others count as stale.
const MOST_PACKAGES: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    clone_id: String,
    /// By [`Nesting::prefix`].
    trackers: BTreeMap<String, Tracker>,
    /// The packages that checks were aimed at, newest last.
    packages: Vec<String>,
    /// When an agent's editing tool last wrote code here.
    last_edit: Option<DateTime<Utc>>,
}

/// Locked until dropped.
pub struct Ledger {
    link: Link,
    stored: Stored,
    /// The checkout, then its submodules, each by its prefix.
    repositories: Vec<(String, Checkout)>,
    _lock: Lock,
}

/// What a look found.
#[derive(Default)]
pub struct Look {
    pub entries: Vec<Entry>,
    /// A branch was merged in.
    pub merged: bool,
}

pub fn file(link: &Link, name: &str) -> PathBuf {
    home::path("checkouts")
        .join(home::digest(link.checkout.root.as_os_str().as_encoded_bytes()))
        .join(name)
}

/// What the repository is called, in this clone and in others.
pub fn repository_name(link: &Link) -> String {
    let path = home::path("syncs").join(&link.clone_id).join("name");
    home::read(&path).ok().flatten().unwrap_or_else(|| {
        let main = Checkout::plain(link.checkout.lasting_folder());
        let origin = Git { root: &link.checkout.root, limit: LIMIT }.origin_name();
        let name = origin.filter(|name| evidence::wire::fits(name)).unwrap_or_else(|| main.name());
        home::write(&path, &name).ok();
        name
    })
}

impl Ledger {
    pub fn open(link: &Link) -> Result<Self> {
        let lock = Lock::brief(&file(link, "ledger.lock"))?;
        let stored: Option<Stored> = home::read(&file(link, "ledger.json")).ok().flatten();
        let stored = stored.filter(|stored| stored.clone_id == link.clone_id);
        let stored = stored
            .unwrap_or_else(|| Stored { clone_id: link.clone_id.clone(), ..Stored::default() });
        let mut repositories = vec![(String::new(), link.checkout.clone())];
        let mut next = 0;
        while let Some((prefix, outer)) = repositories.get(next).cloned() {
            let inner = |path: String| {
                Some((format!("{prefix}{path}/"), Checkout::around(&outer.root.join(path))?))
            };
            let inner = checkout::submodules(&outer.root).into_iter().filter_map(inner);
            repositories.extend(
                inner.filter(|(_, it)| it.root != outer.root && it.root.starts_with(&outer.root)),
            );
            next += 1;
        }
        let mut ledger = Self { link: link.clone(), stored, repositories, _lock: lock };
        let trackers = &mut ledger.stored.trackers;
        let known = trackers.len();
        trackers.retain(|prefix, _| ledger.repositories.iter().any(|(own, _)| own == prefix));
        if known != trackers.len() || known != ledger.repositories.len() {
            trackers.values_mut().for_each(|tracker| tracker.sums = Default::default());
        }
        Ok(ledger)
    }

    pub fn save(&self) -> Result<()> {
        home::write(&file(&self.link, "ledger.json"), &self.stored)
    }

    fn submodules(&self) -> Vec<String> {
        self.repositories
            .iter()
            .skip(1)
            .map(|(prefix, _)| prefix.trim_end_matches('/').to_owned())
            .collect()
    }

    /// Looks at every file. In a repository that is new to us, what was written after `since` is
    /// found too. `None` if git could not tell for some part, though `look` has the other parts.
    pub fn look(&mut self, since: Option<i64>, look: &mut Look) -> Option<()> {
        let (submodules, mut complete) = (self.submodules(), Some(()));
        for (prefix, checkout) in self.repositories.clone() {
            let git = Git { root: &checkout.root, limit: LIMIT };
            let trackers = &mut self.stored.trackers;
            if !trackers.contains_key(&prefix) {
                trackers.insert(prefix.clone(), Tracker::reaching_back(git, &checkout, since)?);
                if since.is_none() {
                    continue;
                }
            }
            let nesting = Nesting { prefix: &prefix, submodules: &submodules };
            match trackers.get_mut(&prefix)?.advance(git, &checkout, nesting) {
                Some(found) => self.note(&prefix, &checkout, found, look),
                None => complete = None,
            }
        }
        complete
    }

    /// Looks only at `paths`. `None` if that won't do.
    pub fn look_at(&mut self, paths: &[String], look: &mut Look) -> Option<()> {
        let mut left: Vec<&str> = paths.iter().map(String::as_str).collect();
        for (prefix, checkout) in self.repositories.clone().into_iter().rev() {
            let own = left.extract_if(.., |path| path.starts_with(&prefix));
            let own: Vec<&str> = own.map(|path| &path[prefix.len()..]).collect();
            if !own.is_empty() {
                let git = Git { root: &checkout.root, limit: LIMIT };
                let found =
                    self.stored.trackers.get_mut(&prefix)?.advance_paths(git, &checkout, &own)?;
                self.note(&prefix, &checkout, found, look);
            }
        }
        Some(())
    }

    fn note(&self, prefix: &str, checkout: &Checkout, found: Found, look: &mut Look) {
        look.merged |= found.merged;
        if !found.edits.is_empty() {
            look.entries.push(Entry {
                checkout: checkout.clone(),
                superproject: (!prefix.is_empty())
                    .then(|| (self.link.checkout.clone(), prefix.to_owned())),
                branch: self.stored.trackers.get(prefix).and_then(|it| it.snapshot.branch.clone()),
                base: found.base,
                at: Utc::now().timestamp(),
                means: Means::Command,
                edits: found.edits,
            });
        }
    }

    pub fn note_edit(&mut self) {
        self.stored.last_edit = Some(Utc::now());
    }

    pub fn was_edited_since(&self, time: DateTime<Utc>) -> bool {
        self.stored.last_edit.is_some_and(|last| last > time)
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.stored.trackers.get("").map(|tracker| &tracker.snapshot)
    }

    pub fn snapshots(&self) -> impl Iterator<Item = (Checkout, Snapshot)> {
        self.repositories.iter().filter_map(|(prefix, checkout)| {
            Some((checkout.clone(), self.stored.trackers.get(prefix)?.snapshot.clone()))
        })
    }

    /// A digest of the code under `folder` at the last look. It is kept up to date from now on.
    pub fn content(&mut self, folder: &str) -> Option<String> {
        let packages = &mut self.stored.packages;
        packages.retain(|known| known != folder);
        packages.push(folder.to_owned());
        packages.drain(..packages.len().saturating_sub(MOST_PACKAGES));
        self.digest(folder, &repository_name(&self.link))
    }

    /// The digests of the whole checkout, and of each package that was checked.
    pub fn contents(&mut self) -> Vec<String> {
        let name = repository_name(&self.link);
        let packages = self.stored.packages.iter().filter(|folder| !folder.is_empty()).cloned();
        let folders: Vec<String> = [String::new()].into_iter().chain(packages).collect();
        folders.iter().filter_map(|folder| self.digest(folder, &name)).collect()
    }

    /// What [`Self::contents`] would give with `commit` checked out.
    pub fn contents_at(mut self, commit: &str) -> Option<Vec<String>> {
        let Tracker { snapshot, sums, .. } = self.stored.trackers.get_mut("")?;
        snapshot.dirty.retain(|_, file| file.committed.is_none());
        (snapshot.head, *sums) = (Some(commit.to_owned()), Default::default());
        Some(self.contents())
    }

    fn digest(&mut self, folder: &str, repository: &str) -> Option<String> {
        let (submodules, mut sum) = (self.submodules(), 0);
        for (prefix, checkout) in &self.repositories {
            if folder.starts_with(prefix) || is_within(prefix, folder) {
                let Tracker { snapshot, sums, .. } = self.stored.trackers.get_mut(prefix)?;
                let git = Git { root: &checkout.root, limit: LIMIT };
                sum ^=
                    sums.of(folder, git, snapshot, Nesting { prefix, submodules: &submodules })?;
            }
        }
        Some(home::seal(&format!("{repository}\n{folder}\n{sum}")))
    }
}
