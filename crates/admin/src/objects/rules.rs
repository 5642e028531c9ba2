//! What people have laid down for a project.

use async_graphql::{Enum, SimpleObject};
use lists::Policy;

/// Which ticked work frees nothing that needs it, until a person accepts it.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "lists::Gate")]
pub(crate) enum Gate {
    /// None: every tick frees what needs it.
    Off,
    /// Work on which a check failed.
    Failed,
    /// All that an agent ticked.
    Unreviewed,
}

#[derive(SimpleObject)]
pub(crate) struct ProjectRules {
    gate: Gate,
    /// What every session is told with the rules. Only a person changes it, on the board.
    instructions: Option<String>,
}

impl From<Policy> for ProjectRules {
    fn from(policy: Policy) -> Self {
        Self { gate: policy.gate.into(), instructions: policy.instructions.map(|it| it.text) }
    }
}
