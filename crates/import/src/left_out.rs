//! The count of what a file holds and no item does.
//!
//! Readers mark each block, cell or value that they put in a row. Whatever has no mark when they
//! are done is counted here, so what a reader forgets is told and never lost in silence.

use std::collections::BTreeMap;
use std::ops::Range;

use lists::text::excerpt;

use crate::plural::counted;

/// How many places a warning lists. Its count covers all of them.
const LISTED: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct LeftOut {
    /// By reason.
    lines: BTreeMap<&'static str, Vec<Range<usize>>>,
    /// By noun, and then by the name of the column or key.
    named: BTreeMap<&'static str, BTreeMap<String, usize>>,
}

impl LeftOut {
    /// `why` completes "Left out 3 lines …". Lines are counted from 1.
    pub fn lines(&mut self, why: &'static str, lines: Range<usize>) {
        if !lines.is_empty() {
            self.lines.entry(why).or_default().push(lines);
        }
    }

    pub fn line(&mut self, why: &'static str, line: usize) {
        self.lines(why, line..line + 1);
    }

    /// Counts a `cell` or `value` that an item has no place for.
    pub fn named(&mut self, noun: &'static str, name: &str) {
        *self.named.entry(noun).or_default().entry(excerpt(name)).or_default() += 1;
    }

    /// Takes in the counts of another part of the same list.
    pub fn extend(&mut self, other: Self) {
        for (why, lines) in other.lines {
            self.lines.entry(why).or_default().extend(lines);
        }
        for (noun, names) in other.named {
            for (name, count) in names {
                *self.named.entry(noun).or_default().entry(name).or_default() += count;
            }
        }
    }

    pub fn warnings(self) -> impl Iterator<Item = String> {
        let lines = self.lines.into_iter().map(|(why, lines)| {
            let runs = runs(lines);
            let count = counted(runs.iter().map(Range::len).sum(), "line");
            format!("Left out {count} {why}: {}.", listed(runs.iter().map(span).collect()))
        });
        let named = self.named.into_iter().map(|(noun, names)| {
            let count = counted(names.values().sum(), noun);
            let names = listed(names.into_keys().collect());
            format!("Left out {count} that an item has no place for, under {names}.")
        });
        lines.chain(named)
    }
}

/// The lines in order, with those that touch joined.
pub(crate) fn runs(mut lines: Vec<Range<usize>>) -> Vec<Range<usize>> {
    lines.sort_by_key(|lines| lines.start);
    lines.dedup_by(|next, run| {
        let touches = next.start <= run.end;
        if touches {
            run.end = run.end.max(next.end);
        }
        touches
    });
    lines
}

/// `7`, or `7–9`.
pub(crate) fn span(lines: &Range<usize>) -> String {
    match lines.len() {
        1 => lines.start.to_string(),
        _ => format!("{}–{}", lines.start, lines.end - 1),
    }
}

fn listed(mut places: Vec<String>) -> String {
    if places.len() > LISTED {
        let more = places.split_off(LISTED).len();
        places.push(format!("and {more} more"));
    }
    places.join(", ")
}
