//! Dates as other tools and spreadsheets write them.

use chrono::{DateTime, Datelike, Days, NaiveDate, NaiveDateTime, Utc};

use crate::plural::counted;

/// As Taskwarrior writes a time.
const COMPACT: &str = "%Y%m%dT%H%M%SZ";

/// The time of a comment. One without a zone is taken as UTC.
pub(crate) fn moment(text: &str) -> Option<DateTime<Utc>> {
    let text = &in_english(text.trim());
    let zoned = DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc());
    let local = || {
        let layouts =
            ["%d/%b/%y %I:%M %p", "%d/%b/%y %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M", COMPACT];
        layouts.iter().find_map(|layout| NaiveDateTime::parse_from_str(text, layout).ok())
    };
    zoned
        .or_else(|| local().map(|time| time.and_utc()))
        .filter(|time| is_plausible(time.date_naive()))
}

/// Jira writes the month of `27/abr/26` in the user's language.
fn in_english(date: &str) -> String {
    #[rustfmt::skip]
const MONTHS: [(&str, &[&str]); 12] = [
        ("Jan", &["ene", "janv", "gen"]), ("Feb", &["fev", "févr"]), ("Mar", &["mär", "mars", "mrt"]),
        ("Apr", &["abr", "avr"]), ("May", &["mai", "mei", "mag"]), ("Jun", &["juin", "giu"]),
        ("Jul", &["juil", "lug"]), ("Aug", &["ago", "août"]), ("Sep", &["set", "sept"]),
        ("Oct", &["out", "okt", "ott"]), ("Nov", &["nov"]), ("Dec", &["dez", "dic", "déc"]),
    ];
    let [day, month, rest] = date.splitn(3, '/').collect::<Vec<_>>()[..] else {
        return date.to_owned();
    };
    let month = month.trim_end_matches('.').to_lowercase();
    let english = MONTHS.iter().find(|(_, names)| names.contains(&month.as_str()));
    format!("{day}/{}/{rest}", english.map_or(month.as_str(), |(english, _)| english))
}

/// A spreadsheet's count of days, as a date column shows once its format is lost.
fn serial_day(text: &str) -> Option<NaiveDate> {
    // What follows the point is the time of day.
    let (days, time) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let days = days.parse().ok().filter(|_| time.bytes().all(|byte| byte.is_ascii_digit()));
    let days = days.filter(|days| (36_526..73_050).contains(days))?;
    NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(days))
}

fn is_plausible(day: NaiveDate) -> bool {
    (1900..3000).contains(&day.year())
}

/// The day at the start of `text`, if one of the layouts reads it.
fn day(text: &str, layouts: &[&str]) -> Option<NaiveDate> {
    layouts.iter().find_map(|layout| {
        let (day, rest) = NaiveDate::parse_and_remainder(text, layout).ok()?;
        let only_a_time_follows =
            rest.is_empty() || (rest.starts_with([' ', 'T', ',']) && rest.contains(':'));
        (is_plausible(day) && only_a_time_follows).then_some(day)
    })
}

const UNAMBIGUOUS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    COMPACT,
    "%d.%m.%Y",
    "%d/%b/%Y",
    "%d/%b/%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%a %b %d %Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %B %d, %Y",
];
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];

pub(crate) fn is_date(text: &str) -> bool {
    let text = &in_english(text);
    [UNAMBIGUOUS, DAY_FIRST, MONTH_FIRST].iter().any(|layouts| day(text, layouts).is_some())
        || serial_day(text).is_some()
}

/// Writes each `due` and `start` field as `2026-01-31`, so that it sorts. Whether `01/02/2026` is in January
/// is decided by the file's other dates; if they don't tell, it stays as typed, with a warning.
pub(crate) fn settle_days<'a>(
    fields: impl Iterator<Item = &'a mut (String, String)>,
    warnings: &mut Vec<String>,
) {
    let (mut unsure, mut timed) = (Vec::new(), 0);
    for (_, value) in fields.filter(|(name, _)| name == "due" || name.eq_ignore_ascii_case("start"))
    {
        let clock = value.find(':').and_then(|colon| value.get(colon.checked_sub(2)?..colon + 3));
        timed += usize::from(
            is_date(value) && clock.is_some_and(|it| !["00:00", "0:00"].contains(&it.trim())),
        );
        match day(&in_english(value), UNAMBIGUOUS).or_else(|| serial_day(value)) {
            Some(day) => *value = day.to_string(),
            None if day(value, DAY_FIRST).or(day(value, MONTH_FIRST)).is_some() => {
                unsure.push(value);
            }
            None => {}
        }
    }
    if timed > 0 {
        warnings.push(format!("Left out the time of day of {}.", counted(timed, "date")));
    }
    let read_all =
        |layouts| unsure.iter().map(|value| day(value, layouts)).collect::<Option<Vec<_>>>();
    let days = match (read_all(DAY_FIRST), read_all(MONTH_FIRST)) {
        (Some(days), None) | (None, Some(days)) => days,
        (Some(one), Some(other)) if one == other => one,
        _ => {
            let example = lists::text::excerpt(unsure[0]);
            warnings.push(format!(
                "Dates such as {example:?} could start with the day or the month, so they were kept as typed."
            ));
            return;
        }
    };
    for (value, day) in unsure.into_iter().zip(days) {
        *value = day.to_string();
    }
}
