//! The ways in which other tools put work off, which all become `start`.

use lists::SOMEDAY;

use crate::{dates::is_date, row::Row, state::State, words::squeezed};

/// Names of a day before which work is not to begin. `t` is todo.txt's, and `wait` Taskwarrior's.
const STARTS: &[&str] = &[
    "deferuntil",
    "deferdate",
    "defer",
    "wait",
    "t",
    "startdate",
    "starton",
    "startson",
    "scheduled",
    "notbefore",
];
const PUT_OFF: &[&str] = &["deferred", "someday", "somedaymaybe", "icebox", "parked", "postponed"];

pub(crate) fn settle_start(row: &mut Row) {
    // Our own files say all that there is to say.
    if row.own.is_some() || row.fields.iter().any(|(name, _)| name.eq_ignore_ascii_case("start")) {
        return;
    }
    let is_among = |words: &[&str], word: &str| words.contains(&squeezed(word).as_str());
    let is_put_off =
        row.fields.iter().any(|(name, value)| name == "status" && is_among(PUT_OFF, value));
    match row.fields.iter_mut().find(|(name, value)| is_among(STARTS, name) && is_date(value)) {
        Some((name, _)) => *name = "start".into(),
        None if is_put_off && row.state == State::Open => row.field("start", SOMEDAY),
        None => {}
    }
}
