//! The REST door: `/api/v1` and its OpenAPI description.
//!
//! A route is a function under `routes/` with a `#[utoipa::path]`. It takes [`InProject`] or
//! [`Bearer`], which check the caller, and says only what is its own: path parameters, shared
//! headers and problems are added to its description by `contract`.

mod call;
mod caller;
mod contract;
mod input;
mod problem;
mod reference;
mod reply;
mod routes;
mod words;

use std::time::Duration;

use api_types as json;
use axum::{
    Extension, Json, Router,
    extract::DefaultBodyLimit,
    http::{StatusCode, Uri},
    response::{Html, Response},
    routing::{any, get},
};
use lists::text::excerpt;
use serde_json::Value;
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};
use utoipa_axum::router::OpenApiRouter;
use work::Work;

use crate::{
    call::InProject,
    caller::Bearer,
    input::{Body, Params},
    problem::Problem,
};

const LARGEST_BODY: usize = 1 << 20;

type Routes = OpenApiRouter<Work>;
type Answer = Result<Response, Problem>;

pub fn router(work: Work, wakes: wakes::Wakes) -> Router {
    let (routes, _) = described().split_for_parts();
    // No cookie is read here, so a page of any origin may call.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(Any)
        .max_age(Duration::from_secs(7200));
    routes
        .method_not_allowed_fallback(wrong_method)
        .route("/api/{*unknown}", any(no_route))
        .route("/openapi.json", get(async || Json(openapi())))
        .route("/api", get(async || (reference::POLICY, Html(reference::page(&openapi())))))
        .route_layer((cors, Extension(wakes), DefaultBodyLimit::max(LARGEST_BODY)))
        .with_state(work)
}

/// The OpenAPI 3.1 description of every route.
pub fn openapi() -> Value {
    contract::complete(described().get_openapi())
}

fn described() -> Routes {
    Routes::with_openapi(contract::frame()).nest(addresses::API, routes::all())
}

async fn no_route(uri: Uri) -> Problem {
    let detail =
        format!("There is no route {}. /openapi.json lists them all.", excerpt(uri.path()));
    Problem::new(StatusCode::NOT_FOUND, "no_route", detail)
}

async fn wrong_method() -> Problem {
    let detail = "This route does not take that method. The Allow header has those that it does.";
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", detail)
}
