//! Where in a text the words of a search stand.

use std::{collections::BTreeSet, ops::Range};

use crate::{
    terms::{self, Sought},
    text::one_line,
    words::is_unspaced,
};

/// How many characters an excerpt keeps before its first match, and in all.
const LEAD: usize = 30;
const LENGTH: usize = 140;

/// A line, with the stretches that match a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marked {
    pub text: String,
    /// In bytes, in order and apart.
    pub marks: Vec<Range<usize>>,
}

/// The words of a search, as they were typed between spaces.
pub struct Matcher(Vec<BTreeSet<Sought>>);

impl Matcher {
    pub fn new(find: &str) -> Self {
        Self(find.split_whitespace().map(terms::of_search).filter(|it| !it.is_empty()).collect())
    }

    /// Something sought that the text does not have.
    pub fn missing_from(&self, text: &str) -> Option<&Sought> {
        let terms = terms::of_text(text);
        self.0.iter().flatten().find(|sought| !sought.is_among(&terms))
    }

    pub fn mark(&self, line: &str) -> Marked {
        let chunks: Vec<_> = chunks(line).map(|(at, it)| (at, it, terms::of_text(it))).collect();
        let mut marks = Vec::new();
        for word in &self.0 {
            // `e-mail` is to mark every word with an e only where nothing has both of its parts.
            let has_all = |terms| word.iter().all(|sought| sought.is_among(terms));
            let is_whole = chunks.iter().any(|(_, _, terms)| has_all(terms));
            for (at, chunk, terms) in chunks.iter().filter(|it| !is_whole || has_all(&it.2)) {
                let found = word.iter().filter(|sought| sought.is_among(terms));
                let found = found.map(|sought| locate(chunk, sought));
                marks.extend(found.map(|range| at + range.start..at + range.end));
            }
        }
        marks.sort_by_key(|range| range.start);
        marks.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        Marked { text: line.to_owned(), marks }
    }

    /// The stretch of a text around the first place that has `sought`.
    pub fn excerpt(&self, text: &str, sought: &Sought) -> Option<Marked> {
        let line = one_line(text);
        let (at, chunk) = chunks(&line).find(|(_, it)| sought.is_among(&terms::of_text(it)))?;
        let at = at + locate(chunk, sought).start;
        let start = line[..at].char_indices().rev().nth(LEAD).map_or(0, |(early, _)| {
            line[early..at].find(' ').map_or(early, |space| early + space + 1)
        });
        let lead = if start > 0 { "…" } else { "" };
        Some(self.mark(&format!("{lead}{}", crate::text::shorten(&line[start..], LENGTH))))
    }
}

fn chunks(line: &str) -> impl Iterator<Item = (usize, &str)> {
    line.split(' ')
        .scan(0, |next, chunk| Some((std::mem::replace(next, *next + chunk.len() + 1), chunk)))
}

/// The whole chunk without its punctuation, unless it is a sentence in a script without spaces.
fn locate(chunk: &str, sought: &Sought) -> Range<usize> {
    let exact = chunk.find(&sought.exact).filter(|_| chunk.contains(is_unspaced));
    if let Some(at) = exact {
        return at..at + sought.exact.len();
    }
    let is_punctuation = |c| "\"'“”‘’()[]<>*_`.,;:!?…".contains(c);
    let start = chunk.len() - chunk.trim_start_matches(is_punctuation).len();
    start..chunk.trim_end_matches(is_punctuation).len().max(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(Marked { mut text, marks }: Marked) -> String {
        for mark in marks.iter().rev() {
            text.insert(mark.end, ']');
            text.insert(mark.start, '[');
        }
        text
    }

    #[test]
    fn what_matches_is_marked() {
        for (find, expected) in [
            ("cafe invoice", "Export [invoices] for the ([café])"),
            ("e-mail", "Every [email], early"),
            ("dark-theme", "A [dark] [theme]"),
            ("C#", "Call [C#] code"),
            ("請求書", "CSVで[請求書]を出力する"),
        ] {
            let line = expected.replace(['[', ']'], "");
            assert_eq!(shown(Matcher::new(find).mark(&line)), expected);
        }
    }

    #[test]
    fn an_excerpt_starts_just_before_the_match() {
        let matcher = Matcher::new("crash zebra");
        let sought = matcher.missing_from("A crash").unwrap();
        let text = format!("{}\nthe zébra fell", "größer ".repeat(50));
        let excerpt = matcher.excerpt(&text, sought).unwrap();
        assert_eq!(shown(excerpt), "…größer größer größer the [zébra] fell");
        assert_eq!(matcher.excerpt("No such animal", sought), None);
    }
}
