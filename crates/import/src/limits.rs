//! What one import may hold. Each limit bounds memory or time, and is checked before the work.

/// Bytes in one import, all files together.
pub const MAX_BYTES: usize = 20 * 1024 * 1024;
/// Bytes in a project that Crewlist exported, which can't be split as other files can.
pub const MAX_EXPORT_BYTES: usize = 64 * 1024 * 1024;

/// Files in one import.
pub const MAX_FILES: usize = 20_000;
/// Rows in one import, skipped ones included: as many as a project holds.
pub const MAX_ROWS: usize = 100_000;
pub(crate) const MAX_LINES: usize = 1_000_000;
/// Levels of JSON, YAML or bullets.
pub(crate) const MAX_NESTING: usize = 64;
/// Values in a JSON file, or filled cells in a sheet.
pub(crate) const MAX_VALUES: usize = 2_000_000;
/// More than an export of the largest size has.
pub(crate) const MAX_EXPORT_VALUES: usize = 4_000_000;

pub(crate) const MAX_COLUMNS: usize = 5_000;
/// Dependencies in one import. Ranges and waves name many in a few bytes.
pub(crate) const MAX_LINKS: usize = 1_000_000;

/// The most bytes that an import of this one file may have.
pub fn most_bytes(file: &[u8]) -> usize {
    let first_key = file.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    let is_export = first_key.is_some_and(|key| key.starts_with(b"\"crewlist\""));
    if is_export { MAX_EXPORT_BYTES } else { MAX_BYTES }
}
