//! What an agent's commands show about its work.
//!
//! The program makes a [`Plan`] of a command line, tells it how the line ended and where it ran,
//! and gets back [`Run`]s that are safe to send. The server folds the runs of a task into
//! [`Evidence`], which has a [`Verdict`].
//!
//! Two rules outrank the rest: a check is called passed only when that is known, and no word of a
//! command leaves here unless it is known to be harmless.

mod aim;
mod counting;
mod files;
mod fold;
mod git;
mod judge;
mod pull_request;
mod repository;
mod run;
mod scope;
mod shell;
mod table;
mod tested;
mod verdict;
pub mod wire;

pub use files::{Toolchain, is_code, is_litter, is_output};
pub use fold::Line;
pub use git::{Diff, GitState};
pub use judge::{Effect, Ending, Plan, effect_of, folders_of};
pub use pull_request::{Ci, PullRequest, PullState};
pub use repository::{Package, Repository, Site};
pub use run::{Check, Content, Kind, Outcome, Run};
pub use scope::{Depth, Scope, Target, is_within};
pub use table::Table;
pub use tested::Tested;
pub use verdict::{Evidence, Seen, Unwatched, Verdict};
