//! Reads other tools' files into plain items, and writes ours out. Nothing here does I/O.
//!
//! Bytes are decoded, their format is detected, that format's reader yields rows as the file
//! states them, and the rows are settled into a [`Plan`], which `lists` applies to a project.
//! What no row holds is counted, in `left_out`.

mod archive;
mod bullets;
mod dates;
mod decode;
mod deferred;
mod detect;
pub mod export;
mod files;
mod format;
mod formats;
mod ids;
mod json;
mod left_out;
pub mod limits;
mod links;
mod markdown;
pub mod org;
mod planner;
mod plural;
mod row;
mod settle;
mod sheet;
mod state;
pub mod stream;
mod text;
mod unreadable;
mod words;
mod yaml;

use lists::Plan;

pub use crate::files::{File, read_files};
pub use crate::format::{Format, UnknownFormat};
pub use crate::unreadable::Unreadable;

/// Reads one file, detecting its format unless one is given.
pub fn read(bytes: &[u8], format: Option<Format>) -> Result<Plan, Unreadable> {
    files::check_size(&[File { path: "", bytes }])?;
    let mut planner = planner::Planner::new(format);
    for (format, rows) in planner.read(bytes)? {
        planner.add(format, rows)?;
    }
    planner.finish()
}

fn pattern(literal: &str) -> regex::Regex {
    regex::Regex::new(literal).expect("a valid pattern")
}
