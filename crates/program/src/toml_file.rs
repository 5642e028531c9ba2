//! Edits a TOML file in the form that its owner saved it in.

use anyhow::Result;
use toml_edit::DocumentMut;

const MARK: &str = "\u{feff}";

pub fn parse(text: &str) -> Result<DocumentMut> {
    Ok(text.trim_start_matches(MARK).parse()?)
}

/// With the byte order mark and line ends of `original`, which `toml_edit` does not keep.
pub fn text(toml: &DocumentMut, original: &str) -> String {
    let mark = if original.starts_with(MARK) { MARK } else { "" };
    let text = format!("{mark}{toml}");
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
