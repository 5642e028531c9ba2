//! What an agent's commands show about its work.
//!
//! The program makes a [`Plan`] of a command line, tells it how the line ended, and gets back
//! [`Run`]s that are safe to send. The server folds the runs of a task into [`Evidence`], which has
//! a [`Verdict`].
//!
//! Two rules outrank the rest: a check is called passed only when that is known, and no text
//! leaves here but a masked check and a counting line of fixed form.

mod counting;
mod fold;
mod git;
mod judge;
mod mask;
mod pull_request;
mod run;
mod shell;
mod table;
mod verdict;
pub mod wire;

pub use fold::Line;
pub use git::GitState;
pub use judge::{Ending, Observation, Plan};
pub use mask::mask;
pub use pull_request::{Ci, PullRequest, PullState};
pub use run::{Check, Kind, Outcome, Run};
pub use table::Table;
pub use verdict::{Evidence, Seen, Verdict};
