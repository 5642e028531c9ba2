//! Why a run is in its state.

use serde::{Deserialize, Serialize};

use crate::Key;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Why {
    Asked {
        key: Key,
    },
    /// Someone whom its runner does not trust wrote what the agent would read.
    Unapproved {
        by: String,
        on: Option<Key>,
    },
    Approved,
    Answered,
    Reopened,
    CheckFailed,
    /// Its task is ticked, and an earlier run failed to commit or push the work.
    Unkept,
    NoTick,
    Stalled,
    Crashed {
        error: String,
    },
    /// Its subtasks, or what it has come to need, go first.
    OtherWork,
    Interrupted,
    RunnerLost,
    Paused {
        pause: Pause,
    },
    Capped {
        cap: Cap,
    },
    /// The runner could not make its worktree, or keep its work.
    Error {
        error: String,
    },
    StoppedBy {
        name: String,
    },
    Deleted,
    DoneElsewhere,
    ClaimEnded,
}

/// Why a runner starts nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    RateLimit,
    SignedOut,
    Outage,
    AgentBroken,
    DailyCap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cap {
    Time,
    Cost,
    Tokens,
}

impl Why {
    /// The round was cut short, and the next one is its rest.
    pub fn is_interruption(&self) -> bool {
        matches!(self, Self::Interrupted | Self::RunnerLost | Self::Paused { .. })
    }

    /// As a clause.
    pub fn words(&self) -> String {
        match self {
            Self::Asked { key } => return format!("it asked {key}"),
            Self::Unapproved { by, on: Some(key) } => {
                return format!("{by} wrote on {key} since it was released");
            }
            Self::Unapproved { by, on: None } => {
                return format!("{by} wrote to it, or changed the rules, since it was released");
            }
            Self::Crashed { error } => return format!("the agent broke off ({error})"),
            Self::Error { error } => error,
            Self::StoppedBy { name } => return format!("{name} stopped it"),
            Self::Approved => "its new text was approved",
            Self::Answered => "it has an answer",
            Self::Reopened => "its task was opened again",
            Self::CheckFailed => "a check failed",
            Self::Unkept => "its ticked work is yet to be committed or pushed",
            Self::NoTick => "the agent ended without a tick",
            Self::Stalled => "the agent fell silent",
            Self::OtherWork => "other work has to go first",
            Self::Interrupted => "it was interrupted",
            Self::RunnerLost => "its runner was not heard from",
            Self::Paused { pause } => pause.words(),
            Self::Capped { cap: Cap::Time } => "it reached its runner's --max-minutes",
            Self::Capped { cap: Cap::Cost } => "it reached its runner's --max-cost",
            Self::Capped { cap: Cap::Tokens } => "it reached its runner's --max-tokens",
            Self::Deleted => "its task is gone",
            Self::DoneElsewhere => "someone else ticked its task",
            Self::ClaimEnded => "its claim was freed or taken",
        }
        .to_owned()
    }
}

impl Pause {
    pub fn words(self) -> &'static str {
        match self {
            Self::RateLimit => "the model's provider limits the agent's rate",
            Self::SignedOut => "the agent is not signed in to its provider",
            Self::Outage => "the model's provider does not answer",
            Self::AgentBroken => "the agent fails whenever it starts",
            Self::DailyCap => "today's cap on spending is reached",
        }
    }
}
