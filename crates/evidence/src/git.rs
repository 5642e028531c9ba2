//! Where a ticked task's work is, and what it comes to.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum GitState {
    /// Done on a branch of one computer.
    OnBranch,
    /// Done on a branch that the remote has.
    Pushed,
    /// On the default branch, and so done for everyone.
    Merged,
    /// The work is nowhere any more: it was deleted unmerged, or merged and then reverted.
    Lost,
}

impl GitState {
    pub fn words(self, branch: &str, reverted: bool) -> String {
        match self {
            Self::OnBranch => format!("done on {branch}"),
            Self::Pushed => format!("done on {branch}, pushed"),
            Self::Merged => "done for everyone".to_owned(),
            Self::Lost if reverted => format!("work on {branch} was merged, then reverted"),
            Self::Lost => format!("work on {branch} was deleted unmerged"),
        }
    }
}

/// The size of a task's changes, and the commits that hold them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = TaskDiff))]
#[serde(default)]
pub struct Diff {
    /// Oldest first.
    pub commits: Vec<String>,
    pub added: u32,
    pub removed: u32,
    /// The diff's page on the remote.
    pub url: Option<String>,
}

impl Diff {
    /// Such as `+12 −3 in 2 commits`.
    pub fn words(&self) -> String {
        let Self { added, removed, .. } = self;
        match self.commits.len() {
            0 => format!("+{added} −{removed}, not committed"),
            1 => format!("+{added} −{removed} in 1 commit"),
            commits => format!("+{added} −{removed} in {commits} commits"),
        }
    }

    /// The commits' ids as git shortens them.
    pub fn short_ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.commits.iter().map(|id| id.get(..7).unwrap_or(id))
    }

    /// The address, if it is one that a page may link to.
    pub fn link(&self) -> Option<&str> {
        self.url.as_deref().filter(|url| url.starts_with("https://"))
    }
}
