//! What is to be read again from a repository.

use lists::{ItemId, Time};
use serde::{Deserialize, Serialize};
use store::{Fault, ProjectTx};

/// A stored form.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Refresh {
    Pull(u32),
    /// The pull requests whose newest commit this is.
    Commit(String),
    Issue(u32),
    /// What a task's tick calls for.
    Task(ItemId),
    /// Its name, and then all that may have been missed.
    Repository,
    /// The pull requests that have changed since they were last listed.
    Pulls(Option<Rest>),
    /// The same for the issues, with the label that they are listed for.
    Issues(String, Option<Rest>),
}

/// The later pages of a listing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rest {
    pub page: u32,
    /// When its first page was read, by the forge's clock.
    pub began: Time,
}

impl Refresh {
    pub fn subject(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

pub(crate) async fn queue(
    tx: &mut ProjectTx,
    repository: i64,
    all: impl IntoIterator<Item = Refresh>,
    is_slow: bool,
) -> Result<(), Fault> {
    let subjects = Vec::from_iter(all.into_iter().map(|refresh| refresh.subject()));
    tx.queue_refreshes(repository, &subjects, is_slow).await
}
