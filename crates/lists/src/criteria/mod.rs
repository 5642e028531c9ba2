//! What done means for a task, and how far the evidence bears that out.

mod command;
mod judge;
mod read;

pub use judge::judge;
pub use read::{MENTIONS, bears_on, may_have, of_task, read};

/// One entry under a "Done when" heading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criterion {
    /// One line, with its code spans in backticks.
    pub text: String,
    /// The note that came with the tick has it, with an empty box.
    pub is_left_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judged {
    pub text: String,
    pub standing: Standing,
    /// What shows it. It may quote a command, or the name of a check.
    pub proof: String,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Unmet,
    CantTell,
    /// It names nothing that evidence could show.
    AgentsWord,
    Met,
}

impl Standing {
    pub fn words(self) -> &'static str {
        match self {
            Self::Unmet => "not met",
            Self::CantTell => "can't tell",
            Self::AgentsWord => "the agent's word",
            Self::Met => "met",
        }
    }
}
