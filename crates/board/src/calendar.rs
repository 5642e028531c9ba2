//! A person's dates as a feed for their calendar app, at an address that is its only secret.

use axum::{
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use chrono::TimeDelta;
use icalendar::{Calendar, Component, Event, EventLike};
use maud::html;

use crate::{
    look::{self, Tone},
    web::{Done, Drawn, PageError, Reply, Sent, SignedIn, Visit},
};

/// How far back, and how far ahead, it reaches.
const REACH: TimeDelta = TimeDelta::days(366);

/// The secret is in the query, which no log of ours holds.
pub async fn feed(visit: Visit) -> Result<Response, PageError> {
    let caller = visit
        .notices()
        .feed_reader(visit.here.text("code"))
        .await?
        .ok_or_else(PageError::not_found)?;
    visit.accounts().pace(&caller)?;
    let (projects, today) = (visit.accounts().projects(&caller).await?, caller.now().today());
    let mut calendar = Calendar::new();
    calendar.name("Crewlist");
    for it in visit.work.dated(&projects, (today - REACH, today + REACH), usize::MAX).await? {
        let Some(project) =
            projects.iter().map(|access| access.project()).find(|project| project.id == it.project)
        else {
            continue;
        };
        let (what, key) = (if it.is_start { "Start" } else { "Due" }, it.item.key());
        let words = if it.may_be_named { it.item.title.clone() } else { key.to_string() };
        let mut event = Event::new();
        event
            .uid(&format!("{}-{}-{what}@crewlist", project.id, it.item.id.0))
            .timestamp(it.item.changed_at);
        event
            .summary(&format!("{what}: {words} ({})", project.name))
            .starts(it.day)
            .ends(it.day + TimeDelta::days(1));
        event.url(&visit.accounts().url_of(&addresses::item_page(project.path(), key)));
        calendar.push(event.add_property("TRANSP", "TRANSPARENT").done());
    }
    let headers = [(CONTENT_TYPE, "text/calendar; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    Ok((headers, calendar.to_string()).into_response())
}

pub async fn section(visit: &SignedIn) -> Drawn {
    let is_on = visit.notices().has_feed(&visit.caller).await?;
    let button = |off: &str, label: &str| {
        look::post("/settings/calendar", &[("off", off)], html! { button.button { (label) } })
    };
    let content = html! {
        .cluster {
            @if is_on { (button("", "Make a new address")) (button("yes", "Turn it off")) } @else { (button("", "Make my address")) }
        }
        (look::reveal_slot())
    };
    let lead = "Your calendar app can subscribe to these dates, at a private address.";
    Ok(look::section("feed", "Calendar feed", lead, content))
}

pub async fn replace(visit: SignedIn, sent: Sent) -> Done {
    let Some(secret) =
        visit.notices().replace_feed(&visit.caller, sent.get("off").is_none()).await?
    else {
        return Ok(Reply::say("The feed is off"));
    };
    let address = visit.accounts().url_of(&format!("/calendar.ics?code={}", secret.expose()));
    Ok(Reply::reveal(html! {
        (look::notice(Tone::Good, "Subscribe to this address. It is shown once, and any earlier one has stopped."))
        (look::snippet("the address", &address))
    }))
}
