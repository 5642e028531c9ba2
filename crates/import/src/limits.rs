//! What one import may hold. Each limit bounds memory or time, and is checked before the work.

/// Bytes in one import, all files together.
pub const MAX_BYTES: usize = 20 * 1024 * 1024;
/// Files in one import.
pub const MAX_FILES: usize = 20_000;
/// Rows in one import, skipped ones included: as many as a project holds.
pub const MAX_ROWS: usize = 100_000;
pub(crate) const MAX_LINES: usize = 1_000_000;
/// Levels of JSON, YAML or bullets.
pub(crate) const MAX_NESTING: usize = 64;
/// Values in a JSON file, or filled cells in a sheet.
pub(crate) const MAX_VALUES: usize = 2_000_000;
pub(crate) const MAX_COLUMNS: usize = 5_000;
/// Dependencies in one import. Ranges and waves name many in a few bytes.
pub(crate) const MAX_LINKS: usize = 1_000_000;
