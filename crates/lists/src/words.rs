//! Text as the words that a search goes by, in any script.

use std::collections::BTreeSet;

use crate::text::fold;

/// Longer runs of letters are hashes or data, and their start tells them apart.
const LONGEST: usize = 40;
/// A word of more parts is data, and so is a number with more dots.
const MOST_PARTS: usize = 12;
/// A word that changes more often between letters and digits is a hash.
const MOST_RUNS: usize = 4;
/// More words than this between hyphens are a slug or an id.
const MOST_PIECES: usize = 4;

/// All in folded form.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Word {
    /// `parts` has `refresh` and `token` for `refreshToken`, and nothing for a plain word.
    Spaced { whole: String, parts: Vec<String> },
    /// The numbers of `v1.2.3` or `10:30`, and what stands between them.
    Numbers(Vec<String>, char),
    /// `email` for `e-mail`, with the words that it joins. Those are words of the text too.
    Joined { whole: String, pieces: Vec<String> },
    /// `c#` or `c++`.
    Signed(String),
    /// Written without spaces between words, so found by pairs of characters. Emoji go here too.
    Unspaced(Vec<char>),
}

/// The different words of a text. A word in which a version stands gives both.
pub(crate) fn words(text: &str) -> BTreeSet<Word> {
    let mut words = BTreeSet::new();
    let chunks: BTreeSet<_> = text.split_whitespace().collect();
    let plain_numbers: Vec<_> = chunks.iter().filter_map(|chunk| ungrouped(chunk)).collect();
    for chunk in chunks.iter().copied().chain(plain_numbers.iter().map(String::as_str)) {
        let folded: Vec<_> = fold(chunk).chars().collect();
        let spaced: Vec<_> = fold(&part(chunk)).chars().collect();
        // Both have the same runs, but for the spaces that now stand between a word's parts.
        let mut parts = runs(&spaced).filter(|run| script(run[0]) == Script::Spaced);
        for run in runs(&folded) {
            match script(run[0]) {
                Script::Spaced => _ = words.insert(spaced_word(run, &mut parts)),
                Script::Unspaced => _ = words.insert(Word::Unspaced(run.to_vec())),
                Script::Gap => {}
            }
        }
        if !folded.iter().all(|c| c.is_alphanumeric()) {
            words.extend(numbers(&folded, '.').chain(numbers(&folded, ':')));
            words.extend(joined(&folded).into_iter().chain(signed(&folded)));
        }
    }
    words
}

fn runs(text: &[char]) -> impl Iterator<Item = &[char]> {
    text.chunk_by(|&a, &b| script(a) == script(b))
}

fn spaced_word<'a>(run: &[char], all_parts: &mut impl Iterator<Item = &'a [char]>) -> Word {
    let cut = |letters: &[char]| letters.iter().take(LONGEST).collect::<String>();
    let (mut parts, mut length) = (Vec::new(), 0);
    while length < run.len()
        && let Some(part) = all_parts.next()
    {
        length += part.len();
        parts.push(cut(part));
    }
    if !(2..=MOST_PARTS).contains(&parts.len()) {
        parts.clear();
    }
    Word::Spaced { whole: cut(run), parts }
}

/// `parseHTTPSha256Sum` gives `parse HTTP Sha256 Sum`. `URLs` stays.
fn part(chunk: &str) -> String {
    let letters: Vec<_> = chunk.chars().collect();
    let mut parted = String::with_capacity(chunk.len());
    for (at, &c) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|c| c.is_lowercase());
        let starts_a_part = |&before: &char| {
            let ends_acronym = before.is_uppercase() && is_lower(at + 1) && is_lower(at + 2);
            c.is_uppercase() && (before.is_lowercase() || before.is_ascii_digit() || ends_acronym)
        };
        if letters[..at].last().is_some_and(starts_a_part) {
            parted.push(' ');
        }
        parted.push(c);
    }
    parted
}

/// `sha256` gives `sha` and `256`. A plain word gives nothing, and so does a hash.
pub(crate) fn letters_and_numbers(word: &str) -> Vec<String> {
    let letters: Vec<_> = word.chars().collect();
    let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let runs: Vec<_> = runs.map(String::from_iter).collect();
    if (2..=MOST_RUNS).contains(&runs.len()) { runs } else { Vec::new() }
}

fn numbers(text: &[char], separator: char) -> impl Iterator<Item = Word> {
    let numbers = move |run: &[char]| {
        let run = String::from_iter(run);
        let numbers = run.trim_matches(separator).split(separator);
        let numbers: Vec<_> = numbers.map(str::to_owned).collect();
        let is_number = |number: &String| (1..=LONGEST).contains(&number.len());
        ((2..=MOST_PARTS).contains(&numbers.len()) && numbers.iter().all(is_number))
            .then_some(Word::Numbers(numbers, separator))
    };
    let runs = text.split(move |&c| !c.is_ascii_digit() && c != separator);
    runs.filter(move |run| run.contains(&separator)).filter_map(numbers)
}

/// `$1,000.50` gives `$1000.50`. None if it has no comma between thousands.
pub(crate) fn ungrouped(chunk: &str) -> Option<String> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut pieces = chunk.split(',');
    let mut plain = pieces.next().filter(|first| first.len() < chunk.len())?.to_owned();
    for piece in pieces {
        if digits(piece) != 3 || !plain.ends_with(|c: char| c.is_ascii_digit()) {
            plain.push(',');
        }
        plain.push_str(piece);
    }
    (plain.len() < chunk.len()).then_some(plain)
}

/// Words that a hyphen or an apostrophe joins, two by two and all together. Numbers stay apart, as
/// `1-2` is not `12`.
fn joined(text: &[char]) -> Vec<Word> {
    let is_joint = |c: &char| matches!(c, '-' | '\u{2010}' | '\'' | '’');
    let mut words = Vec::new();
    for compound in text.split(|c| script(*c) != Script::Spaced && !is_joint(c)) {
        let pieces: Vec<_> = compound.split(is_joint).collect();
        for pieces in pieces.split(|it| it.is_empty()).filter(|it| it.len() <= MOST_PIECES) {
            for pieces in pieces.windows(2).chain((pieces.len() > 2).then_some(pieces)) {
                let joins_numbers = pieces.windows(2).any(|two| {
                    [two[0].last(), two[1].first()].iter().flatten().all(|c| c.is_ascii_digit())
                });
                let whole = pieces.concat();
                if !joins_numbers && whole.len() <= LONGEST {
                    let pieces = pieces.iter().map(|piece| String::from_iter(*piece)).collect();
                    words.push(Word::Joined { whole: String::from_iter(whole), pieces });
                }
            }
        }
    }
    words
}

/// The sign in `issue#12` or `a++b` belongs to no word, but that in `c++17` does.
fn signed(text: &[char]) -> Vec<Word> {
    let (mut words, mut end) = (Vec::new(), 0);
    for run in runs(text) {
        end += run.len();
        let sign = match &text[end..] {
            ['#', rest @ ..] if !rest.first().is_some_and(|c| c.is_alphanumeric()) => "#",
            ['+', '+', rest @ ..] if !rest.first().is_some_and(|c| c.is_alphabetic()) => "++",
            _ => continue,
        };
        if run.len() <= LONGEST && script(run[0]) == Script::Spaced {
            words.push(Word::Signed(String::from_iter(run) + sign));
        }
    }
    words
}

pub(crate) fn is_unspaced(c: char) -> bool {
    script(c) == Script::Unspaced
}

#[derive(PartialEq)]
enum Script {
    Spaced,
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
