//! How a team is doing: sums by day, person and agent, which a replay of the log keeps.

mod tally;

use std::{collections::BTreeMap, iter::Sum, ops::AddAssign};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use tally::{Tally, Trace};

/// What was done on one day by one person, or by their agents of one name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// In UTC.
    pub day: NaiveDate,
    /// 0 for nobody, as when a merge ticks a task.
    pub person_id: i64,
    /// Empty for what the person did by hand.
    pub agent: String,
    pub person_name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub cell: Cell,
    #[serde(flatten)]
    pub counts: Counts,
}

macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {
        /// All that is said of a tick counts on the day of that tick, and for whoever made it. A wait
        /// counts on the day that it ended, and for whoever ended it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Counts { $($(#[$doc])* pub $name: i64),+ }

        impl Counts {
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// In the order of [`Self::NAMES`].
            pub fn values(&self) -> Vec<i64> {
                vec![$(self.$name),+]
            }

            fn negated(self) -> Self {
                Self { $($name: -self.$name),+ }
            }
        }

        impl AddAssign for Counts {
            fn add_assign(&mut self, other: Self) {
                $(self.$name = self.$name.saturating_add(other.$name);)+
            }
        }
    };
}

counts! {
    /// Ticks of tasks, less those that were undone.
    done,
    /// Those of them that were opened again since.
    reopened,
    /// Those that an agent made, and so have a verdict.
    judged,
    /// Of the judged, by the latest verdict.
    passed,
    failed,
    /// Those whose task is known to have become ready.
    timed,
    /// From then to the tick, for all of those together.
    lead_seconds,
    /// Questions and requests that were dealt with.
    answers,
    /// How long they had waited.
    answer_seconds,
    /// Agents' ticks that a person accepted or sent back.
    reviews,
    review_seconds,
    /// What runs used.
    tokens,
    /// Those of them for which the agent named a price.
    priced_tokens,
    microdollars,
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|counts| sum += counts);
        sum
    }
}

/// Each is none when there is nothing to take it of.
impl Counts {
    pub fn share_passed(&self) -> Option<f64> {
        ratio(self.passed, self.judged)
    }

    pub fn share_reopened(&self) -> Option<f64> {
        ratio(self.reopened, self.done)
    }

    pub fn mean_lead_seconds(&self) -> Option<f64> {
        ratio(self.lead_seconds, self.timed)
    }

    pub fn mean_answer_seconds(&self) -> Option<f64> {
        ratio(self.answer_seconds, self.answers)
    }

    pub fn mean_review_seconds(&self) -> Option<f64> {
        ratio(self.review_seconds, self.reviews)
    }

    pub fn dollars(&self) -> Option<f64> {
        (self.priced_tokens > 0 || self.microdollars > 0).then(|| self.microdollars as f64 / 1e6)
    }
}

fn ratio(part: i64, whole: i64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The figures of a span of days, both ends included.
#[derive(Clone, Debug)]
pub struct Figures {
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// By day.
    pub rows: Vec<Row>,
    /// False while a long log is still being read.
    pub is_complete: bool,
}

impl Figures {
    pub fn total(&self) -> Counts {
        self.rows.iter().map(|row| row.counts).sum()
    }

    /// Only days on which something happened.
    pub fn by_day(&self) -> Vec<(NaiveDate, Counts)> {
        self.grouped(|cell| Some(cell.day))
    }

    /// By name, the busiest first.
    pub fn by_agent(&self) -> Vec<(String, Counts)> {
        busiest_first(self.grouped(|cell| Some(cell.agent.clone()).filter(|name| !name.is_empty())))
    }

    /// The same for people, each with their agents, by name and id.
    pub fn by_person(&self) -> Vec<((String, i64), Counts)> {
        busiest_first(self.grouped(|cell| {
            (cell.person_id != 0).then(|| (cell.person_name.clone(), cell.person_id))
        }))
    }

    fn grouped<K: Ord>(&self, key: impl Fn(&Cell) -> Option<K>) -> Vec<(K, Counts)> {
        let mut groups = BTreeMap::<K, Counts>::new();
        for (key, row) in self.rows.iter().filter_map(|row| Some((key(&row.cell)?, row))) {
            *groups.entry(key).or_default() += row.counts;
        }
        groups.into_iter().collect()
    }
}

fn busiest_first<K>(mut groups: Vec<(K, Counts)>) -> Vec<(K, Counts)> {
    groups.sort_by_key(|(_, counts)| -counts.done);
    groups
}
