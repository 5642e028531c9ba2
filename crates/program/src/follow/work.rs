//! A ticked task's own changes, worked out once and kept on this computer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use evidence::wire::Followed;
use serde::{Deserialize, Serialize};

use super::marks::FileMarks;
use crate::checkout::Checkout;
use crate::home;

#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    /// A digest of what it was worked out from.
    pub source: String,
    pub parts: Vec<Part>,
    /// The task changed nothing itself, and this is what it was ticked on. It is never called lost.
    pub presumed: bool,
    /// The names that its branch has had on the remote.
    pub heads: BTreeSet<String>,
    /// What this clone last found.
    pub last: Option<Followed>,
}

/// The work in one repository.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub checkout: Checkout,
    /// For a submodule: the outermost checkout, and its path in that with a slash.
    pub superproject: Option<(Checkout, String)>,
    /// The head that the work began from.
    pub base: Option<String>,
    /// The last commit of the default branch that `base` has.
    pub fork: Option<String>,
    /// In seconds since 1970. No commit from before then holds the work.
    pub began: i64,
    pub files: Vec<FileMarks>,
    /// It is only uncommitted files that may be a person's, or a command's output. It is never called lost.
    pub is_stray: bool,
    pub added: u32,
    pub removed: u32,
}

impl Part {
    pub fn paths(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.path.as_str()).collect()
    }
}

/// Where the work of a project's ticks in one clone is kept.
#[derive(Clone)]
pub struct Shelf(PathBuf);

impl Shelf {
    pub fn of(clone_id: &str, server: &str, project: &str) -> Self {
        Self(
            PathBuf::from("syncs").join(clone_id).join(home::digest(format!("{server}/{project}"))),
        )
    }

    pub fn file(&self, name: &str) -> PathBuf {
        home::path(&self.0).join(name)
    }

    pub fn read(&self, tick: i64) -> Option<Work> {
        home::read(&self.file(&format!("ticks/{tick}"))).ok()?
    }

    pub fn write(&self, tick: i64, work: &Work) -> Result<()> {
        home::write(&self.file(&format!("ticks/{tick}")), work)
    }

    pub fn all(&self) -> impl Iterator<Item = Work> {
        home::entries(self.0.join("ticks")).into_iter().filter_map(|path| home::read(&path).ok()?)
    }
}
