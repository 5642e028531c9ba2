//! What reads over several projects give: items in groups, each with how many there are in all.

use crate::{Item, ProjectId};

#[derive(Clone, Debug)]
pub struct Grouped<Kind> {
    pub kind: Kind,
    pub total: usize,
    /// The first of them.
    pub items: Vec<(ProjectId, Item)>,
}

/// Why an item is worth a person's look today, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    /// A question, request or task for them.
    Waiting,
    /// Today or earlier, and not somebody else's.
    Due,
    /// Their agent's, and waiting for review.
    Failed,
    Lost,
    /// Ready, and nobody's.
    Urgent,
    /// The rest of what their agents left to review.
    ToReview,
    AtWork,
}

impl Concern {
    pub const ALL: [Self; 7] = [
        Self::Waiting,
        Self::Due,
        Self::Failed,
        Self::Lost,
        Self::Urgent,
        Self::ToReview,
        Self::AtWork,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Waiting => "Waiting for you",
            Self::Due => "Overdue, or due today",
            Self::Failed => "A check failed",
            Self::Lost => "Lost work",
            Self::Urgent => "Urgent, and nobody is on it",
            Self::ToReview => "To review",
            Self::AtWork => "At work",
        }
    }
}

/// What a span of time came to for an item that it touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Upshot {
    Failed,
    Done,
    /// A question or request that was closed.
    Settled,
    InHand,
    /// Claimed or ticked, and now open with no holder.
    Unfinished,
    Added,
    Changed,
    Deleted,
}

impl Upshot {
    pub const ALL: [Self; 8] = [
        Self::Failed,
        Self::Done,
        Self::Settled,
        Self::InHand,
        Self::Unfinished,
        Self::Added,
        Self::Changed,
        Self::Deleted,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::Failed => "Ticked, with a failed check",
            Self::Done => "Done",
            Self::Settled => "Questions and requests closed",
            Self::InHand => "In hand",
            Self::Unfinished => "Begun, and open again",
            Self::Added => "Added",
            Self::Changed => "Only changed",
            Self::Deleted => "Deleted or moved away",
        }
    }
}
