//! A person's time zone. The rules of all zones are compiled in, so every node agrees on them.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use jiff::{
    Span, Timestamp,
    civil::Date,
    tz::{TimeZone, TimeZoneDatabase},
};

use crate::Time;

static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Zone {
    /// The zone with this IANA name, such as `Europe/Berlin`.
    pub fn named(name: &str) -> Option<Self> {
        DATABASE.get(name).ok().filter(|zone| !zone.is_unknown()).map(Self)
    }

    /// The names to choose from, in order: those of the form `Area/Place`, and `UTC`.
    pub fn names() -> Vec<String> {
        let names = DATABASE.available().map(|name| name.as_str().to_owned());
        // The signs in `Etc/GMT+5` are the reverse of what anyone expects.
        let is_place = |name: &String| name.contains('/') && !name.starts_with("Etc/");
        let mut names: Vec<_> = names.filter(is_place).chain(["UTC".to_owned()]).collect();
        names.sort_unstable();
        names
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// What the zone's calendars and clocks show at that moment.
    pub fn local(&self, time: Time) -> NaiveDateTime {
        let moment = Timestamp::from_second(time.timestamp());
        let offset = moment.map_or(0, |moment| self.0.to_offset(moment).seconds());
        time.naive_utc() + TimeDelta::seconds(offset.into())
    }

    /// The first moment of a day, which is not midnight where the clocks skip that.
    pub fn start_of(&self, day: NaiveDate) -> Time {
        self.hour_of(day, 0)
    }

    /// When the zone's clocks show this hour.
    pub fn hour_of(&self, day: NaiveDate, hour: i8) -> Time {
        let moment = || {
            let day = Date::new(day.year().try_into().ok()?, day.month() as i8, day.day() as i8);
            let moment = self.0.to_timestamp(day.ok()?.at(hour, 0, 0, 0)).ok()?;
            Time::from_timestamp(moment.as_second(), 0)
        };
        moment().unwrap_or_else(|| day.and_time(NaiveTime::MIN).and_utc())
    }

    /// By the zone's calendar, in which a day need not have 24 hours.
    pub(crate) fn after(&self, time: Time, span: Span) -> Option<Time> {
        let from = Timestamp::from_second(time.timestamp()).ok()?.to_zoned_datetime(self.0.clone());
        Time::from_timestamp(from.checked_add(span).ok()?.timestamp().as_second(), 0)
    }
}
