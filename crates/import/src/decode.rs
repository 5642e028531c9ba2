//! From bytes as they were saved to clean text.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::Regex;

use crate::limits::MAX_LINES;
use crate::{Unreadable, pattern};

const SAVE_AS_UTF_8: &str = "Save it again as UTF-8 text.";

/// Text whose lines end in `\n`, without a byte-order mark or a NUL.
pub(crate) struct Decoded {
    pub text: String,
    /// Set when the encoding was a guess.
    pub warning: Option<String>,
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Decoded, Unreadable> {
    refuse_known_binaries(bytes)?;
    let (text, warning) = match unicode_encoding(bytes) {
        Some((encoding, mark)) => (decode_strictly(encoding, &bytes[mark..])?, None),
        None => decode_unmarked(bytes)?,
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    // "\r\r\n" is what writing CRLF through a Windows text stream leaves.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let text = without_colours(text);
    if let Some(offset) = text.find('\0') {
        let cause = "it holds a NUL byte, so it is not text";
        let next_step = "Export it as Markdown, CSV or JSON.";
        return Err(Unreadable::new(cause, next_step).at(line_at(text.as_bytes(), offset)));
    }
    if line_at(text.as_bytes(), text.len()) > MAX_LINES {
        return Err(Unreadable::past_limit("1,000,000 lines"));
    }
    Ok(Decoded { text, warning })
}

/// Drops a terminal's colour codes, which a copied or redirected listing may carry.
pub(crate) fn without_colours(text: String) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
    if text.contains('\x1b') { COLOUR.replace_all(&text, "").into_owned() } else { text }
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count()
}

fn refuse_known_binaries(bytes: &[u8]) -> Result<(), Unreadable> {
    const KNOWN: [(&[u8], &str, &str); 7] = [
        (
            b"PK\x03\x04",
            "an Excel workbook or a zip archive",
            "Save the sheet as CSV, or unpack the archive.",
        ),
        (b"\xd0\xcf\x11\xe0", "an Excel or Word file", "Save it as CSV or plain text."),
        (b"\x1f\x8b", "a gzip archive", "Unpack it first."),
        (b"%PDF-", "a PDF", "Export the list as Markdown, CSV or JSON."),
        (b"{\\rtf", "rich text (RTF)", "Save it as plain text."),
        (b"SQLite format 3", "a SQLite database", "Export it first; for beads, run bd export."),
        (b"\xff\xfe\0\0", "UTF-32 text", SAVE_AS_UTF_8),
    ];
    match KNOWN.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        Some((_, what, next_step)) => Err(Unreadable::new(format!("it is {what}"), *next_step)),
        None => Ok(()),
    }
}

/// The encoding that a byte-order mark states, or that the NULs of UTF-16 give away, and the
/// length of the mark.
fn unicode_encoding(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(bytes).or_else(|| {
        let start = &bytes[..bytes.len().min(1024)];
        let nuls = |from| start.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
        let (even, odd) = (nuls(0), nuls(1));
        let many = start.len() / 8;
        if odd > many.max(even * 8) {
            Some((UTF_16LE, 0))
        } else if even > many.max(odd * 8) {
            Some((UTF_16BE, 0))
        } else {
            None
        }
    })
}

fn decode_strictly<'a>(
    encoding: &'static Encoding,
    bytes: &'a [u8],
) -> Result<Cow<'a, str>, Unreadable> {
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    if damaged {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let cause = format!("it is {} text with damaged bytes in it", encoding.name());
        return Err(Unreadable::new(cause, SAVE_AS_UTF_8).at(line_at(text.as_bytes(), offset)));
    }
    Ok(text)
}

fn decode_unmarked(bytes: &[u8]) -> Result<(Cow<'_, str>, Option<String>), Unreadable> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok((text.into(), None));
    }
    // Windows-1252 rarely forms a valid UTF-8 sequence by chance, so a file that is mostly such
    // sequences is damaged UTF-8, and reading it as Windows-1252 would garble all of them.
    let (mut sequences, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sequences += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        strays += usize::from(!chunk.invalid().is_empty());
    }
    if sequences >= strays {
        return Ok((decode_strictly(UTF_8, bytes)?, None));
    }
    // Western words have a few accents; other scripts in their legacy encodings have nothing else.
    let foreign = |run: &[u8]| {
        run.iter().all(|byte| !byte.is_ascii()) && run.windows(2).all(|pair| pair[0] != pair[1])
    };
    if let Some(offset) = bytes.windows(6).position(foreign) {
        let cause = "it is not in UTF-8, UTF-16 or Windows-1252";
        return Err(Unreadable::new(cause, SAVE_AS_UTF_8).at(line_at(bytes, offset)));
    }
    let warning = "The file is not UTF-8, so it was read as Windows-1252: check accented letters.";
    Ok((WINDOWS_1252.decode_without_bom_handling(bytes).0, Some(warning.to_owned())))
}
