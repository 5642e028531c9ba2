//! The caller and their projects.

use accounts::Access;
use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use chrono::{DateTime, Utc};
use lists::{ReadOnly, Refusal};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use work::{Retry, Work};

use crate::{Bearer, Body, InProject, Problem, Routes, caller::header};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_me))
        .routes(routes!(list_projects, start_project))
        .routes(routes!(get_project))
}

#[derive(Serialize, ToSchema)]
struct Me {
    id: String,
    name: String,
    /// Null for a service account.
    email: Option<String>,
    credential: Credential,
    /// The organisations in which the credential reaches anything.
    orgs: Vec<Org>,
}

#[derive(Serialize, ToSchema)]
struct Credential {
    name: String,
    /// `token`, or `connection` for an app connected by OAuth.
    kind: &'static str,
    /// `read`, `write` or `admin`.
    scope: &'static str,
    expires_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
struct Org {
    slug: String,
    name: String,
    /// `owner`, `admin` or `member`.
    role: &'static str,
}

/// Who the caller is
#[utoipa::path(get, path = "/me", tag = "Account",
    responses((status = 200, description = "The caller", body = Me)))]
async fn get_me(State(work): State<Work>, Bearer(caller): Bearer) -> Result<Json<Me>, Problem> {
    let orgs = work.accounts().memberships(&caller).await?.into_iter();
    Ok(Json(Me {
        id: caller.person.id.to_string(),
        name: caller.person.name,
        email: caller.email,
        credential: Credential {
            name: caller.credential_name,
            kind: caller.kind.word(),
            scope: caller.scope.as_str(),
            expires_at: caller.expires_at,
        },
        orgs: orgs.map(|it| Org { slug: it.slug, name: it.name, role: it.role.as_str() }).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
struct Project {
    #[schema(example = "acme/ledger")]
    path: String,
    org: String,
    slug: String,
    name: String,
    archived: bool,
    /// Whether this caller may only read it.
    read_only: bool,
    /// Its board.
    url: String,
}

impl Project {
    fn new(work: &Work, access: &Access) -> Self {
        let project = access.project();
        Self {
            path: project.path(),
            org: project.org_slug.clone(),
            slug: project.slug.clone(),
            name: project.name.clone(),
            archived: access.read_only() == Some(ReadOnly::Archived),
            read_only: access.read_only().is_some(),
            url: work.accounts().url_of(&addresses::project_page(project.path(), "")),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Projects {
    projects: Vec<Project>,
}

/// List the caller's projects
#[utoipa::path(get, path = "/projects", tag = "Account",
    responses((status = 200, description = "All that the credential reaches", body = Projects)))]
async fn list_projects(
    State(work): State<Work>,
    Bearer(caller): Bearer,
) -> Result<Json<Projects>, Problem> {
    let projects = work.accounts().projects(&caller).await?;
    Ok(Json(Projects { projects: projects.iter().map(|it| Project::new(&work, it)).collect() }))
}

/// Read a project
#[utoipa::path(get, path = "/projects/{org}/{project}", tag = "Account",
    responses((status = 200, description = "The project", body = Project)))]
async fn get_project(project: InProject) -> Json<Project> {
    Json(Project::new(&project.work, &project.access))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewProject {
    /// Its slug comes from this.
    #[schema(min_length = 1, example = "Pebble App")]
    name: String,
    /// May be left out by someone in one organisation.
    org: Option<String>,
}

/// Start a project
#[utoipa::path(post, path = "/projects", tag = "Account", request_body = NewProject,
    responses((status = 201, description = "The new project", body = Project)))]
async fn start_project(
    State(work): State<Work>,
    Bearer(caller): Bearer,
    headers: HeaderMap,
    Body { form, bytes }: Body<NewProject>,
) -> Result<(StatusCode, Json<Project>), Problem> {
    let retry = header(&headers, "idempotency-key").map(|key| Retry::header(&key, &bytes));
    let started = work.start_project(&caller, None, retry, form.org.as_deref(), &form.name);
    let started = started.await.map_err(|error| Problem::from(error).of_write_by(&caller))?;
    let access = started.ok_or(Refusal::KeyReused)?;
    Ok((StatusCode::CREATED, Json(Project::new(&work, &access))))
}
