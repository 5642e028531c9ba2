//! What one import may hold. Each limit bounds memory or time, and is checked before the work.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Bytes in one import, all files together.
pub const MAX_BYTES: usize = 20 * 1024 * 1024;
/// Bytes in a JSON export of ours. Past [`MAX_BYTES`] it is read as a stream.
pub const MAX_STREAMED_BYTES: usize = 4 << 30;
/// Events in one project of such a stream, each of which takes 24 bytes of memory.
pub(crate) const MAX_STREAMED_EVENTS: usize = 20_000_000;
/// Bytes in one item of it with its notes, or in any other one part.
pub(crate) const MAX_PART_BYTES: usize = 64 << 20;
/// Bytes in any other export of ours, and in the items of a stream without their notes.
pub const MAX_EXPORT_BYTES: usize = 256 * 1024 * 1024;
/// Bytes that the workbooks of one import unpack to.
pub(crate) const MAX_UNPACKED_BYTES: usize = 100 * 1024 * 1024;

/// Files in one import.
pub const MAX_FILES: usize = 20_000;
/// Rows in one import, skipped ones included: as many as a project holds.
pub const MAX_ROWS: usize = 100_000;
/// Levels of JSON, YAML or bullets.
pub(crate) const MAX_NESTING: usize = 64;
/// Values in a JSON file, or filled cells in a sheet.
pub(crate) const MAX_VALUES: usize = 2_000_000;
/// More than an export of the largest size has.
pub(crate) const MAX_EXPORT_VALUES: usize = 20_000_000;

pub(crate) const MAX_COLUMNS: usize = 5_000;
/// Dependencies in one import. Ranges and waves name many in a few bytes.
pub(crate) const MAX_LINKS: usize = 1_000_000;

/// The most bytes that an import of this one file may have.
pub fn most_bytes(file: &[u8]) -> usize {
    if is_export(file) { MAX_EXPORT_BYTES } else { MAX_BYTES }
}

pub(crate) fn most_lines(file: &[u8]) -> usize {
    if is_export(file) { 4_000_000 } else { 1_000_000 }
}

/// Whether a file starts as our JSON does.
pub fn is_streamable(file: &[u8]) -> bool {
    is_export(file)
        && file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start().starts_with(b"{")
}

/// Whether a file starts as our JSON, CSV or Markdown does.
fn is_export(file: &[u8]) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let json = r#"\s*\{\s*"crewlist""#;
        let csv = "(?:Project.)?Key.Title.Status.List.Section.Parent.Needs";
        let markdown = r"(?:#{1,3} .*\s+){2,}- \[.\] .*\s+- [A-Z]-[0-9a-z]{4}\s";
        Regex::new(&format!(r"^\x{{feff}}?(?:{json}|{csv}|{markdown})")).expect("a valid pattern")
    });
    START.is_match(&file[..file.len().min(8 << 10)])
}
