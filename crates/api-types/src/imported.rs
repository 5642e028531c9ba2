//! The answer to an import. The program reads it too, so its type is among `evidence::wire`'s.

pub use evidence::wire::Imported;
use evidence::wire::Skipped;

pub fn imported(imported: &lists::Imported) -> Imported {
    let reasons = imported
        .skipped
        .iter()
        .map(|rows| Skipped { reason: rows.reason.clone(), count: rows.count });
    Imported {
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
