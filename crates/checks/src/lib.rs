//! Shell commands to checks. Only the program links this.
//!
//! The program makes a [`Plan`] of a command line, tells it how the line ended and where it ran,
//! and gets back runs that are safe to send.
//!
//! Two rules outrank the rest: a check is called passed only when that is known, and no word of a
//! command leaves here unless it is known to be harmless.

mod aim;
mod counting;
mod judge;
mod programs;
mod shell;

pub use judge::{Ending, Plan, effect_of, folders_of};
pub use programs::Effect;
