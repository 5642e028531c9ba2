//! Days, spans and repeats as people type them.

use crewlist_lists::{Now, Repeat, Zone};

fn at(time: &str, zone: &str) -> Now {
    Now { time: time.parse().unwrap(), zone: Zone::named(zone).unwrap() }
}

#[test]
fn a_day_ahead() {
    // A Friday in Berlin, and still Thursday by UTC.
    let now = at("2027-01-28T23:30:00Z", "Europe/Berlin");
    for (typed, day) in [
        ("today", "2027-01-29"),
        ("Tomorrow", "2027-01-30"),
        ("friday", "2027-01-29"),
        ("on Mon", "2027-02-01"),
        ("next friday", "2027-02-05"),
        ("next week", "2027-02-01"),
        ("3d", "2027-02-01"),
        ("in 2 weeks", "2027-02-12"),
        ("in a month", "2027-02-28"),
        ("end of the month", "2027-01-31"),
        ("end of the week", "2027-01-29"),
        ("next year", "2028-01-01"),
        ("Jan 5", "2028-01-05"),
        ("by the 5th of May", "2027-05-05"),
        ("February 29", "2028-02-29"),
        ("March 3, 2030", "2030-03-03"),
        ("31.12.2027", "2027-12-31"),
        ("2027-2-3", "2027-02-03"),
        ("2027-02-03T23:30:00Z", "2027-02-04"),
    ] {
        assert_eq!(
            now.day_ahead(typed).map(|day| day.to_string()).as_deref(),
            Some(day),
            "{typed}"
        );
    }
    for typed in [
        "",
        "soon",
        "Q3",
        "01/02/2027",
        "2027-02-30",
        "3m",
        "10:30",
        "5",
        "2027",
        "jan 2027",
        "9999 years",
        "this week",
        "0001-01-01",
    ] {
        assert_eq!(now.day_ahead(typed), None, "{typed}");
    }
}

#[test]
fn since_counts_days_by_the_calendar_across_a_change_of_the_clocks() {
    // The Tuesday after Berlin's clocks went forward.
    let now = at("2027-03-30T10:00:00Z", "Europe/Berlin");
    for (typed, moment) in [
        ("today", "2027-03-29T22:00:00Z"),
        ("tuesday", "2027-03-29T22:00:00Z"),
        ("last tuesday", "2027-03-22T23:00:00Z"),
        ("this week", "2027-03-28T22:00:00Z"),
        ("sunday", "2027-03-27T23:00:00Z"),
        ("7d", "2027-03-23T11:00:00Z"),
        ("3 days ago", "2027-03-27T11:00:00Z"),
        ("72h", "2027-03-27T10:00:00Z"),
        ("1 month", "2027-02-28T11:00:00Z"),
        ("dec 24", "2026-12-23T23:00:00Z"),
    ] {
        assert_eq!(now.since(typed).ok(), moment.parse().ok(), "{typed}");
    }
}

#[test]
fn the_next_turn() {
    // 31 January 2027 is a Sunday.
    let next = |rule: &str, after: &str| {
        let rule = Repeat::read(rule, "2027-01-31".parse().unwrap()).ok_or("not understood");
        rule.map(|rule| rule.next_after(after.parse().unwrap()).map(|day| day.to_string()))
    };
    for (rule, after, day) in [
        ("daily", "2027-01-31", "2027-02-01"),
        ("every weekday", "2027-02-05", "2027-02-08"),
        ("Every Monday and Thursday", "2027-02-01", "2027-02-04"),
        ("tuesdays", "2027-01-31", "2027-02-02"),
        ("every other week", "2027-02-20", "2027-02-28"),
        ("quarterly", "2027-01-31", "2027-04-30"),
        ("first monday of the month", "2027-02-01", "2027-03-01"),
        ("every 3 days", "2027-01-31", "2027-02-03"),
        ("every month", "2027-01-31", "2027-02-28"),
        ("every month", "2027-02-28", "2027-03-31"),
        ("monthly on the 1st", "2027-02-01", "2027-03-01"),
        ("last day of the month", "2027-03-31", "2027-04-30"),
        ("yearly", "2027-01-31", "2028-01-31"),
        ("RRULE:FREQ=MONTHLY;BYDAY=-1FR", "2027-01-31", "2027-02-26"),
        ("freq=daily;until=20270202", "2027-02-01", "2027-02-02"),
    ] {
        assert_eq!(next(rule, after), Ok(Some(day.into())), "{rule}");
    }
    for ended in
        ["FREQ=DAILY;UNTIL=20270202", "FREQ=DAILY;COUNT=3", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"]
    {
        assert_eq!(next(ended, "2027-02-02"), Ok(None), "{ended}");
    }
    for odd in [
        "",
        "every",
        "often",
        "every 0 days",
        "FREQ=SECONDLY",
        "FREQ=DAILY;BYHOUR=1,2",
        "monthly on the 32nd",
    ] {
        assert!(next(odd, "2027-02-02").is_err(), "{odd}");
    }
}
