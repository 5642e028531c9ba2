//! What the forge tells of a task, and its criteria.

use evidence::PullState;
use lists::{CheckState, Link, PullReview, Tie, criteria};
use serde::Serialize;
use utoipa::ToSchema;

/// A pull request, as the forge itself tells of it.
#[derive(Serialize, ToSchema)]
pub struct ForgePull {
    number: u32,
    url: String,
    title: String,
    branch: String,
    /// Its newest commit.
    head: String,
    /// `draft`, `open`, `merged` or `closed`.
    #[schema(value_type = String)]
    state: PullState,
    /// `mention`, `work`, or `closes` if its merge ticks the task.
    #[schema(value_type = String)]
    tie: Tie,
    /// `approved` or `changes_requested`.
    #[schema(value_type = Option<String>)]
    review: Option<PullReview>,
    /// Those of `head`.
    checks: Vec<ForgeCheck>,
}

#[derive(Serialize, ToSchema)]
struct ForgeCheck {
    name: String,
    /// `passed`, `failed`, `pending`, `cancelled` or `skipped`.
    #[schema(value_type = String)]
    state: CheckState,
    url: Option<String>,
}

impl From<&Link> for ForgePull {
    fn from(link: &Link) -> Self {
        let lists::Pull { number, url, title, branch, head, state, review, checks, .. } =
            link.pull.clone();
        let checks = checks.into_iter().map(|lists::PullCheck { name, state, url }| ForgeCheck {
            name,
            state,
            url,
        });
        Self {
            number,
            url,
            title,
            branch,
            head,
            state,
            tie: link.tie(),
            review,
            checks: checks.collect(),
        }
    }
}

/// The forge's issue that a task came from.
#[derive(Serialize, ToSchema)]
pub struct ForgeIssue {
    url: String,
    author: String,
    /// The author can't write to the repository.
    outsider: bool,
    /// The task is not ready until a member accepts the outsider's text.
    awaits_acceptance: bool,
}

impl From<&lists::Issue> for ForgeIssue {
    fn from(issue: &lists::Issue) -> Self {
        let (url, author) = (issue.url.clone(), issue.author.clone());
        Self {
            url,
            author,
            outsider: issue.is_outsiders,
            awaits_acceptance: issue.awaits_acceptance(),
        }
    }
}

/// One entry under "Done when", held against the evidence.
#[derive(Serialize, ToSchema)]
pub struct Criterion {
    text: String,
    /// `unmet`, `cant_tell`, `agents_word` or `met`.
    #[schema(value_type = String)]
    standing: criteria::Standing,
    /// Empty for the agent's word.
    proof: String,
}

impl From<&criteria::Judged> for Criterion {
    fn from(judged: &criteria::Judged) -> Self {
        let criteria::Judged { text, standing, proof } = judged.clone();
        Self { text, standing, proof }
    }
}
