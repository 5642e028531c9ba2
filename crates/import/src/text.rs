//! A file as clean text, or the reason that it is none.

use std::sync::LazyLock;

use encoding_rs::UTF_8;
use regex::Regex;

use crate::decode::decode;
use crate::{Unreadable, pattern};

/// Text whose lines end in `\n`, without a byte-order mark or a NUL.
pub(crate) struct Text {
    pub content: String,
    /// Set when the encoding was a guess.
    pub warning: Option<String>,
}

impl Text {
    pub fn of(bytes: &[u8]) -> Result<Self, Unreadable> {
        refuse_other_files(bytes)?;
        let (text, encoding, is_damaged) = decode(bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
        let content = without_colours(with_plain_line_ends(text));
        let name = encoding.name();
        let flaw = match content.find('\0') {
            Some(at) => Some((at, "it holds a NUL byte, so it is not text".to_owned())),
            None if is_damaged => content
                .find(char::REPLACEMENT_CHARACTER)
                .map(|at| (at, format!("it is {name} text with damaged bytes in it"))),
            None => None,
        };
        if let Some((at, cause)) = flaw {
            let line = 1 + content[..at].matches('\n').count();
            return Err(Unreadable::new(cause, "Save it again as UTF-8 text.").at(line));
        }
        let warning = (encoding.output_encoding() != UTF_8).then(|| {
            format!("The file is not UTF-8, so it was read as {name}: check its letters.")
        });
        Ok(Self { content, warning })
    }
}

fn with_plain_line_ends(text: &str) -> String {
    // "\r\r\n" is what writing CRLF through a Windows text stream leaves.
    static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\r\r?\n|\r"));
    END.replace_all(text, "\n").into_owned()
}

/// Drops a terminal's colour codes, which a copied or redirected listing may carry.
pub(crate) fn without_colours(text: String) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
    if text.contains('\x1b') { COLOUR.replace_all(&text, "").into_owned() } else { text }
}

fn refuse_other_files(bytes: &[u8]) -> Result<(), Unreadable> {
    const KNOWN: [(&[u8], &str, &str); 5] = [
        (
            b"\xd0\xcf\x11\xe0",
            "an old Excel or Word file, or one with a password",
            "Save it as .xlsx without a password, or as CSV.",
        ),
        (b"\x1f\x8b", "a gzip archive", "Unpack it first."),
        (b"%PDF-", "a PDF", "Export the list as Markdown, CSV or JSON."),
        (b"{\\rtf", "rich text (RTF)", "Save it as plain text."),
        (b"SQLite format 3", "a SQLite database", "Export it first; for beads, run bd export."),
    ];
    match KNOWN.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        Some((_, what, next_step)) => Err(Unreadable::new(format!("it is {what}"), *next_step)),
        None => Ok(()),
    }
}
