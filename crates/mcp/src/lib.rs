//! The MCP door: transport and session identity.
//!
//! A request passes `origin` and `endpoint`, which authenticate it and keep the transport's
//! ids. A tool call (`tool_call`) goes through `run` to `dispatch`, `events` serves that extension, and rmcp
//! answers all else (`protocol`). A caller who was here just now is not looked up again (`admissions`).

mod across;
mod admissions;
mod batch;
mod card;
mod client;
mod dispatch;
mod endpoint;
mod events;
mod identity;
mod message;
mod origin;
mod presenter;
mod projects;
mod prompts;
mod protocol;
mod rejection;
mod run;
mod tool_call;
mod waits;

use std::sync::Arc;

use axum::{Router, middleware::from_fn_with_state, routing::any};
use wakes::Wakes;
use work::Work;

use crate::{admissions::Admissions, origin::Origins};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Offers Claude Code only the revisions that have a session id, unless it sends our header.
    /// Under the newest one, its windows look alike.
    pub steer_claude_code: bool,
    /// About how much it may remember of callers.
    pub cache_bytes: usize,
}

#[derive(Clone)]
struct Door {
    work: Work,
    wakes: Wakes,
    options: Options,
    admissions: Admissions,
}

/// Serves `/mcp` and `/p/{org}/{project}/mcp`.
pub fn router(work: Work, wakes: Wakes, options: Options) -> Router {
    let origins = Arc::new(Origins::new(work.accounts().public_url()));
    let of_project = addresses::project_mcp("{org}/{project}");
    // People paste these addresses, with or without a slash, and clients follow no redirect.
    Router::new()
        .route(addresses::MCP, any(endpoint::account))
        .route(&format!("{}/", addresses::MCP), any(endpoint::account))
        .route(&of_project, any(endpoint::project))
        .route(&format!("{of_project}/"), any(endpoint::project))
        .route_layer(origin::cors())
        .route_layer(from_fn_with_state(origins, origin::guard))
        .with_state(Door { work, wakes, options, admissions: Admissions::new(options.cache_bytes) })
}
