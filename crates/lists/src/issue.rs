//! The forge's issue that a task came from. These types are a stored form.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Item;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Issue {
    pub forge: String,
    /// As in [`Pull`](crate::Pull). Empty after an import, so that no file makes us close an issue.
    pub repository: String,
    pub number: u32,
    /// Always `https` or `http`.
    pub url: String,
    pub author: String,
    /// The author can't write to the repository.
    pub is_outsiders: bool,
    pub state: IssueState,
    /// Digests of its title and its body, as they were last seen.
    pub words: [String; 2],
    /// The `words` that a member accepted.
    pub accepted: Option<[String; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IssueState {
    Open,
    Completed,
    /// Closed as not planned, deleted, or without the label now.
    Withdrawn,
}

impl Issue {
    pub fn digest(text: &str) -> String {
        hex::encode(&Sha256::digest(text)[..16])
    }

    pub fn awaits_acceptance(&self) -> bool {
        self.is_outsiders && self.accepted.as_ref() != Some(&self.words)
    }
}

impl Item {
    /// It is open, and has an outsider's text that no member has accepted.
    pub fn awaits_acceptance(&self) -> bool {
        self.is_open() && self.issue.as_ref().is_some_and(|issue| issue.awaits_acceptance())
    }
}
