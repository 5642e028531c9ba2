//! What an agent's checks show about its work.
//!
//! The program sends [`Run`]s. The server folds the runs of a task into [`Evidence`], which has a
//! [`Verdict`]. In doubt, that says less.

mod files;
mod fold;
mod git;
mod pull_request;
mod repository;
mod run;
mod scope;
pub mod table;
mod tested;
mod verdict;
pub mod wire;

pub use files::{Toolchain, is_code, is_litter, is_output};
pub use fold::Line;
pub use git::{Diff, GitState};
pub use pull_request::{Ci, PullRequest, PullState};
pub use repository::{Package, Repository, Site, manifest_over};
pub use run::{Check, Content, Kind, Outcome, Run};
pub use scope::{Depth, Scope, Target, is_within};
pub use table::Table;
pub use tested::Tested;
pub use verdict::{Evidence, Seen, Unwatched, Verdict};
