//! The agents at work in a project.

use axum::{Json, http::StatusCode};
use chrono::{DateTime, Utc};
use lists::{Crewmate, Item, text::excerpt};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{InProject, Problem, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_sessions)).routes(routes!(end_session))
}

#[derive(Serialize, ToSchema)]
struct Sessions {
    sessions: Vec<Session>,
}

#[derive(Serialize, ToSchema)]
struct Session {
    #[serde(flatten)]
    agent: json::Agent,
    heard_at: DateTime<Utc>,
    /// The items that it holds.
    claims: Vec<json::Mention>,
}

/// List the live sessions
#[utoipa::path(get, path = "/projects/{org}/{project}/sessions", tag = "Work",
    responses((status = 200, description = "Most recently heard first", body = Sessions)))]
async fn list_sessions(project: InProject) -> Result<Json<Sessions>, Problem> {
    let session = |(mate, held): &(Crewmate, Vec<Item>)| Session {
        agent: (&mate.agent).into(),
        heard_at: mate.heard_at,
        claims: held.iter().map(|item| (&item.mention()).into()).collect(),
    };
    let crew = project.work.crew(&project.access).await?;
    Ok(Json(Sessions { sessions: crew.iter().map(session).collect() }))
}

/// Let go of all that a session holds here
#[utoipa::path(delete, path = "/projects/{org}/{project}/sessions/{session}", tag = "Work",
    responses((status = 204, description = "It holds nothing in this project now")))]
async fn end_session(project: InProject) -> Result<StatusCode, Problem> {
    let asked = project.segment("session");
    let session = asked.parse().map_err(|_| {
        let detail =
            format!("\"{}\" is not a session's id, which is 8 hex digits.", excerpt(asked));
        Problem::new(StatusCode::NOT_FOUND, "not_found", detail)
    })?;
    project.work.end_session(&project.access, session, project.retry(&[])).await??;
    Ok(StatusCode::NO_CONTENT)
}
