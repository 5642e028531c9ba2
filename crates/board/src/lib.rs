//! The board: where a person answers, plans and watches.
//!
//! Pages are drawn whole on the server. A stream tells an open page that its project has moved on,
//! and the page fetches itself again and morphs (`assets/scripts`).

mod agenda;
mod assets;
mod calendar;
mod entry;
mod figures;
mod home;
mod look;
mod made;
mod project;
mod routes;
mod settings;
mod web;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::DefaultBodyLimit,
    middleware::{from_fn, from_fn_with_state},
};
pub use routes::{Route, Who, routes};
use tower_http::compression::CompressionLayer;
use work::Work;

const LARGEST_FORM: usize = 1 << 20;

/// What the pages need beside a project's work.
#[derive(Clone)]
pub struct Features {
    pub sign_in: sign_in::SignIn,
    pub grants: grants::Grants,
    pub webhooks: webhooks::Webhooks,
    pub notices: notices::Notices,
    pub forges: forges::Forges,
}

/// Every route in [`routes`], and the page for an address that no door knows.
pub fn router(work: Work, features: Features) -> Router {
    let once = from_fn_with_state(work.clone(), web::once::once);
    let add = |router: Router<Work>, route: Route| {
        // `once` hands the request to a task of its own, and keeps the answer as it is by then.
        let within = (from_fn(web::offer_undo), from_fn(look::zone_scope));
        let layers = (Extension(route.who), once.clone(), within);
        router.route(route.path, route.handler.route_layer(layers))
    };
    routes()
        .into_iter()
        .fold(Router::new(), add)
        .fallback(async || web::PageError::not_found())
        .layer((
            Extension(Arc::new(features)),
            CompressionLayer::new(),
            from_fn_with_state(work.clone(), web::guard::guard),
            DefaultBodyLimit::max(LARGEST_FORM),
        ))
        .with_state(work)
}
