//! The stand-in's pages and REST API, as GitHub's documents describe them.

use std::{
    collections::HashMap,
    process::Command,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use axum::{
    Form, Json, Router,
    body::Bytes,
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::{Value, json};

use super::Hub;
use crate::scratch_folder;

pub(super) const WEBHOOK_SECRET: &str = "the App's webhook secret";
const APP: u64 = 77;
const TOKEN: &str = "ghs_installation";

type Shared = Arc<Mutex<Hub>>;
type Params = HashMap<String, String>;

/// The private and the public key.
static KEYS: LazyLock<[String; 2]> = LazyLock::new(|| {
    let make = "openssl genrsa -traditional -out private 2048 && openssl rsa -in private -pubout -out public";
    let folder = scratch_folder();
    let made =
        Command::new("sh").args(["-c", make]).current_dir(&folder).output().expect("a shell");
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    ["private", "public"].map(|name| std::fs::read_to_string(folder.join(name)).expect("a key"))
});

pub(super) fn router(hub: Shared) -> Router {
    Router::new().route("/settings/apps/new", post(make_app)).fallback(answer).with_state(hub)
}

async fn make_app(
    State(hub): State<Shared>,
    Query(query): Query<Params>,
    Form(form): Form<Params>,
) -> Redirect {
    let mut hub = hub.lock().unwrap_or_else(PoisonError::into_inner);
    hub.manifest = form["manifest"].parse().expect("a manifest");
    Redirect::to(&format!(
        "{}?code=made&state={}",
        hub.manifest["redirect_url"].as_str().expect("an address"),
        query["state"]
    ))
}

async fn answer(
    State(hub): State<Shared>,
    method: Method,
    uri: Uri,
    Query(query): Query<Params>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut hub = hub.lock().unwrap_or_else(PoisonError::into_inner);
    let token = headers
        .get("authorization")
        .and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "))
        .unwrap_or_default();
    let (body, path) = (
        serde_json::from_slice(&body).unwrap_or(Value::Null),
        uri.path().trim_start_matches("/api/v3"),
    );
    let installation =
        json!({ "id": Hub::INSTALLATION, "app_id": APP, "account": { "login": Hub::WRITER } });
    let found = match path {
        "/apps/crewlist/installations/new" => {
            let back = hub.manifest["callback_urls"][0].as_str().expect("an address");
            let query = format!(
                "code=yours&installation_id={}&setup_action=install&state={}",
                Hub::INSTALLATION,
                query["state"]
            );
            return Redirect::to(&format!("{back}?{query}")).into_response();
        }
        "/app-manifests/made/conversions" => json!({
            "id": APP, "html_url": format!("{}/apps/crewlist", hub.url), "client_id": "Iv1.app",
            "client_secret": "hush", "webhook_secret": WEBHOOK_SECRET, "pem": KEYS[0],
        }),
        "/login/oauth/access_token"
            if body["client_secret"] == "hush" && body["code"] == "yours" =>
        {
            json!({ "access_token": "ghu_user" })
        }
        "/login/oauth/access_token" => json!({ "error": "bad_verification_code" }),
        "/user/installations" if token == "ghu_user" => json!({ "installations": [installation] }),
        _ if token == TOKEN && !hub.is_suspended => {
            hub.requests.push(format!("{method} {uri}"));
            let status =
                if hub.requests_left == 0 { StatusCode::FORBIDDEN } else { StatusCode::OK };
            hub.requests_left = hub.requests_left.saturating_sub(1);
            let reset = chrono::Utc::now().timestamp() + 1800;
            let limits = [
                ("x-ratelimit-limit", "5000".into()),
                ("x-ratelimit-remaining", hub.requests_left.to_string()),
                ("x-ratelimit-reset", reset.to_string()),
            ];
            let answer = if status.is_success() {
                rest(&mut hub, &method, path, &query, body)
            } else {
                status.into_response()
            };
            return (limits, answer).into_response();
        }
        _ if !is_app(token) => return StatusCode::UNAUTHORIZED.into_response(),
        _ if hub.is_suspended => return StatusCode::FORBIDDEN.into_response(),
        _ if path == format!("/app/installations/{}/access_tokens", Hub::INSTALLATION) => {
            json!({ "token": TOKEN })
        }
        _ if path == format!("/repos/{}/installation", hub.name) => installation,
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    Json(found).into_response()
}

fn is_app(claim: &str) -> bool {
    let (key, mut rules) =
        (DecodingKey::from_rsa_pem(KEYS[1].as_bytes()), Validation::new(Algorithm::RS256));
    rules.set_issuer(&[APP]);
    jsonwebtoken::decode::<Value>(claim, &key.expect("a key"), &rules).is_ok()
}

fn rest(hub: &mut Hub, method: &Method, path: &str, query: &Params, body: Value) -> Response {
    let one = |found: Option<&Value>| {
        found.map_or(StatusCode::NOT_FOUND.into_response(), |it| Json(it.clone()).into_response())
    };
    let Some(rest) = path.strip_prefix(&format!("/repos/{}", hub.name)) else {
        let mut repository = hub.repository();
        if path == "/repos/globex/public" {
            (repository["id"], repository["full_name"]) = (9.into(), "globex/public".into());
        } else if path != format!("/repositories/{}", repository["id"]) {
            return StatusCode::MOVED_PERMANENTLY.into_response();
        }
        return one(Some(&repository));
    };
    let parts = Vec::from_iter(rest.split('/').skip(1));
    let number = parts.get(1).and_then(|it| it.parse().ok()).unwrap_or(0);
    let is_asked = |it: &&Value| {
        query.get("state").is_none_or(|state| state == "all" || it["state"] == **state)
            && query.get("since").is_none_or(|since| it["updated_at"].as_str() >= Some(since))
            && query.get("labels").is_none_or(|label| it["labels"][0]["name"] == **label)
    };
    if method != Method::GET && hub.manifest["default_permissions"]["issues"] != "write" {
        return StatusCode::FORBIDDEN.into_response();
    }
    match (method.as_str(), &parts[..]) {
        ("GET", []) => one(Some(&hub.repository())),
        ("GET", ["collaborators", user, "permission"]) => {
            one(Some(&json!({ "permission": if *user == Hub::WRITER { "admin" } else { "read" } })))
        }
        ("GET", ["pulls"]) => {
            let mut all = Vec::from_iter(hub.pulls.values().filter(is_asked));
            all.sort_by_key(|pull| pull["updated_at"].as_str());
            page(all.into_iter().rev(), query, None)
        }
        ("GET", ["pulls", _]) => one(hub.pulls.get(&number)),
        ("GET", ["pulls", _, "commits"]) => {
            page(hub.commits.get(&number).into_iter().flatten(), query, None)
        }
        ("GET", ["pulls", _, "reviews"]) => {
            page(hub.reviews.get(&number).into_iter().flatten(), query, None)
        }
        ("GET", ["commits", commit, "status"]) => page(
            hub.statuses.get(*commit).into_iter().flat_map(|it| it.values()),
            query,
            Some("statuses"),
        ),
        ("GET", ["commits", commit, "check-runs"]) => page(
            hub.check_runs.get(*commit).into_iter().flat_map(|it| it.values()),
            query,
            Some("check_runs"),
        ),
        ("GET", ["issues"]) => page(hub.issues.values().rev().filter(is_asked), query, None),
        ("GET", ["issues", _]) => one(hub.issues.get(&number)),
        ("GET", ["issues", _, "comments"]) => {
            page(hub.comments.get(&number).into_iter().flatten(), query, None)
        }
        ("POST", ["issues", _, "comments"]) => {
            one(Some(hub.comments.entry(number).or_default().push_mut(body)))
        }
        ("PATCH", ["issues", _]) => {
            hub.change_issue(number, "closed", body);
            one(hub.issues.get(&number))
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

fn page<'a>(
    all: impl Iterator<Item = &'a Value>,
    query: &Params,
    within: Option<&str>,
) -> Response {
    let number =
        |name, usual: usize| query.get(name).and_then(|it| it.parse().ok()).unwrap_or(usual);
    let size = number("per_page", 30).min(100);
    let mut rest = all.skip((number("page", 1) - 1) * size);
    let entries = json!(Vec::from_iter(rest.by_ref().take(size)));
    let link = rest.next().map(|_| [("link", "</next>; rel=\"next\"")]);
    (link, Json(within.map_or(entries.clone(), |name| json!({ name: entries })))).into_response()
}
