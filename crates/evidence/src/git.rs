//! Where a ticked task's work is.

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
    /// The branch is gone and its work was never merged.
    Lost,
}

impl GitState {
    pub fn words(self, branch: &str) -> String {
        match self {
            Self::OnBranch => format!("done on {branch}"),
            Self::Pushed => format!("done on {branch}, pushed"),
            Self::Merged => "done for everyone".to_owned(),
            Self::Lost => format!("{branch} was deleted unmerged"),
        }
    }
}
