//! Work added and done over time, counted from the items as they stand and not from their history.

use std::collections::BTreeMap;

use crate::{Actor, Item, Kind, Time};

/// A day begins on a quarter of an hour in every time zone.
const QUARTER_SECONDS: i64 = 15 * 60;

/// What a change does to the counts of each quarter of an hour, by its start.
#[derive(Debug, Default)]
pub struct WorkCounts(pub BTreeMap<Time, WorkCount>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkCount {
    pub added: i64,
    pub done: i64,
}

impl WorkCounts {
    pub fn replace(&mut self, before: Option<&Item>, after: &Item) {
        let (before, after) = (before.map_or([None; 2], moments), moments(after));
        if before != after {
            self.count(before, -1);
            self.count(after, 1);
        }
    }

    fn count(&mut self, [added, done]: [Option<Time>; 2], step: i64) {
        added.into_iter().for_each(|at| self.around(at).added += step);
        done.into_iter().for_each(|at| self.around(at).done += step);
    }

    fn around(&mut self, at: Time) -> &mut WorkCount {
        let start = at.timestamp() - at.timestamp().rem_euclid(QUARTER_SECONDS);
        self.0.entry(Time::from_timestamp(start, 0).unwrap_or(at)).or_default()
    }
}

/// When the item counts as added, and as done. A question is not work, a No is not done, and what came in done was
/// not done here.
fn moments(item: &Item) -> [Option<Time>; 2] {
    if item.kind() == Kind::Question || item.deleted_with.is_some() {
        return [None; 2];
    }
    let done = item
        .done
        .as_ref()
        .filter(|done| !done.declined && !matches!(done.by, Actor::Imported { .. }));
    [Some(item.added_at), done.map(|done| done.at)]
}
