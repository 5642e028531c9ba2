//! The edits behind each report of changed files, and the files as they were at each tick.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Edit, Snapshot};
use crate::checkout::Checkout;
use crate::home;

/// Edits in one repository.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub checkout: Checkout,
    /// For a submodule: the outermost checkout, and its path in that with a slash.
    pub superproject: Option<(Checkout, String)>,
    pub branch: Option<String>,
    /// The head that they began from.
    pub base: Option<String>,
    /// In seconds since 1970.
    pub at: i64,
    pub means: Means,
    pub edits: Vec<Edit>,
}

/// How edits came to be made.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Means {
    /// One of the agent's editing tools.
    Tool,
    Command,
    /// Nothing that the agent was seen to do, so perhaps a person.
    Unseen,
}

pub const FOLDER: &str = "journal";

/// The ids come back from the server, so none is used as a path.
fn path(id: &str) -> PathBuf {
    home::path(FOLDER).join(home::digest(id))
}

impl Entry {
    pub fn write(&self, report: &str) -> Result<()> {
        home::write(&path(report), self)
    }

    /// `None` for a report from another computer.
    pub fn read(report: &str) -> Option<Self> {
        home::read(&path(report)).ok()?
    }

    /// The same place and time, with other edits.
    pub fn with(&self, means: Means, edits: Vec<Edit>) -> Self {
        let Self { checkout, superproject, branch, base, at, .. } = self;
        let (checkout, superproject) = (checkout.clone(), superproject.clone());
        Self {
            checkout,
            superproject,
            branch: branch.clone(),
            base: base.clone(),
            at: *at,
            means,
            edits,
        }
    }

    /// An edit's path from the outermost checkout.
    pub fn full_path(&self, edit: &Edit) -> String {
        let prefix = self.superproject.as_ref().map_or("", |(_, prefix)| prefix);
        format!("{prefix}{}", edit.path)
    }
}

/// Gives the id to find them by.
pub fn keep_snapshots(snapshots: &[(Checkout, Snapshot)]) -> Result<String> {
    let id = home::random_id();
    home::write(&path(&id), &snapshots).map(|()| id)
}

pub fn snapshots(id: &str) -> Vec<(Checkout, Snapshot)> {
    home::read(&path(id)).ok().flatten().unwrap_or_default()
}
