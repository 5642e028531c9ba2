//! Days and moments as people type them, read in their own time zone.

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, TimeDelta, Weekday};
use jiff::Span;

use crate::{Refusal, Time, Zone, text};

/// The present, for one person.
#[derive(Clone, Debug)]
pub struct Now {
    pub time: Time,
    pub zone: Zone,
}

/// Which "monday" or "5 jan" is meant.
#[derive(Clone, Copy, PartialEq)]
enum Looking {
    Ahead,
    Back,
}

/// `01/02/2027` is not among them: it is two days.
const LAYOUTS: [&str; 5] = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%B %d %Y", "%d %B %Y"];

impl Now {
    pub fn today(&self) -> NaiveDate {
        self.zone.local(self.time).date()
    }

    /// The day that a start or a due date means.
    pub fn day_ahead(&self, typed: &str) -> Option<NaiveDate> {
        let words = plain_words(typed);
        let by_span = || {
            let span = span(&words)?;
            let is_in_days =
                span.get_hours() == 0 && span.get_minutes() == 0 && span.get_seconds() == 0;
            self.zone.after(self.time, span).filter(|_| is_in_days)
        };
        let moment = moment(typed).or_else(by_span).map(|time| self.zone.local(time).date());
        moment.or_else(|| day(&words, self.today(), Looking::Ahead)).filter(is_plausible)
    }

    /// The moment that `since` means. A day counts from its start.
    pub fn since(&self, typed: &str) -> Result<Time, Refusal> {
        let words = plain_words(typed);
        let by_span = || self.zone.after(self.time, span(&words)?.abs().negate());
        let by_day = || Some(self.zone.start_of(day(&words, self.today(), Looking::Back)?));
        let found = moment(typed).or_else(by_span).or_else(by_day);
        found.filter(|time| is_plausible(&time.date_naive())).ok_or_else(|| {
            Refusal::Invalid(format!(
                "since can't be {:?}. Give a day, such as monday, yesterday or 2027-01-31, or a span, \
                 such as 7d or 12h.",
                text::excerpt(typed)
            ))
        })
    }
}

/// A day written exactly as it is stored.
pub fn iso_day(text: &str) -> Option<NaiveDate> {
    text.parse().ok().filter(|day: &NaiveDate| is_plausible(day) && day.to_string() == text)
}

/// `Tue 5 Jan 2027`
pub fn day_in_words(day: NaiveDate) -> String {
    day.format("%a %-d %b %Y").to_string()
}

fn is_plausible(day: &NaiveDate) -> bool {
    (1900..3000).contains(&day.year())
}

fn moment(typed: &str) -> Option<Time> {
    DateTime::parse_from_rfc3339(typed.trim()).ok().map(|time| time.to_utc())
}

/// In lower case, without the words and endings that add nothing: `by the 5th of May` is `5 may`.
pub(crate) fn plain_words(typed: &str) -> String {
    let typed = text::fold(typed).replace(',', " ");
    let plain = |word| match word {
        "on" | "by" | "in" | "the" | "of" | "and" => None,
        "a" | "one" => Some("1"),
        "other" => Some("2"),
        word => {
            let number = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
            Some(number.filter(|it| it.parse::<u8>().is_ok()).unwrap_or(word))
        }
    };
    Vec::from_iter(typed.split_whitespace().filter_map(plain)).join(" ")
}

fn span(words: &str) -> Option<Span> {
    words.parse().ok().filter(|_| !words.contains(':'))
}

fn day(words: &str, today: NaiveDate, looking: Looking) -> Option<NaiveDate> {
    let (monday, first) = (today.week(Weekday::Mon).first_day(), today.with_day(1)?);
    let (week, month) = (Days::new(7), Months::new(1));
    Some(match (words, looking) {
        ("today" | "now" | "tonight", _) => today,
        ("tomorrow", _) => today.succ_opt()?,
        ("yesterday", _) => today.pred_opt()?,
        ("next week", _) => monday + week,
        ("next month", _) => first + month,
        ("end month" | "end this month", _) => (first + month).pred_opt()?,
        ("end week" | "end this week", Looking::Ahead) => today.max(monday + Days::new(4)),
        ("next year", _) => first.with_month(1)? + Months::new(12),
        ("this week", Looking::Back) => monday,
        ("last week", Looking::Back) => monday - week,
        ("this month", Looking::Back) => first,
        ("last month", Looking::Back) => first - month,
        _ => return weekday(words, today, looking).or_else(|| date(words, today, looking)),
    })
}

fn weekday(words: &str, today: NaiveDate, looking: Looking) -> Option<NaiveDate> {
    let (which, name) = words.split_once(' ').unwrap_or(("this", words));
    let wanted: Weekday = name.parse().ok()?;
    let ahead = i64::from(wanted.days_since(today.weekday()));
    let days = match (which, looking) {
        ("this", Looking::Ahead) => ahead,
        ("this", Looking::Back) if ahead == 0 => 0,
        ("this" | "last", _) => ahead - 7,
        // That day of next week.
        ("next", _) => {
            7 + i64::from(wanted.num_days_from_monday())
                - i64::from(today.weekday().num_days_from_monday())
        }
        _ => return None,
    };
    Some(today + TimeDelta::days(days))
}

/// Without a year, the nearest such day in the direction of the look.
fn date(words: &str, today: NaiveDate, looking: Looking) -> Option<NaiveDate> {
    let read = |text: &str| {
        let days = LAYOUTS.iter().filter_map(|it| NaiveDate::parse_from_str(text, it).ok());
        { days }.find(is_plausible)
    };
    let step = if looking == Looking::Ahead { 1 } else { -1 };
    // The next 29 February may be eight years off.
    let in_years = (0..=8).filter_map(|n| read(&format!("{words} {}", today.year() + n * step)));
    read(words)
        .or_else(|| { in_years }.find(|&day| (day - today).num_days() * i64::from(step) >= 0))
}
