//! The terms under which an item is found, and those that a search asks for.
//!
//! They are stored, so changing how text becomes terms takes a migration that marks every project's
//! as outdated.

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};
use sha2::{Digest, Sha256};

use crate::{
    Item, Note,
    text::fold,
    words::{Word, letters_and_numbers, ungrouped, words},
};

/// A leading sign keeps the other terms apart from words, which have none.
pub type Terms = BTreeSet<String>;

/// The field in which an import keeps the id that an item had at its source.
pub const SOURCE_ID: &str = "source-id";

/// The part of an item that a term comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part(pub i32);

impl Part {
    pub const TITLE: Self = Self(-1);
    /// Its fields, options and answer.
    pub const DETAILS: Self = Self(0);
    /// After every note.
    pub const LAST: Self = Self(i32::MAX);

    pub fn note(number: i32) -> Self {
        Self(number)
    }
}

pub fn of_title(item: &Item) -> Terms {
    let mut terms = of_text(&item.title);
    terms.insert(title(&item.title));
    terms
}

pub fn of_details(item: &Item) -> Terms {
    let mut terms = Terms::new();
    for (name, value) in &item.fields {
        terms.extend(of_text(value));
        terms.insert(field(name, value));
        // Labels come as one value with commas, and are filtered one at a time.
        terms.extend(value.split(',').map(|part| field(name, part.trim())));
    }
    if let Some(question) = &item.question {
        let answer = question.choice.iter().map(|choice| &choice.text);
        terms.extend(question.options.iter().chain(answer).flat_map(|text| of_text(text)));
    }
    terms.extend(item.own_assignee().map(assignee));
    // A question stays a person's whatever its field says, and is still found by what that says.
    if let Some(name) = item.fields.get("for").filter(|_| item.kind() != crate::Kind::Task) {
        terms.insert(assignee(&crate::Assignee::Named(crate::text::name_key(name))));
    }
    // Someone who has left is still asked for by their full or first name.
    if let Some(name) = item.fields.get(crate::WAS_FOR)
        && !item.fields.contains_key("for")
    {
        let names = name.split(' ').take(1).chain([name.as_str()]).map(crate::text::name_key);
        terms.extend(names.map(|name| assignee(&crate::Assignee::Named(name))));
    }
    terms
}

pub fn of_note(note: &Note) -> Terms {
    let mut terms = of_text(&note.body);
    terms.extend(of_text(&note.summary));
    terms
}

/// A word is kept as it is, for its beginnings, and as its stem, for its other endings.
pub(crate) fn of_text(text: &str) -> Terms {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut terms = Terms::new();
    for word in words(text) {
        match word {
            Word::Spaced { whole, parts } => {
                let smallest = if parts.is_empty() { std::slice::from_ref(&whole) } else { &parts };
                let runs: Vec<_> = smallest.iter().flat_map(|it| letters_and_numbers(it)).collect();
                for word in runs.into_iter().chain(parts).chain([whole]) {
                    terms.insert(stemmer.stem(&word).into_owned());
                    terms.insert(word);
                }
            }
            Word::Numbers(numbers, separator) => {
                let stretches = (2..=numbers.len()).flat_map(|length| numbers.windows(length));
                terms.extend(stretches.map(|stretch| stretch.join(&separator.to_string())));
            }
            Word::Joined { whole, .. } => {
                terms.insert(stemmer.stem(&whole).into_owned());
                terms.insert(whole);
            }
            Word::Signed(word) => _ = terms.insert(word),
            Word::Unspaced(run) => {
                terms.extend(run.windows(2).map(String::from_iter));
                terms.extend(run.iter().map(char::to_string));
            }
        }
    }
    terms
}

/// One thing that every match of a search has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sought {
    /// The term of the word itself.
    pub exact: String,
    /// Any term that starts so will do too.
    pub prefix: Option<String>,
    /// So will this part of the word. Each of its other parts is sought as well.
    pub part: Option<String>,
    /// The terms of what it makes with its neighbours, which are as good as its own: `email` for both
    /// words of `e-mail`.
    pub joined: Vec<String>,
}

pub fn of_search(find: &str) -> BTreeSet<Sought> {
    let stem = |word: &str| Stemmer::create(Algorithm::English).stem(word).into_owned();
    let only = |exact| Sought { exact, prefix: None, part: None, joined: Vec::new() };
    let mut sought = BTreeSet::new();
    for words in find.split_whitespace().map(search_words) {
        let joined = |piece: &String| {
            let with_it = words.iter().filter_map(|word| match word {
                Word::Joined { whole, pieces } if pieces.contains(piece) => Some(stem(whole)),
                _ => None,
            });
            with_it.collect()
        };
        for word in &words {
            match word {
                Word::Spaced { whole, parts } => {
                    let (prefix, joined) = (Some(whole.clone()), joined(whole));
                    let word = Sought { prefix, joined, ..only(stem(whole)) };
                    let with = |part: &String| Sought { part: Some(stem(part)), ..word.clone() };
                    sought.extend(parts.iter().map(with));
                    sought.extend(parts.is_empty().then_some(word));
                }
                Word::Numbers(numbers, separator) => {
                    let stretch = numbers.join(&separator.to_string());
                    sought.insert(Sought { prefix: Some(stretch.clone()), ..only(stretch) });
                }
                Word::Joined { .. } => {}
                Word::Signed(word) => _ = sought.insert(only(word.clone())),
                Word::Unspaced(run) if run.len() == 1 => {
                    sought.insert(only(run[0].to_string()));
                }
                Word::Unspaced(run) => {
                    sought.extend(run.windows(2).map(String::from_iter).map(only));
                }
            }
        }
    }
    sought
}

