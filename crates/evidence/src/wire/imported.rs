//! The answer to `POST import`.

use serde::{Deserialize, Serialize};

/// Every row of the file is in one of `added`, `existing` and `skipped`.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Imported {
    /// The format that it was read as.
    #[cfg_attr(feature = "openapi", schema(example = "markdown"))]
    pub format: String,
    pub dry_run: bool,
    pub added: usize,
    /// How many of the added items came in done.
    pub done: usize,
    /// Matched to an earlier import, and left as they are.
    pub existing: usize,
    pub skipped: usize,
    pub skipped_because: Vec<Skipped>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Skipped {
    #[cfg_attr(feature = "openapi", schema(example = "cancelled"))]
    pub reason: String,
    pub count: usize,
}
