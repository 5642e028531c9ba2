//! Whether a row is open, done or left out.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Open,
    Done,
    Skipped(Skip),
}

impl State {
    pub fn done_if(done: bool) -> Self {
        if done { Self::Done } else { Self::Open }
    }
}

/// Why a row is counted but not imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Cancelled,
    Archived,
    Deleted,
    PullRequest,
    NotATask,
    Untitled,
    Repeated,
}

impl Skip {
    pub const fn reason(self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::Archived => "archived",
            Self::Deleted => "deleted",
            Self::PullRequest => "pull request",
            Self::NotATask => "not a task",
            Self::Untitled => "without a title",
            Self::Repeated => "repeated",
        }
    }
}
