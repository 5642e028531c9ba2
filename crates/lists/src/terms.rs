//! The terms under which an item is found: its words, its fields and its title.
//!
//! They are stored, so changing how text becomes terms takes a migration that rebuilds them.

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};
use sha2::{Digest, Sha256};

use crate::{Item, Note, text::fold};

pub type Terms = BTreeSet<String>;

/// Longer runs of letters are hashes or data, and their start tells them apart.
const LONGEST_WORD: usize = 40;

/// All of an item's terms but those of its notes.
pub fn of_item(item: &Item) -> Terms {
    let mut terms = Terms::from([title(&item.title)]);
    add_words(&mut terms, &item.title, Use::Index);
    for (name, value) in &item.fields {
        add_words(&mut terms, value, Use::Index);
        terms.insert(field(name, value));
        // Labels come as one value with commas, and are filtered one at a time.
        terms.extend(value.split(',').map(|part| field(name, part.trim())));
    }
    terms.extend(item.own_assignee().map(assignee));
    // Someone who has left is still asked for by their full or first name.
    if let Some(name) = item.fields.get(crate::rules::WAS_FOR)
        && !item.fields.contains_key("for")
    {
        let names = name.split(' ').take(1).chain([name.as_str()]).map(crate::text::name_key);
        terms.extend(names.map(|name| assignee(&crate::Assignee::Named(name))));
    }
    terms
}

pub fn of_note(note: &Note) -> Terms {
    let mut terms = Terms::new();
    add_words(&mut terms, &note.summary, Use::Index);
    add_words(&mut terms, &note.body, Use::Index);
    terms
}

/// The terms that an item must all have to match `find`.
pub fn of_search(find: &str) -> Terms {
    let mut terms = Terms::new();
    add_words(&mut terms, find, Use::Search);
    terms
}

/// A leading sign keeps the other terms apart from words, which have none.
pub fn is_word(term: &str) -> bool {
    !term.starts_with(['=', '@', '#'])
}

pub fn field(name: &str, value: &str) -> String {
    // Folding can lengthen a value many times over, and an index entry has a limit.
    format!("={name}={}", fold(value).chars().take(300).collect::<String>())
}

pub fn assignee(assignee: &crate::Assignee) -> String {
    format!("@{}", assignee.code())
}

pub fn title(title: &str) -> String {
    format!("#{}", hex::encode(&Sha256::digest(fold(title))[..8]))
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Index,
    Search,
}

fn add_words(terms: &mut Terms, text: &str, purpose: Use) {
    let stemmer = Stemmer::create(Algorithm::English);
    let text: Vec<char> = fold(text).chars().collect();
    for run in text.chunk_by(|&a, &b| script(a) == script(b)) {
        match script(run[0]) {
            Script::Spaced => {
                let word: String = run.iter().take(LONGEST_WORD).collect();
                terms.insert(stemmer.stem(&word).into_owned());
            }
            Script::Unspaced => {
                terms.extend(run.windows(2).map(String::from_iter));
                if purpose == Use::Index || run.len() == 1 {
                    terms.extend(run.iter().map(char::to_string));
                }
            }
            Script::Gap => {}
        }
    }
}

#[derive(PartialEq)]
enum Script {
    Spaced,
    /// Written without spaces between words, so found by pairs of characters. Emoji go here too.
    Unspaced,
    Gap,
}

fn script(c: char) -> Script {
    match c {
        '\u{e00}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2600}'..='\u{27bf}'
        | '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{1f300}'..='\u{1faff}'
        | '\u{20000}'..='\u{3ffff}' => Script::Unspaced,
        '\u{900}'..='\u{963}' | '\u{966}'..='\u{dff}' => Script::Spaced,
        _ if c.is_alphanumeric() => Script::Spaced,
        _ => Script::Gap,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(find: &str, text: &str) -> bool {
        let mut terms = Terms::new();
        add_words(&mut terms, text, Use::Index);
        let wanted = of_search(find);
        !wanted.is_empty() && wanted.is_subset(&terms)
    }

    #[test]
    fn words_match_in_any_case_accent_and_script() {
        for (find, text) in [
            ("CAFE invoice", "Export invoices for the café"),
            ("strasse", "Straße"),
            ("ΟΔΟΣ", "οδός"),
            ("счет", "Выставить СЧЁТ"),
            ("請求書", "CSVで請求書を出力する"),
            ("书", "导出发票书"),
            ("theme css", "Leave theme.css alone"),
            ("हिंदी", "हिंदी अनुवाद"),
        ] {
            assert!(finds(find, text), "{find} in {text}");
        }
        assert!(!finds("dark invoice", "Export invoices"));
        assert!(!finds("書求", "請求書"));
    }
}
