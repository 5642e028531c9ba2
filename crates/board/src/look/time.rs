//! Times. The server knows nobody's time zone, so they are ages, or dates in UTC.

use chrono::{Datelike, Utc};
use lists::Time;
use maud::{Markup, html};

/// For a narrow column: `5m`, `3h`, `2d`, then a date.
pub fn age(time: Time) -> Markup {
    element(time, elapsed(time).unwrap_or_else(|| day(time)))
}

/// For a sentence: `just now`, `5m ago`, `on 3 Mar`.
pub fn ago(time: Time) -> Markup {
    let words = match elapsed(time) {
        Some(span) if span == "now" => "just now".to_owned(),
        Some(span) => format!("{span} ago"),
        None => format!("on {}", day(time)),
    };
    element(time, words)
}

pub fn date(time: Time) -> Markup {
    element(time, time.format("%-d %b %Y").to_string())
}

fn elapsed(time: Time) -> Option<String> {
    let span = Utc::now() - time;
    match (span.num_days(), span.num_hours(), span.num_minutes()) {
        (14.., _, _) => None,
        (days @ 1.., _, _) => Some(format!("{days}d")),
        (_, hours @ 1.., _) => Some(format!("{hours}h")),
        (_, _, minutes @ 1..) => Some(format!("{minutes}m")),
        _ => Some("now".to_owned()),
    }
}

fn day(time: Time) -> String {
    time.format(if time.year() == Utc::now().year() { "%-d %b" } else { "%b %Y" }).to_string()
}

fn element(time: Time, words: String) -> Markup {
    let (exact, spoken) = (time.format("%FT%TZ"), time.format("%-d %b %Y, %R UTC"));
    html! { time datetime=(exact) title=(spoken) { (words) } }
}