/// `v1.2` finds `1.2.3` too, and `1,000` finds `1000`.
fn search_words(chunk: &str) -> BTreeSet<Word> {
    let plain = ungrouped(chunk);
    let chunk = plain.as_deref().unwrap_or(chunk);
    let bare = chunk.strip_prefix(['v', 'V']).filter(|rest| rest.contains('.'));
    words(bare.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(chunk))
}

impl Sought {
    pub(crate) fn is_among(&self, terms: &Terms) -> bool {
        let starts = |prefix: &String| {
            terms.range::<String, _>(prefix..).next().is_some_and(|term| term.starts_with(prefix))
        };
        self.whole().chain(&self.part).any(|term| terms.contains(term))
            || self.prefix.as_ref().is_some_and(starts)
    }

    /// The terms that count as the whole word.
    pub fn whole(&self) -> impl Iterator<Item = &String> {
        [&self.exact].into_iter().chain(&self.joined)
    }

    /// Whether a term that starts with the prefix finds items that `exact` does not.
    pub fn is_widened_by(&self, term: &str) -> bool {
        term != self.exact && Stemmer::create(Algorithm::English).stem(term) != self.exact
    }
}

/// The terms of an item that came in under this id. GitHub's have a `#`, which people leave out.
pub fn of_source_id(id: &str) -> Vec<String> {
    let id = id.trim().trim_start_matches('#');
    vec![field(SOURCE_ID, id), field(SOURCE_ID, &format!("#{id}"))]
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

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(find: &str, text: &str) -> bool {
        let (terms, sought) = (of_text(text), of_search(find));
        !sought.is_empty() && sought.iter().all(|word| word.is_among(&terms))
    }

    #[test]
    fn hyphens_apostrophes_and_thousands_match_with_and_without() {
        for (one, other) in [
            ("e-mail", "email"),
            ("E-Mails", "emails"),
            ("don't", "dont"),
            ("don’t", "don't"),
            ("log-in", "login"),
            ("re-log-in", "relogin"),
            ("utf-8", "utf8"),
            ("1,000", "1000"),
            ("$12,345,678.50", "12345678.50"),
        ] {
            assert!(finds(one, other) && finds(other, one), "{one} and {other}");
        }
        assert!(finds("dark-the", "A theme that is dark") && finds("mail", "e-mail"));
        assert!(!finds("12", "Steps 1-2") && !finds("12", "Steps 1,2"));
        assert!(!finds("e-mail", "Early post"));
    }

    #[test]
    fn signs_and_times_tell_words_apart() {
        for (find, has_it, lacks_it) in [
            ("C#", "Port to (C#).", "Port to C++"),
            ("c++", "Needs C++17", "Port to C# and C"),
            ("C", "Port to C#", "Port to F#"),
            ("10:30", "At 10:30:15", "30 of 10"),
            ("localhost:3000", "Open http://localhost:3000/a", "Open localhost:4000"),
        ] {
            assert!(finds(find, has_it) && !finds(find, lacks_it), "{find}");
        }
        assert!(finds("issue#12", "Issue 12"));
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

    #[test]
    fn the_parts_of_names_and_versions_are_words() {
        for (find, text) in [
            ("token", "Fix refreshToken expiry"),
            ("refreshtoken", "Fix refreshToken expiry"),
            ("refreshToken", "Call getRefreshTokens()"),
            ("refreshToken", "Drop refresh_token"),
            ("GitHub", "Move to github"),
            ("http header", "(parseHTTPHeader,café)"),
            ("url", "Check URLs"),
            ("256", "Use sha256"),
            ("sha256", "Call computeSha256Sum"),
            ("1.2", "Release v1.2.3."),
            ("2.3", "Release v1.2.3"),
            ("v1.2", "Pin 1.2.3-rc1"),
            ("rc", "Pin 1.2.3-rc1"),
        ] {
            assert!(finds(find, text), "{find} in {text}");
        }
        assert!(!finds("node3", "Step 3 on node7"));
        assert!(!finds("2.1", "Release v1.2.3"));
        assert!(!finds("refreshToken", "Refresh the page"));
    }
}
