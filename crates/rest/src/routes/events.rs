//! A project's log, as pages or as a stream.

use async_stream::stream;
use axum::{
    Json,
    response::{
        IntoResponse,
        sse::{self, KeepAlive, Sse},
    },
};
use lists::{EventFilter, Seq};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::{Answer, InProject, Params, Problem, Routes, caller::header, input, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct EventQuery {
    /// The `seq` of the last event that the caller has. Without it, pages start at the first event
    /// and a stream at the next.
    #[param(minimum = 0)]
    after: Option<i64>,
    /// In place of `after`: `monday`, `7d`, a date or a time, in the caller's zone.
    since: Option<String>,
    /// Only events of these types, with commas between. `ready` also takes the event with which a
    /// task is added, opened again or restored, if it is ready at once.
    #[serde(rename = "type")]
    types: Option<String>,
    /// Only events of items in these lists, by name or letter, with commas between.
    list: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct EventPage {
    events: Vec<json::Event>,
    /// Pass it as `after` for the next page. Null when there is none yet. With a filter, a page
    /// that has a next may be short or empty.
    next: Option<i64>,
}

/// Read the project's log
///
/// With `Accept: text/event-stream` the answer is a stream of server-sent events that stays open.
/// Each has its `seq` as its id, so `Last-Event-ID` resumes it without a gap.
#[utoipa::path(get, path = "/projects/{org}/{project}/events", tag = "Events", params(EventQuery),
    responses((status = 200, description = "Events, oldest first",
        content((EventPage = "application/json"), (String = "text/event-stream")))))]
async fn list_events(project: InProject, Params(mut query): Params<EventQuery>) -> Answer {
    if query.after.is_some_and(Seq::is_negative) {
        return Err(Problem::malformed("`after` must be 0 or more."));
    }
    if let Some(typed) = query.since.as_deref().filter(|_| query.after.is_none()) {
        let since = project.access.caller().now().since(typed)?;
        query.after = Some(project.work.last_event_before(&project.access, since).await?);
    }
    let words = |typed: &Option<String>| {
        typed.iter().flat_map(|it| it.split(',')).map(str::to_owned).collect()
    };
    let filter = EventFilter { types: words(&query.types), lists: words(&query.list) };
    let filter = project.work.event_filter(&project.access, &filter).await??;
    let accept = header(&project.headers, "accept").unwrap_or_default();
    if accept.contains("text/event-stream") && !accept.contains("application/json") {
        return follow(project, query.after, filter).await;
    }
    let limit = input::page_size(query.limit)?;
    let (events, next) = project
        .work
        .filtered_events(&project.access, query.after.unwrap_or(0), limit, &filter)
        .await?;
    Ok(Json(EventPage { events: json::all(&events), next }).into_response())
}

async fn follow(project: InProject, after: Option<Seq>, filter: EventFilter) -> Answer {
    let resumed = header(&project.headers, "last-event-id").map(|id| id.parse::<u32>());
    let resumed = resumed
        .transpose()
        .map_err(|_| Problem::malformed("Last-Event-ID must be the id of an event: a number."))?;
    let place = project.work.accounts().open_stream(project.access.caller())?;
    let after = resumed.map(Seq::from).or(after);
    let mut follower = project.work.follow(&project.access, after).await?;
    let events = stream! {
        let _place = place;
        // Gives a client that has had no event yet a place to resume from.
        yield Ok(sse::Event::default().id(follower.seen().to_string()).comment("open"));
        // After a fault the stream just ends, and the client resumes it.
        while let Ok(Some(events)) = follower.next_events().await {
            for event in events.into_iter().filter(|event| filter.passes(event, &[])) {
                yield sse::Event::default().id(event.seq.to_string()).json_data(json::Event::from(&event));
            }
        }
    };
    let unbuffered = [("x-accel-buffering", "no")];
    Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
