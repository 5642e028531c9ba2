//! The pull request of a task's branch.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = FollowedPullRequest))]
pub struct PullRequest {
    pub number: u32,
    pub state: PullState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub ci: Ci,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PullState {
    Draft,
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Ci {
    /// Nothing has run, which is not the same as green.
    None,
    Green,
    Pending,
    Red {
        failing: Vec<String>,
    },
}

impl PullRequest {
    /// Such as `draft, CI red: test`.
    pub fn words(&self) -> String {
        let state = match self.state {
            PullState::Draft => "draft",
            PullState::Open => "open",
            PullState::Merged => "merged",
            PullState::Closed => "closed",
        };
        match &self.ci {
            Ci::None => format!("{state}, no CI"),
            Ci::Green => format!("{state}, CI green"),
            Ci::Pending => format!("{state}, CI pending"),
            Ci::Red { failing } => format!("{state}, CI red: {}", failing.join(", ")),
        }
    }

    /// The address, if it is one that a page may link to.
    pub fn link(&self) -> Option<&str> {
        self.url.as_deref().filter(|url| url.starts_with("https://"))
    }
}
