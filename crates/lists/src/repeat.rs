//! How often work comes back: a phrase such as `every monday`, or an RRULE (RFC 5545).

use chrono::{Datelike, NaiveDate, NaiveTime, Weekday};
use rrule::{Frequency, RRule, Tz, Unvalidated};

use crate::dates::plain_words;

pub struct Repeat {
    rule: RRule<Unvalidated>,
    first: NaiveDate,
}

impl Repeat {
    /// `first` is the day that the turns are counted from.
    pub fn read(typed: &str, first: NaiveDate) -> Option<Self> {
        let rule: RRule<Unvalidated> =
            as_written(typed).or_else(|| of_phrase(&plain_words(typed), first))?.parse().ok()?;
        let is_within_a_day = matches!(
            rule.get_freq(),
            Frequency::Hourly | Frequency::Minutely | Frequency::Secondly
        ) || [rule.get_by_hour(), rule.get_by_minute(), rule.get_by_second()]
            .iter()
            .any(|times| times.len() > 1);
        (!is_within_a_day && rule.get_interval() > 0).then_some(Self { rule, first })
    }

    /// None once the rule has run out.
    pub fn next_after(self, day: NaiveDate) -> Option<NaiveDate> {
        // Only days count, so the rule runs in a zone whose clocks never change.
        let start = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc().with_timezone(&Tz::UTC);
        let turns = self.rule.build(start(self.first)).ok()?.after(start(day.succ_opt()?));
        turns.all(1).dates.pop().map(|turn| turn.date_naive())
    }
}

fn as_written(typed: &str) -> Option<String> {
    let typed = typed.to_uppercase();
    let rule = Some(typed.trim_start_matches("RRULE:")).filter(|rule| rule.contains("FREQ="))?;
    let part = |part: &str| match part.strip_prefix("UNTIL=").and_then(|until| until.get(..8)) {
        Some(day) => format!("UNTIL={day}T235959Z"),
        None => part.to_owned(),
    };
    Some(Vec::from_iter(rule.split_terminator(';').map(part)).join(";"))
}

fn of_phrase(words: &str, first: NaiveDate) -> Option<String> {
    let words = words.trim_start_matches("every ").trim_start_matches("each ");
    let words = Vec::from_iter(words.split(' '));
    let (interval, words) = match &words[..] {
        [number, rest @ ..] if !rest.is_empty() && number.parse::<u16>().is_ok() => (*number, rest),
        all => ("1", all),
    };
    let code = |name: &&str| {
        let day: Weekday = name.trim_end_matches('s').parse().ok()?;
        Some(day.to_string()[..2].to_uppercase())
    };
    let weekdays = |names: &[&str]| {
        Some(format!(
            "WEEKLY;BYDAY={}",
            names.iter().map(code).collect::<Option<Vec<_>>>()?.join(",")
        ))
    };
    // A month that is too short has its last day instead, where an RRULE would skip it.
    let on_day = |day: u32| {
        let days = Vec::from_iter((day.min(28)..=day).map(|day| day.to_string())).join(",");
        (1..=31).contains(&day).then(|| format!("BYMONTHDAY={days};BYSETPOS=-1"))
    };
    let rule = match words {
        ["day" | "days" | "daily"] => "DAILY".into(),
        ["week" | "weeks" | "weekly"] => "WEEKLY".into(),
        ["weekday" | "weekdays" | "workday"] => "WEEKLY;BYDAY=MO,TU,WE,TH,FR".into(),
        ["month" | "months" | "monthly"] => format!("MONTHLY;{}", on_day(first.day())?),
        ["month" | "months" | "monthly", "last", "day"] | ["last", "day", "month"] => {
            "MONTHLY;BYMONTHDAY=-1".into()
        }
        ["month" | "months" | "monthly", day] => format!("MONTHLY;{}", on_day(day.parse().ok()?)?),
        ["quarter" | "quarters" | "quarterly"] => {
            let months = interval.parse::<u16>().ok()?.checked_mul(3)?;
            return Some(format!("FREQ=MONTHLY;{};INTERVAL={months}", on_day(first.day())?));
        }
        [which, day, "month"] if let Some(nth) = place_in_month(which) => {
            format!("MONTHLY;BYDAY={nth}{}", code(day)?)
        }
        ["year" | "years" | "yearly" | "annually"] => {
            format!("YEARLY;BYMONTH={};{}", first.month(), on_day(first.day())?)
        }
        ["week" | "weeks" | "weekly", names @ ..] | names => weekdays(names)?,
    };
    Some(format!("FREQ={rule};INTERVAL={interval}"))
}

fn place_in_month(word: &str) -> Option<i8> {
    let places = [("first", 1), ("second", 2), ("third", 3), ("fourth", 4), ("last", -1)];
    places.into_iter().find_map(|(name, nth)| (name == word).then_some(nth))
}
