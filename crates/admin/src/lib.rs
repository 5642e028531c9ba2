//! The GraphQL admin door: `/graphql`, for a login or a token with the `admin` scope.
//!
//! Resolvers decide nothing about access. They ask `accounts` and `work`, as the settings pages do.

mod conformance;
mod endpoint;
mod error;
mod explorer;
mod limits;
mod mutations;
mod objects;
mod paging;
mod query;
mod request;
mod socket;
mod subscription;
mod visit;

use std::sync::LazyLock;

use axum::{Router, extract::DefaultBodyLimit, routing::get};
use work::Work;

type Schema = async_graphql::Schema<query::Query, mutations::Mutation, subscription::Subscription>;

const LARGEST_REQUEST: usize = 256 * 1024;

/// Built on first use, which most nodes never see.
static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::build(query::Query, mutations::Mutation::default(), subscription::Subscription)
        .extension(conformance::Conformance)
        .limit_directives(4)
        .finish()
});

#[derive(Clone)]
pub struct Services {
    pub work: Work,
    pub sign_in: sign_in::SignIn,
    pub grants: grants::Grants,
    pub webhooks: webhooks::Webhooks,
    pub forges: forges::Forges,
}

pub fn router(services: Services) -> Router {
    Router::new()
        .route("/graphql", get(endpoint::get).post(endpoint::post))
        .route("/graphql/explorer.js", get(explorer::script))
        .route("/graphql/explorer.css", get(explorer::style))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .with_state(services)
}

/// The schema, in GraphQL's own language.
pub fn sdl() -> String {
    SCHEMA.sdl_with_options(async_graphql::SDLExportOptions::new().use_space_ident())
}
