//! Every sentence that an agent reads.
//!
//! Sizes are in characters. Each part is worded for the room that it is given, and says what it
//! left out and how to get it.

pub mod agenda;
mod attempts;
mod briefing;
mod bulk;
mod change;
mod criteria;
mod dates;
mod decisions;
mod detail;
mod event;
mod forge;
mod history;
mod import;
mod line;
mod names;
mod news;
mod note;
mod nudge;
mod outcome;
mod picture;
mod projects;
mod refusal;
mod reply;
mod room;
mod unheard;
mod watch;

pub use event::tell;
pub use news::Elsewhere;
pub use nudge::{NUDGE, nudge};
pub use projects::{
    ProjectSummary, no_such_project, project_started, projects, transferred, which_project,
};
pub use refusal::explain;
pub use reply::{RULES, Reader, Reply, Scene};
pub use unheard::notes_in_full;
