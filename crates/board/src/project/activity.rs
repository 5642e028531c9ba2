//! Activity: the project's history in words, under a chart of work added and done.

use maud::{Markup, html};
use work::{Activity, ActivityFilter, Day};

use super::{Page, feed::feed};
use crate::{
    look::{self, Sheet},
    web::Drawn,
};

/// The filter's value, its label, and the verbs of the events that it lets through.
const KINDS: [(&str, &str, &[&str]); 8] = [
    ("added", "Added", &["added", "imported"]),
    ("done", "Done and reviewed", &["ticked", "reopened", "flagged", "reviewed", "accepted"]),
    ("decisions", "Decisions", &["answered", "assumed", "declined"]),
    ("claims", "Claims", &["claimed", "released", "lapsed", "handed"]),
    ("git", "Git and evidence", &["tracked", "reported", "overlapped"]),
    ("notes", "Notes and messages", &["noted", "retracted", "messaged"]),
    ("edits", "Edits and moves", &["edited", "moved", "arranged", "configured", "undone"]),
    ("deletions", "Deletions", &["deleted", "restored"]),
];

pub async fn show(page: Page) -> Drawn {
    let (who, what) = (page.here.text("who"), page.here.text("what"));
    let verbs = KINDS.iter().find(|(kind, ..)| *kind == what).map(|(.., verbs)| *verbs);
    let filter =
        ActivityFilter { who: page.here.owned("who"), verbs, from: page.here.parsed("from")? };
    let activity = page.work.activity(&page.access, &filter).await?;

    let mut names: Vec<_> = activity.names.iter().map(String::as_str).collect();
    if !who.is_empty() && !names.contains(&who) {
        names.push(who);
    }
    let people = [("", "Anyone")].into_iter().chain(names.into_iter().map(|name| (name, name)));
    let kinds = [("", "Anything")].into_iter().chain(KINDS.map(|(kind, label, _)| (kind, label)));
    let content = html! {
        @if page.overview.seq == 0 {
            (look::empty(
                "activity",
                "Nothing has happened yet",
                "Every change that a person or an agent makes is told here.",
                html! { a.button.primary href=(page.url("/connect")) { "Connect an agent" } },
            ))
        } @else {
            @if filter.from.is_none() { (chart(&activity.days)) }
            section #history .stack {
                form #log-filter .cluster action=(page.here.path) data-autosave {
                    h2.heading.grow { "History" }
                    select.input.fit name="who" aria-label="Who" { (look::options(people, who)) }
                    select.input.fit name="what" aria-label="What" { (look::options(kinds, what)) }
                }
                (history(&page, &activity))
                @if activity.events.is_empty() {
                    p.faint.small {
                        "Nothing like that "
                        @if activity.older.is_some() { "lately." } @else { "has happened." }
                    }
                }
                .cluster {
                    @if filter.from.is_some() {
                        a.button href=(page.here.without(&["from"])) { "Newest" }
                    }
                    @if let Some(older) = activity.older {
                        a.button href=(page.here.with("from", older)) { "Older" }
                    }
                }
            }
        }
    };
    page.draw(Sheet::column("Activity", content)).await
}

/// The events by day, with a line where the person left off if that is on this page.
fn history(page: &Page, activity: &Activity) -> Markup {
    let Activity { events, older, left, .. } = activity;
    let missed = left.map_or(0, |left| events.partition_point(|event| event.seq > left.seq));
    let goes_on = |seq| missed == events.len() && older.is_some_and(|older| older > seq);
    let left = left.filter(|left| missed > 0 && !goes_on(left.seq));
    let day = |at: usize| look::local(events[at].at).date();
    let starts_day = |at: usize| at == 0 || day(at) != day(at - 1);
    let places: Vec<_> = (0..events.len()).collect();
    html! {
        @for run in places.chunk_by(|_, &next| next != missed && !starts_day(next)) {
            @let (start, end) = (run[0], run[0] + run.len());
            @if starts_day(start) {
                h3.heading.faint { (look::sentence_case(&look::day_name(day(start)))) }
            }
            (feed(page, &events[start..end], true))
            @if let Some(left) = left.filter(|_| end == missed) {
                p #left-off .left-off {
                    (look::icon("up")) span { "Since you left, " (look::moment(left.at)) }
                }
            }
        }
    }
}

/// Two bars a day. It is stretched to fit, so its words are set around it.
fn chart(days: &[Day]) -> Markup {
    const HEIGHT: i64 = 1000;
    const DAY: usize = 20;
    const FEWEST_DAYS: usize = 7;
    let idle = days.iter().take_while(|day| day.added + day.done == 0).count();
    let days = &days[idle.min(days.len().saturating_sub(FEWEST_DAYS))..];
    let most = days.iter().map(|day| day.added.max(day.done)).max().unwrap_or(0).max(1);
    let added: i64 = days.iter().map(|day| day.added).sum();
    let done: i64 = days.iter().map(|day| day.done).sum();
    let bar = |class: &str, x: usize, count: i64| {
        let height = if count > 0 { (count * HEIGHT / most).max(15) } else { 0 };
        html! { rect class=(class) x=(x) y=(HEIGHT - height) width="6.5" height=(height) {} }
    };
    let total = |class: &str, count: i64, label: &str| {
        html! {
            .line {
                span class={ "dot " (class) } {} span.figure { (count) }
                span.faint.small { (label) }
            }
        }
    };
    html! {
        section #chart .card.padded.stack {
            .cluster.roomy {
                h2.heading.grow { "Last " (days.len()) " days" }
                (total("added-work", added, "added"))
                (total("done-work", done, "done"))
            }
            p.hint.axis { "Most in a day: " (most) }
            svg.chart viewBox={ "0 0 " (days.len() * DAY) " " (HEIGHT) } preserveAspectRatio="none"
                role="img"
                aria-label={ "Work per day: " (added) " added and " (done) " done in all" } {
                @for y in [4, HEIGHT / 2] { line x1="0" x2="100%" y1=(y) y2=(y) {} }
                @for (at, day) in days.iter().enumerate() {
                    g {
                        title {
                            (day.date.format("%-d %b")) ": " (day.added) " added, " (day.done)
                            " done"
                        }
                        (bar("added-work", at * DAY + 3, day.added))
                        (bar("done-work", at * DAY + 10, day.done))
                    }
                }
            }
            .axis.hint aria-hidden="true" {
                @for day in [days.first(), days.get(days.len() / 2)].into_iter().flatten() {
                    span { (day.date.format("%-d %b")) }
                }
                span { "Today" }
            }
        }
    }
}
