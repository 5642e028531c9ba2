//! Import and export.

use axum::{
    body::Body,
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::{
        StatusCode,
        header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use futures::TryStreamExt;
use lists::OrgId;
use lists::{Change, Import, ImportOptions};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use work::{Export, ExportFormat, LARGEST_STREAM, Unreceived, Uploads, Work};

use crate::{Answer, InProject, Params, Problem, Routes, caller::header, json, words::FormatWord};

/// The largest export, and room for the names and boundaries of a folder's files.
pub(super) const BODY_LIMIT: DefaultBodyLimit = DefaultBodyLimit::max(LARGEST_STREAM + (2 << 20));

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_files)).layer(BODY_LIMIT).routes(routes!(export_project))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ImportParams {
    /// `markdown`, `spec-kit`, `kiro`, `beads`, `backlog-md`, `taskmaster`, `github`, `linear`,
    /// `jira`, `trello`, `todotxt`, `taskwarrior`, `csv`, `xlsx`, `json` or `crewlist`. Left out,
    /// it is told from the content.
    format: Option<String>,
    /// A name for where the work comes from, which keeps it apart from other imports.
    source: Option<String>,
    /// The list for items that name none.
    #[serde(alias = "kind")]
    list: Option<String>,
    /// The section for items that name none.
    section: Option<String>,
    /// Give the answer, and change nothing.
    dry_run: Option<bool>,
}

/// Several files, such as a Backlog.md folder, each with its path as its name.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
#[serde(deny_unknown_fields)]
struct Files {
    file: Vec<File>,
}

#[derive(ToSchema)]
#[schema(format = Binary)]
#[expect(dead_code, reason = "only its schema is used")]
struct File(String);

/// Import a file
///
/// The body is the file's bytes, up to 20 MB (4 GB for our own export), under any content type.
/// All of it is imported or none, and importing it again adds only the rows that are new to it.
#[utoipa::path(post, path = "/projects/{org}/{project}/import", tag = "Import and export",
    params(ImportParams),
    request_body(content((String = "text/plain", example = "- [ ] Export invoices as CSV"), (Files = "multipart/form-data"))),
    responses((status = 200, description = "What became of every row", body = json::Imported)))]
async fn import_files(
    project: InProject,
    Params(params): Params<ImportParams>,
    request: Request,
) -> Answer {
    let ImportParams { format, source, list, section, dry_run } = params;
    let uploads = uploads(&project.work, project.access.project().org, request).await?;
    let retry = project.retry(&uploads.digest());
    let plan = project.work.read_uploads(uploads, format.as_deref()).await?;
    let options =
        ImportOptions { source, kind: list, section, dry_run: dry_run.unwrap_or_default() };
    let change = Change::Import(Import { plan: plan?, options });
    Ok(project.call(change.into(), retry, &project).await?.into_response())
}

/// The body as one file, or the files of a multipart one.
pub(super) async fn uploads(work: &Work, org: OrgId, request: Request) -> Result<Uploads, Problem> {
    let malformed = || {
        Problem::malformed(
            "The body can't be read. Send it again, or send one file's bytes as the body.",
        )
    };
    let too_large =
        || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", Unreceived::<()>::TOO_LARGE);
    let problem = |why: Unreceived<StatusCode>| match why {
        Unreceived::TooLarge | Unreceived::Broken(StatusCode::PAYLOAD_TOO_LARGE) => too_large(),
        Unreceived::Broken(_) => malformed(),
        Unreceived::Busy => {
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", Unreceived::<()>::BUSY)
        }
        Unreceived::Fault(fault) => fault.into(),
    };
    let mut uploads = work.uploads(org, request.extensions().get());
    let content_type = header(request.headers(), CONTENT_TYPE.as_str()).unwrap_or_default();
    if !content_type.to_lowercase().starts_with("multipart/form-data") {
        let body = request.into_body().into_data_stream().map_err(|_| StatusCode::BAD_REQUEST);
        return uploads.receive(String::new(), body).await.map(|()| uploads).map_err(problem);
    }
    let mut parts = Multipart::from_request(request, &()).await.map_err(|_| malformed())?;
    while let Some(part) =
        parts.next_field().await.map_err(|it| problem(Unreceived::Broken(it.status())))?
    {
        let Some(path) = part.file_name().map(str::to_owned) else {
            return Err(Problem::malformed(
                "Each part must be a file with a name. Put options in the query.",
            ));
        };
        uploads.receive(path, part.map_err(|it| it.status())).await.map_err(problem)?;
    }
    Ok(uploads)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct ExportParams {
    /// `json`, the default, holds everything and can be imported again.
    #[param(value_type = Option<FormatWord>, inline)]
    format: Option<String>,
}

impl ExportParams {
    pub fn format(&self) -> Result<ExportFormat, Problem> {
        let format = self.format.as_deref().map(str::parse::<ExportFormat>).transpose();
        format
            .map(Option::unwrap_or_default)
            .map_err(|unknown| Problem::malformed(unknown.to_string()))
    }
}

/// Export a project
#[utoipa::path(get, path = "/projects/{org}/{project}/export", tag = "Import and export",
    params(ExportParams),
    responses((status = 200, description = "The project, streamed",
        content((Object = "application/json"), (String = "text/markdown"), (String = "text/csv")))))]
async fn export_project(project: InProject, Params(params): Params<ExportParams>) -> Answer {
    Ok(download(project.work.export(&project.access, params.format()?)))
}

pub(super) fn download(export: Export) -> Response {
    let disposition = format!("attachment; filename=\"{}\"", export.file_name);
    let headers = [
        (CONTENT_TYPE, export.media_type),
        (CONTENT_DISPOSITION, &disposition),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, Body::from_stream(export.pieces)).into_response()
}
