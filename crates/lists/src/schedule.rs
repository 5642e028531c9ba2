//! What an item's `start`, `due` and `repeat` were understood to mean.
//!
//! A field is text, and holds nothing back unless it is also here. These types are a stored form.

use chrono::{Days, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::{Item, Now, Time, iso_day};

pub const SOMEDAY: &str = "someday";
/// From so long before it is due, work comes first among equals.
const SOON: Days = Days::new(3);
/// The hour of the due day at which its person is told.
const MORNING: i8 = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// Until it has come.
    pub start: Option<Start>,
    pub due: Option<Due>,
    pub series: Option<Series>,
}

/// The later is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// `at` is when the day begins for whoever set it.
    On {
        at: Time,
        day: NaiveDate,
    },
    Someday,
}

/// Each moment is by the clock of whoever set the day, and is taken away once it has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Due {
    pub day: NaiveDate,
    pub soon_at: Option<Time>,
    pub tell_at: Option<Time>,
}

/// What the copies of a repeating item share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    /// The day that turns are counted from, so that February does not move the 31st for good.
    pub first: NaiveDate,
    pub zone: String,
    /// How many days before its turn a copy is to start, which a late one can't show by its dates.
    pub lead: Option<i64>,
}

impl Start {
    /// None if the day has begun.
    pub fn on(day: NaiveDate, now: &Now) -> Option<Self> {
        let at = now.zone.start_of(day);
        (at > now.time).then_some(Self::On { at, day })
    }

    pub fn as_field(self) -> String {
        match self {
            Self::On { day, .. } => day.to_string(),
            Self::Someday => SOMEDAY.into(),
        }
    }

    pub fn at(self) -> Option<Time> {
        if let Self::On { at, .. } = self { Some(at) } else { None }
    }
}

impl Due {
    pub fn on(day: NaiveDate, now: &Now) -> Self {
        let [soon_at, tell_at] = [now.zone.start_of(day - SOON), now.zone.hour_of(day, MORNING)]
            .map(|at| (at > now.time).then_some(at));
        Self { day, soon_at, tell_at }
    }
}

impl Schedule {
    /// The next moment at which the item changes by itself.
    pub fn alarm(&self) -> Option<Time> {
        let due = self.due.into_iter().flat_map(|due| [due.soon_at, due.tell_at]);
        due.chain(self.start.map(Start::at)).flatten().min()
    }

    pub fn due_soon(&self) -> Option<NaiveDate> {
        self.due.filter(|due| due.soon_at.is_none()).map(|due| due.day)
    }
}

impl Item {
    pub fn due(&self) -> Option<NaiveDate> {
        self.schedule.due.map(|due| due.day)
    }

    /// The day of its own `start`, be that past.
    pub fn start_day(&self) -> Option<NaiveDate> {
        iso_day(self.fields.get("start")?)
    }

    /// Those of `start`, `due` and `repeat` that it has only as text.
    pub fn unread_dates(&self) -> impl Iterator<Item = &'static str> {
        let Schedule { start, due, series } = &self.schedule;
        let has_start = start.is_some() || self.start_day().is_some();
        let read = [("start", has_start), ("due", due.is_some()), ("repeat", series.is_some())];
        let unread = |(name, is_read): (_, bool)| {
            (!is_read && self.fields.contains_key(name)).then_some(name)
        };
        read.into_iter().filter_map(unread)
    }

    /// Whether it is open, and parked or yet to start.
    pub fn is_deferred(&self) -> bool {
        self.is_open() && self.derived.starts.is_some()
    }
}
