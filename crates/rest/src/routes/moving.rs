//! Moving an item to another project.

use axum::Json;
use lists::rules::Transfer;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{Body, InProject, Problem, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(move_item))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Move {
    /// Another project of the organisation.
    #[schema(example = "acme/mobile")]
    project: String,
    /// Also if another session holds it.
    force: Option<bool>,
}

/// Move an item to another project
///
/// Its subtasks, notes and history go along. The old key is left as a deleted item with `moved_to`.
/// A repeat moves nothing, and has the same answer.
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/move", tag = "Items",
    request_body = Move,
    responses((status = 200, description = "Where it now is", body = json::Location)))]
async fn move_item(
    project: InProject,
    Body { form, .. }: Body<Move>,
) -> Result<Json<json::Location>, Problem> {
    let found =
        project.work.accounts().find_projects(project.access.caller(), &form.project).await?;
    let [to] = &found[..] else {
        return Err(Problem::invalid(
            "`project` names no one project of yours. Give it as org/project.",
        ));
    };
    let transfer = Transfer { keys: vec![project.key()?], force: form.force.unwrap_or_default() };
    let session = project.session().await?;
    let moved = project.work.transfer((&project.access, to), Some(&session), &transfer).await?;
    let moved = moved.map_err(|refusal| match refusal {
        lists::Refusal::UnknownKey { .. } => Problem::missing(&refusal),
        refusal => refusal.into(),
    })?;
    Ok(Json(json::Location { project: to.project().path(), key: moved.keys[0].1.to_string() }))
}
