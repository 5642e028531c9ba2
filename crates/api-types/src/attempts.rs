//! Earlier tries at a task, and the needs that are done and still hold it back.

use chrono::{DateTime, Utc};
use lists::{Hold, InterruptionCause};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Actor, Agent};

/// A claim that ended without a tick. Its checkout and branch are where it was last seen.
#[derive(Serialize, ToSchema)]
pub struct Interruption {
    #[serde(flatten)]
    holder: Agent,
    since: DateTime<Utc>,
    until: DateTime<Utc>,
    /// `quiet`, `closed`, `freed`, `released`, `taken` or `deleted`.
    #[schema(value_type = String)]
    cause: InterruptionCause,
    /// The number of the note that was left on letting go.
    note: Option<i32>,
}

impl From<&lists::Interruption> for Interruption {
    fn from(ended: &lists::Interruption) -> Self {
        let &lists::Interruption { ref holder, since, at, cause, note } = ended;
        Self { holder: holder.into(), since, until: at, cause, note }
    }
}

/// The latest time that an item was opened again.
#[derive(Serialize, ToSchema)]
pub struct Reopening {
    by: Actor,
    at: DateTime<Utc>,
    /// The summary of the note that says why.
    reason: Option<String>,
}

impl From<&lists::Reopening> for Reopening {
    fn from(again: &lists::Reopening) -> Self {
        Self { by: (&again.by).into(), at: again.at, reason: again.reason.clone() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct HeldNeed {
    key: String,
    /// `failed`, `unreviewed` or `declined`.
    #[schema(value_type = String)]
    why: Hold,
}

impl From<&lists::HeldNeed> for HeldNeed {
    fn from(held: &lists::HeldNeed) -> Self {
        Self { key: held.key.to_string(), why: held.why }
    }
}
