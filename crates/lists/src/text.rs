//! Users' text, made safe to store and show, and checked against its limit.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{
    Fields, Refusal,
    limits::{self, Limit},
};

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Characters that reorder or hide what stands around them.
fn is_disguise(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{feff}')
}

/// ASCII words, one space apart. Most text is, and it needs no cleaning.
pub fn is_plain(text: &str) -> bool {
    let mut before = b' ';
    let fits = |byte: u8| {
        let after_space = std::mem::replace(&mut before, byte) == b' ';
        byte.is_ascii_graphic() || (byte == b' ' && !after_space)
    };
    text.bytes().all(fits) && !text.ends_with(' ')
}

/// One line: control characters and runs of white space become one space.
pub fn one_line(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words = words.map(|word| word.replace(is_disguise, "")).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Several lines: every kind of line break becomes `\n`, and other control characters but tabs go.
pub fn lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace(is_line_break, "\n");
    let hidden = |c: char| (c.is_control() && c != '\n' && c != '\t') || is_disguise(c);
    text.replace(hidden, "").trim_start_matches('\n').trim_end().to_owned()
}

/// At most `most` characters, the last an ellipsis if any were dropped.
pub fn shorten(line: &str, most: usize) -> String {
    if line.len() <= most || line.chars().nth(most).is_none() {
        return line.to_owned();
    }
    let kept: String = line.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// A caller's own words, fit to be quoted back in a refusal.
pub fn excerpt(text: &str) -> String {
    shorten(&one_line(text), 80)
}

/// The form in which names and words are compared: without case or accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // In Indic and other scripts a combining mark is a vowel, not an accent, and has to stay.
    let is_accent = |c: char| is_combining_mark(c) && c < '\u{700}';
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_accent(c)).nfc().flat_map(char::to_lowercase) {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ς' => folded.push('σ'),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            _ => folded.push(c),
        }
    }
    folded
}

/// One line within its limit, or none if the text is blank.
pub fn optional_line(text: &str, limit: Limit) -> Result<Option<String>, Refusal> {
    let line = one_line(text);
    limit.check(line.chars().count())?;
    Ok((!line.is_empty()).then_some(line))
}

/// One line within its limit. `argument` names it if it is blank.
pub fn line(text: &str, limit: Limit, argument: &str) -> Result<String, Refusal> {
    optional_line(text, limit)?
        .ok_or_else(|| crate::BadInput::Blank { argument: argument.to_owned() }.into())
}

/// A field's name as it is stored: one lower-case word.
pub fn field_name(name: &str) -> Result<String, Refusal> {
    let name = name.to_lowercase().replace([':', '='], " ");
    Ok(line(&name, limits::FIELD_NAME, "A field's name")?.replace(' ', "-"))
}

/// Fields with their names and values checked. Empty values stay, since they ask for a removal.
pub fn fields(given: &Fields) -> Result<Fields, Refusal> {
    limits::FIELDS.check(given.values().filter(|value| !value.is_empty()).count())?;
    let check = |(name, value): (&String, &String)| {
        Ok((field_name(name)?, optional_line(value, limits::FIELD_VALUE)?.unwrap_or_default()))
    };
    given.iter().map(check).collect()
}

/// A note's summary and body from whichever of them is given; none if both are blank.
pub fn note(
    summary: Option<&str>,
    body: Option<&str>,
) -> Result<Option<(String, String)>, Refusal> {
    let body = body.unwrap_or_default();
    limits::BODY.check(body.len())?;
    let body = lines(body);
    let first_line = || {
        let mut starts = body.lines().map(|line| one_line(line.trim_start_matches("# ")));
        starts.find(|line| !line.is_empty()).map(|line| shorten(&line, limits::SUMMARY.most))
    };
    let summary = optional_line(summary.unwrap_or_default(), limits::SUMMARY)?.or_else(first_line);
    Ok(summary
        .map(|summary| if summary == body { (summary, String::new()) } else { (summary, body) }))
}

/// A section's name as typed, or as a reply printed it under `##`.
pub fn section_name(name: &str) -> String {
    let name = one_line(name);
    name.trim_start_matches('#').strip_prefix(' ').unwrap_or(&name).to_owned()
}

/// What makes two names the same name. Folding can lengthen one, and an index entry has a limit.
pub fn name_key(name: &str) -> String {
    fold(name).chars().take(400).collect()
}
