//! What people have laid down for a project.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{InProject, Problem, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_rules))
}

#[derive(Serialize, ToSchema)]
struct Rules {
    /// Which ticked work frees nothing that needs it until a person accepts it: `failed`,
    /// `unreviewed`, or with `off` none.
    gate: &'static str,
    instructions: Option<Instructions>,
}

/// What people tell every session of the project.
#[derive(Serialize, ToSchema)]
struct Instructions {
    text: String,
    /// The name of the person who last changed them.
    by: String,
    at: DateTime<Utc>,
}

/// Read the project's rules
///
/// Its gate and its standing instructions. People change them on the board.
#[utoipa::path(get, path = "/projects/{org}/{project}/rules", tag = "Account",
    responses((status = 200, description = "The rules", body = Rules)))]
async fn get_rules(project: InProject) -> Result<Json<Rules>, Problem> {
    let policy = project.work.policy(&project.access).await?;
    let instructions =
        policy.instructions.map(|it| Instructions { text: it.text, by: it.by.name, at: it.at });
    Ok(Json(Rules { gate: policy.gate.word(), instructions }))
}
