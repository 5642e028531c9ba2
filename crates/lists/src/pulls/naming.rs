//! How a pull request and a task name each other.

use std::collections::HashMap;

use super::Tie;
use crate::{Item, Key, text};

const CLOSING: [&str; 9] =
    ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"];
/// Before a closing word, these take it back. The `t` is that of "doesn't".
const HEDGES: [&str; 6] = ["not", "t", "never", "partly", "partially", "nearly"];
const LONGEST_BRANCH: usize = 40;

/// All that has the shape of a key, with the most that the pull request says of it.
pub fn named_in(branch: &str, title: &str, body: &str) -> HashMap<Key, Tie> {
    let in_branch = keys(branch).into_iter().map(|(key, _)| (key, Tie::Work));
    let in_title = keys(title).into_iter().map(|(key, tie)| (key, tie.max(Tie::Work)));
    let mut named = HashMap::new();
    for (key, tie) in in_branch.chain(in_title).chain(body.lines().flat_map(keys)) {
        let known = named.entry(key).or_insert(tie);
        *known = tie.max(*known);
    }
    named
}

fn keys(line: &str) -> Vec<(Key, Tie)> {
    let words = Vec::from_iter(words(line));
    let is = |nth: usize, any: &[&str]| any.iter().any(|it| words[nth].1.eq_ignore_ascii_case(it));
    let (mut found, mut closes, mut nth) = (Vec::new(), false, 0);
    while let Some(&(at, word)) = words.get(nth) {
        let whole = words.get(nth + 1).filter(|(_, id)| word.len() == 1 && id.len() == 4);
        let whole = whole.map(|(next, id)| &line[at..next + id.len()]);
        if let Some(key) = whole.and_then(|whole| whole.parse().ok()) {
            found.push((key, if closes { Tie::Closes } else { Tie::Mention }));
            nth += 1;
        } else if !is(nth, &["and", "task"]) && !line[..at].ends_with('@') {
            closes = is(nth, &CLOSING) && !(nth > 0 && is(nth - 1, &HEDGES));
        }
        // "Closes A. B is next" closes one.
        let (at, word) = words[nth];
        closes &= !line[at + word.len()..].starts_with(['.', ';']);
        nth += 1;
    }
    found
}

/// Each with where it starts.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// The pull requests of the repository at `url` that a note links. With `is_alone`, no other
/// repository could be meant by "PR #7".
pub fn linked_numbers(note: &str, url: &str, is_alone: bool) -> Vec<u32> {
    let (note, url) = (note.to_lowercase(), url.to_lowercase());
    let url = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    let short = ["pr #", "pull request #"].into_iter().filter(|_| is_alone).map(str::to_owned);
    let mut numbers = Vec::new();
    for lead in [format!("{url}/pull/"), format!("{url}/pulls/")].into_iter().chain(short) {
        let found = note
            .match_indices(&lead)
            .filter(|(at, _)| !note[..*at].ends_with(char::is_alphanumeric));
        let after = found.filter_map(|(at, _)| {
            note[at + lead.len()..].split(|c: char| !c.is_alphanumeric()).next()
        });
        numbers.extend(after.filter_map(|digits| digits.parse::<u32>().ok()));
    }
    numbers
}

/// Such as `b-7m2d-export-invoices`. It holds nothing that a shell or git would read.
pub fn suggested_branch(task: &Item) -> String {
    let (mut name, title) = (task.key().to_string().to_lowercase(), text::fold(&task.title));
    for word in title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1) {
        if name.len() + word.len() >= LONGEST_BRANCH {
            break;
        }
        name.extend(["-", word]);
    }
    name
}
