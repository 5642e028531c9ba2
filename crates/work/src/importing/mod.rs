//! Imports: from a request's body to a plan, and the parts of a large one into the database.

mod files;
mod org;
mod records;
mod spool;
mod uploads;

pub use org::OrgImported;
pub(crate) use spool::save_with;
pub(crate) use uploads::Disk;
pub use uploads::{LargeUpload, Unreceived, Uploads};
