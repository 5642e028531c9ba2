//! Turns what differs from run to run into stable stand-ins, for snapshots.

use std::{
    fmt::Display,
    sync::{LazyLock, Mutex},
};

use regex::{Captures, Regex};

use crate::reply::KEY;

static SESSION: LazyLock<Regex> = LazyLock::new(|| regex(r"\b[0-9a-f]{8}\b"));
static FIXED: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    [
        (regex(r"(127\.0\.0\.1|localhost):\d+"), "$1:[port]"),
        (regex(r"\bcrw_\w+"), "[token]"),
        (regex(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?( UTC|Z|\+00:00)?"), "[time]"),
        (regex(r"\b\d\d:\d\d(:\d\d)? UTC"), "[time]"),
        (regex(r"\b\d{4}-\d\d-\d\d\b"), "[date]"),
        (regex(r"\b[A-Z][a-z]{2} \d\d? [A-Z][a-z]{2} (\d{4}|\d\d:\d\d)\b"), "[day]"),
    ]
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a regex")
}

/// Numbers keys (`B-0001`) and session ids (`00000001`) in the order that it first sees them, so
/// that a snapshot still shows which is which. Stand-ins are as long as what they stand for.
#[derive(Default)]
pub struct Redactor {
    keys: Numbering,
    sessions: Numbering,
}

impl Redactor {
    pub fn redact(&self, text: impl Display) -> String {
        let mut text = text.to_string();
        for (pattern, stand_in) in &*FIXED {
            text = pattern.replace_all(&text, *stand_in).into_owned();
        }
        let text = SESSION.replace_all(&text, |found: &Captures<'_>| {
            format!("{:08}", self.sessions.of(&found[0]))
        });
        let key = |found: &Captures<'_>| {
            let version = found.get(3).map_or("", |version| version.as_str());
            format!("{}-{:04}{version}", &found[1], self.keys.of(&found[2]))
        };
        KEY.replace_all(&text, key).into_owned()
    }
}

#[derive(Default)]
struct Numbering(Mutex<Vec<String>>);

impl Numbering {
    fn of(&self, value: &str) -> usize {
        let mut seen = self.0.lock().expect("an unpoisoned lock");
        let index = seen.iter().position(|seen| seen == value).unwrap_or_else(|| {
            seen.push(value.to_owned());
            seen.len() - 1
        });
        index + 1
    }
}
