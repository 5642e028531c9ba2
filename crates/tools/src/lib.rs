//! The tools as an agent sees them: schemas, argument checks and wording.
//!
//! Nothing here does I/O. [`definitions`] is the answer to `tools/list`, [`Tool::read`] turns a
//! call's arguments into a [`Request`], and [`Reader::reply`] words what came of it.

mod argument;
mod catalog;
mod check;
mod garbled;
mod hint;
mod padding;
mod quote;
mod request;
mod tool;
mod wording;

pub use catalog::{INSTRUCTIONS, TOOLS};
pub use request::{Call, Request};
pub use tool::{Address, Tool, definitions};
pub use wording::*;
