//! Times, as ages or as dates in the zone of the person for whom the page is drawn.

use std::cell::RefCell;

use axum::{extract::Request, middleware::Next, response::Response};
use chrono::{Datelike, NaiveDate, NaiveDateTime, Utc};
use lists::{Time, Zone};
use maud::{Markup, html};

tokio::task_local! {
    /// It goes with the request, so that a part which shows a time need not know who is looking.
    static ZONE: RefCell<Zone>;
}

/// Gives each request a zone of its own, which is UTC until [`use_zone`].
pub async fn zone_scope(request: Request, next: Next) -> Response {
    ZONE.scope(RefCell::default(), next.run(request)).await
}

pub fn use_zone(zone: &Zone) {
    let _outside_a_request = ZONE.try_with(|current| current.replace(zone.clone()));
}

fn zone() -> Zone {
    ZONE.try_with(|zone| zone.borrow().clone()).unwrap_or_default()
}

pub fn local(time: Time) -> NaiveDateTime {
    zone().local(time)
}

pub fn today() -> NaiveDate {
    local(Utc::now()).date()
}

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
    element(time, local(time).format("%-d %b %Y").to_string())
}

/// `14:05`
pub fn clock(time: Time) -> Markup {
    element(time, local(time).format("%R").to_string())
}

/// `yesterday at 18:20`
pub fn moment(time: Time) -> Markup {
    let local = local(time);
    element(time, format!("{} at {}", day_name(local.date()), local.format("%R")))
}

/// `today`, `yesterday`, `Monday 3 Mar`
pub fn day_name(day: NaiveDate) -> String {
    let today = today();
    match (today - day).num_days() {
        0 => "today".to_owned(),
        1 => "yesterday".to_owned(),
        _ if day.year() == today.year() => day.format("%A %-d %b").to_string(),
        _ => day.format("%A %-d %b %Y").to_string(),
    }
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
    let (then, now) = (local(time), local(Utc::now()));
    then.format(if then.year() == now.year() { "%-d %b" } else { "%b %Y" }).to_string()
}

fn element(time: Time, words: String) -> Markup {
    let zone = zone();
    let spoken = format!("{} ({})", zone.local(time).format("%-d %b %Y, %R"), zone.name());
    html! { time datetime=(time.format("%FT%TZ")) title=(spoken) { (words) } }
}
