//! Runs and runners. Only the board, or a runner's own command line, starts a run.

use axum::{Json, http::StatusCode};
use lists::{
    Key,
    run::{
        State, Usage,
        wire::{CheckIn, Orders, Watch},
    },
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use work::RunFilter;

use crate::{
    Body, InProject, Problem, Routes,
    input::{Params, page_size},
    json,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_runs))
        .routes(routes!(stop_run))
        .routes(routes!(list_runners))
        .routes(routes!(get_costs))
        .routes(routes!(check_in))
        .routes(routes!(await_orders))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Asked {
    /// `queued`, `working`, `waiting`, `done`, `failed` or `stopped`.
    #[param(value_type = Option<String>)]
    state: Option<State>,
    /// A task's key.
    #[param(value_type = Option<String>)]
    task: Option<Key>,
    /// The `next` of an earlier page.
    from: Option<i64>,
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Runs {
    runs: Vec<json::Run>,
    /// Pass it as `from` for older runs. Null when there are none.
    next: Option<String>,
    /// With `task`: what all of its runs have used.
    total: Option<json::RunUsage>,
}

#[derive(Serialize, ToSchema)]
struct Runners {
    runners: Vec<json::Runner>,
}

/// List runs
#[utoipa::path(get, path = "/projects/{org}/{project}/runs", tag = "Work", params(Asked),
    responses((status = 200, description = "Newest first", body = Runs)))]
async fn list_runs(
    project: InProject,
    Params(asked): Params<Asked>,
) -> Result<Json<Runs>, Problem> {
    let (limit, task) = (page_size(asked.limit)?, asked.task.map(|key| key.id));
    let states = asked.state.map_or([State::LIVE, State::ENDED].concat(), |state| vec![state]);
    let filter = RunFilter { states: &states, task, before: asked.from, limit: limit + 1 };
    let found = project.work.runs(&project.access, filter).await?;
    let of_task = project.work.runs_of(&project.access, task.as_slice()).await?;
    let total = task.map(|_| of_task.iter().map(|run| run.progress.usage).sum::<Usage>().into());
    let next = found.get(limit).map(|_| found[limit - 1].run.id.to_string());
    let runs = found.iter().take(limit).map(|it| json::Run::of(&it.run, &it.task)).collect();
    Ok(Json(Runs { runs, next, total }))
}

/// Stop a run
///
/// Its credential ends at once, and its runner ends the agent.
#[utoipa::path(post, path = "/projects/{org}/{project}/runs/{run}/stop", tag = "Work",
    responses((status = 204, description = "It is over")))]
async fn stop_run(project: InProject) -> Result<StatusCode, Problem> {
    let unknown = || {
        Problem::new(
            StatusCode::NOT_FOUND,
            "not_found",
            "No run has this id. List the runs for theirs.",
        )
    };
    let id = project.segment("run").parse().map_err(|_| unknown())?;
    project.work.stop_run(&project.access, id).await??.ok_or_else(unknown)?;
    Ok(StatusCode::NO_CONTENT)
}

/// List runners
#[utoipa::path(get, path = "/projects/{org}/{project}/runners", tag = "Work",
    responses((status = 200, description = "Those that are present, or that a run waits for", body = Runners)))]
async fn list_runners(project: InProject) -> Result<Json<Runners>, Problem> {
    Ok(Json(Runners { runners: json::all(&project.work.runners(&project.access).await?) }))
}

/// Read what runs have used
#[utoipa::path(get, path = "/projects/{org}/{project}/costs", tag = "Work",
    responses((status = 200, description = "In all, and by month", body = json::Costs)))]
async fn get_costs(project: InProject) -> Result<Json<json::Costs>, Problem> {
    Ok(Json(project.work.usage_by_month(&project.access).await?[..].into()))
}

/// Check in as a runner
///
/// For `crewlist run`: it tells of its rounds, and is told which to start and to stop.
#[utoipa::path(post, path = "/projects/{org}/{project}/runner", tag = "Program", request_body = Object,
    responses((status = 200, description = "Its orders", body = Object)))]
async fn check_in(
    project: InProject,
    Body { form, .. }: Body<CheckIn>,
) -> Result<Json<Orders>, Problem> {
    Ok(Json(Box::pin(project.work.check_in(&project.access, form)).await??))
}

/// Wait as a runner
///
/// For `crewlist run`. It answers within 15 seconds.
#[utoipa::path(post, path = "/projects/{org}/{project}/runner/wait", tag = "Program", request_body = Object,
    responses((status = 204, description = "It is time to check in")))]
async fn await_orders(
    project: InProject,
    Body { form, .. }: Body<Watch>,
) -> Result<StatusCode, Problem> {
    let _place = project.work.accounts().open_stream(project.access.caller())?;
    Box::pin(project.work.await_orders(&project.access, &form)).await?;
    Ok(StatusCode::NO_CONTENT)
}
