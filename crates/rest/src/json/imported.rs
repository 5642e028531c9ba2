//! The answer to an import.

use serde::Serialize;
use utoipa::ToSchema;

/// Every row of the file is in one of `added`, `existing` and `skipped`.
#[derive(Serialize, ToSchema)]
pub struct Imported {
    /// The format that it was read as.
    #[schema(example = "markdown")]
    format: String,
    dry_run: bool,
    added: usize,
    /// How many of the added items came in done.
    done: usize,
    /// Matched to an earlier import, and left as they are.
    existing: usize,
    skipped: usize,
    skipped_because: Vec<Skipped>,
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Skipped {
    #[schema(example = "cancelled")]
    reason: String,
    count: usize,
}

impl From<&lists::Imported> for Imported {
    fn from(imported: &lists::Imported) -> Self {
        let reasons = imported
            .skipped
            .iter()
            .map(|rows| Skipped { reason: rows.reason.clone(), count: rows.count });
        Self {
            format: imported.format.clone(),
            dry_run: imported.dry_run,
            added: imported.added,
            done: imported.done,
            existing: imported.existing,
            skipped: imported.skipped.iter().map(|rows| rows.count).sum(),
            skipped_because: reasons.collect(),
            warnings: imported.warnings.clone(),
        }
    }
}
