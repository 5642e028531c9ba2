//! The OpenAPI description: what each route says of itself, and what all of them share.

use serde_json::{Value, json};
use utoipa::{OpenApi, openapi};

use crate::Problem;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Crewlist",
        version = "1",
        description = "One shared work list for people and their agents. These routes run the same \
                       operations as the agents' tools, so agents hear of every change made here."
    ),
    components(schemas(Problem))
)]
struct Frame;

pub(crate) fn frame() -> openapi::OpenApi {
    Frame::openapi()
}

/// Adds the parameters, problems and credential that follow from each route's path and method.
pub(crate) fn complete(described: &openapi::OpenApi) -> Value {
    let mut contract = json!(described);
    contract["security"] = json!([{ "token": [] }]);
    contract["components"]["securitySchemes"] = json!({ "token": {
        "type": "http",
        "scheme": "bearer",
        "description": "An API token (`crw_…`) or an OAuth access token.",
    }});
    contract["components"]["parameters"] = parameters();
    contract["components"]["responses"] = PROBLEMS.iter().map(problem).collect();
    for (path, methods) in contract["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            complete_operation(path, method != "get", operation);
        }
    }
    contract
}

fn complete_operation(path: &str, writes: bool, operation: &mut Value) {
    let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let headers = [
        ("Crewlist-Session", path.contains("{project}")),
        ("Crewlist-Agent", path.contains("{project}")),
        ("Idempotency-Key", writes),
        ("If-Match", writes && path.contains("{key}")),
    ];
    let shared = in_path.chain(headers.into_iter().filter_map(|(name, has)| has.then_some(name)));
    let mut own = operation["parameters"].as_array().cloned().unwrap_or_default();
    for parameter in own.iter_mut().filter(|parameter| parameter["in"] == "query") {
        parameter["allowEmptyValue"] = true.into();
    }
    let shared = shared.filter(|name| own.iter().all(|parameter| parameter["name"] != *name));
    let shared = shared.map(|name| json!({ "$ref": format!("#/components/parameters/{name}") }));
    operation["parameters"] = shared.chain(own.clone()).collect();

    // utoipa describes a body that may be left out as one that may be `null`.
    if let Some(schema) = operation.pointer_mut("/requestBody/content/application~1json/schema") {
        if schema["oneOf"][1]["type"] == "null" {
            *schema = schema["oneOf"][0].take();
        } else if schema["type"][1] == "null" {
            schema["type"] = schema["type"][0].take();
        }
    }

    for (status, name, _) in PROBLEMS {
        let applies = match *status {
            "409" | "413" | "415" => writes,
            "412" => writes && path.contains("{key}"),
            _ => true,
        };
        if applies && operation["responses"].get(status).is_none() {
            operation["responses"][status] =
                json!({ "$ref": format!("#/components/responses/{name}") });
        }
    }
}

fn parameters() -> Value {
    let path = [
        ("org", "The organisation's slug.", "acme"),
        ("project", "The project's slug.", "ledger"),
        ("key", "An item's key, in any letter case.", "B-7m2d"),
        ("name", "Its name, in any letter case.", "ideas"),
        ("session", "A session's id.", "51d0be77"),
        ("run", "A run's id.", "12"),
    ];
    let headers = [
        ("Crewlist-Session", "Any text that names this run. Claims belong to a session."),
        ("Crewlist-Agent", "The name that others see for that session."),
        (
            "Idempotency-Key",
            "Makes the write happen once. A repeat within 24 hours gets the first answer.",
        ),
        (
            "If-Match",
            "The `ETag` that was read. The write is refused if the item has changed since.",
        ),
    ];
    let path = path.into_iter().map(|(name, description, example)| {
        let schema = json!({ "type": "string", "minLength": 1, "examples": [example] });
        (name, json!({ "name": name, "in": "path", "required": true, "description": description, "schema": schema }))
    });
    let headers = headers.into_iter().map(|(name, description)| {
        let schema = json!({ "type": "string" });
        (
            name,
            json!({ "name": name, "in": "header", "description": description, "schema": schema }),
        )
    });
    path.chain(headers).collect()
}

const PROBLEMS: &[(&str, &str, &str)] = &[
    ("400", "Malformed", "The request can't be read."),
    ("401", "Unauthenticated", "The token is missing, expired or revoked."),
    ("403", "Forbidden", "The caller may see this, but not do it."),
    ("404", "NotFound", "It does not exist, or the caller has no access to it."),
    ("409", "Conflict", "The rules refuse it as things stand."),
    ("412", "Stale", "The item has changed since the version in `If-Match`."),
    ("413", "TooLarge", "The body is too large."),
    ("415", "NotJson", "The body is not JSON."),
    ("422", "Invalid", "A value can't be used, or passes a limit."),
    ("429", "RateLimited", "Too many calls. Wait as long as `Retry-After` says."),
    ("503", "Unavailable", "The server is busy or its database is away. Try again."),
];

fn problem(&(status, name, description): &(&str, &'static str, &str)) -> (&'static str, Value) {
    let schema = json!({ "schema": { "$ref": "#/components/schemas/Problem" } });
    let mut response =
        json!({ "description": description, "content": { "application/problem+json": schema } });
    if matches!(status, "429" | "503") {
        let seconds = json!({ "description": "Seconds.", "schema": { "type": "integer" } });
        response["headers"] = json!({ "Retry-After": seconds });
    }
    (name, response)
}
