//! One run of a check, or of a chain of checks.

use serde::{Deserialize, Serialize};

use crate::Scope;

/// What a check looks at. Only a test vouches for the work.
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
    /// Without one, only its words tell what it covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// Missing if the code changed while it ran, or could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Content>,
}

/// The code that a check ran on, as digests that are equal exactly when the code is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = CheckedContent))]
pub struct Content {
    /// Of the whole checkout.
    pub whole: String,
    /// Of each package that the check was aimed at.
    pub packages: Vec<String>,
}

impl Check {
    /// Whether both are runs of one command in one place.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        (&self.command, &self.scope) == (&other.command, &other.scope)
    }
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
}
