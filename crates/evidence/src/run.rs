//! One run of a check, or of a chain of checks.

use serde::{Deserialize, Serialize};

/// What a check looks at. Only a pass of the same kind clears a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckKind))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Test,
    Lint,
    Types,
    Build,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckOutcome))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// It started, and nothing tells how it ended.
    Ran,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ReportedCheck))]
pub struct Check {
    /// Cut down to what checks, and masked.
    pub command: String,
    pub kind: Kind,
    pub outcome: Outcome,
}

/// Checks that were joined by `&&`, or a single one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Run {
    pub checks: Vec<Check>,
    /// The runner's own summary, such as `8 passed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counting_line: Option<String>,
}

impl Run {
    pub fn command(&self) -> String {
        let commands: Vec<&str> = self.checks.iter().map(|check| check.command.as_str()).collect();
        commands.join(" && ")
    }

    pub fn outcome(&self) -> Outcome {
        let mut outcomes = self.checks.iter().map(|check| check.outcome);
        if outcomes.clone().any(|outcome| outcome == Outcome::Failed) {
            Outcome::Failed
        } else if !self.checks.is_empty() && outcomes.all(|outcome| outcome == Outcome::Passed) {
            Outcome::Passed
        } else {
            Outcome::Ran
        }
    }

    pub(crate) fn kinds(&self, outcome: Outcome) -> impl Iterator<Item = Kind> {
        self.checks.iter().filter(move |check| check.outcome == outcome).map(|check| check.kind)
    }
}
