//! `/graphql` over HTTP: single answers, server-sent events, and the way to a WebSocket.

use crate::Services;
use async_graphql::{Request, ServerError, parser::types::OperationType};
use axum::{
    Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::{
        HeaderMap, StatusCode,
        header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, UPGRADE},
        request::Parts,
    },
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures::{StreamExt, stream};
use serde_json::json;

use crate::{
    LARGEST_REQUEST, SCHEMA,
    conformance::{self, coded},
    error::{Error, Result},
    explorer, request, socket,
    visit::{Visit, authenticate},
};

const MODERN: &str = "application/graphql-response+json";
/// The codes of errors that come before anything is run.
const NOT_RUN: [&str; 3] =
    ["GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED", "QUERY_TOO_COMPLEX"];

pub(crate) async fn get(State(services): State<Services>, parts: Parts) -> Result<Response> {
    if parts.headers.contains_key(UPGRADE) {
        return socket::open(services, parts).await;
    }
    if parts.uri.query().is_none() && accepts(&parts.headers, "text/html") {
        return Ok(explorer::page());
    }
    let visit = admit(&services, &parts).await?;
    let request = request::from_query(parts.uri.query().unwrap_or_default())?;
    if would_mutate(&request) {
        let message = "A mutation can't be sent by GET. Send it by POST.";
        return Err(Error::new(StatusCode::METHOD_NOT_ALLOWED, "BAD_REQUEST", message));
    }
    Ok(run(request.data(visit), &parts.headers).await)
}

pub(crate) async fn post(
    State(services): State<Services>,
    parts: Parts,
    body: std::result::Result<Bytes, BytesRejection>,
) -> Result<Response> {
    let visit = admit(&services, &parts).await?;
    let body = body.map_err(|rejection| {
        let message = format!("The request must arrive whole, in {LARGEST_REQUEST} bytes at most.");
        Error::new(rejection.status(), "BAD_REQUEST", message)
    })?;
    Ok(run(request::from_body(&parts.headers, &body)?.data(visit), &parts.headers).await)
}

async fn admit(services: &Services, parts: &Parts) -> Result<Visit> {
    Visit::new(services, authenticate(services.work.accounts(), parts).await?)
}

fn accepts(headers: &HeaderMap, media: &str) -> bool {
    headers.get_all(ACCEPT).iter().any(|value| value.to_str().is_ok_and(|it| it.contains(media)))
}

/// The type of the operation that the request names, if it parses.
fn operation_type(request: &Request) -> Option<OperationType> {
    let document = conformance::parse(&request.query, &request.variables).ok()?;
    let asked = request.operation_name.as_deref();
    let mut operations = document.operations.iter();
    let found = operations.find(|(name, _)| asked.is_none() || name.map(|it| it.as_str()) == asked);
    found.map(|(_, operation)| operation.node.ty)
}

fn would_mutate(request: &Request) -> bool {
    operation_type(request) == Some(OperationType::Mutation)
}

async fn run(request: Request, headers: &HeaderMap) -> Response {
    let subscribes = operation_type(&request) == Some(OperationType::Subscription);
    if accepts(headers, "text/event-stream") && (subscribes || !accepts(headers, "json")) {
        return events(request);
    }
    if subscribes {
        let message = "A subscription needs Accept: text/event-stream, or a WebSocket.";
        return Error::new(StatusCode::NOT_ACCEPTABLE, "BAD_REQUEST", message).into_response();
    }
    let mut answer = SCHEMA.execute(request).await;
    let code_it = |error| coded(error, "GRAPHQL_VALIDATION_FAILED");
    answer.errors = answer.errors.into_iter().map(code_it).collect();
    let was_run = !answer.errors.iter().any(came_before_running);
    let is_modern = accepts(headers, MODERN);
    let status = if was_run || !is_modern { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    let media = format!("{}; charset=utf-8", if is_modern { MODERN } else { "application/json" });
    let body = if was_run { json!(answer) } else { json!({ "errors": answer.errors }) };
    (status, [(CONTENT_TYPE, media.as_str()), (CACHE_CONTROL, "no-store")], Json(body))
        .into_response()
}

fn came_before_running(error: &ServerError) -> bool {
    let code = error.extensions.as_ref().and_then(|extensions| extensions.get("code"));
    NOT_RUN.iter().any(|&not_run| code == Some(&not_run.into()))
}

/// The "distinct connections" mode of GraphQL over server-sent events.
fn events(request: Request) -> Response {
    let next = |answer| Event::default().event("next").json_data(answer);
    let open = stream::iter([Ok(Event::default().comment("open"))]);
    let complete = stream::iter([Ok(Event::default().event("complete").data(" "))]);
    let events = open.chain(SCHEMA.execute_stream(request).map(next)).chain(complete);
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response()
}
