//! The tools as an agent sees them: schemas, argument checks and wording.
//!
//! Nothing here does I/O. [`definitions`] is the answer to `tools/list`, and [`Tool::read`] turns
//! a call's arguments into a [`Request`].

mod argument;
mod catalog;
mod check;
mod hint;
mod quote;
mod request;
mod tool;

pub use catalog::{INSTRUCTIONS, TOOLS};
pub use request::{Call, Request};
pub use tool::{Address, Tool, definitions};
