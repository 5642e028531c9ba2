//! Import and export.

use axum::{
    body::{Body, Bytes},
    extract::{
        DefaultBodyLimit, FromRequest, Multipart, Path, Request, State, multipart::MultipartError,
    },
    http::{
        StatusCode,
        header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use lists::{Change, Import, ImportOptions};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use work::{Export, ExportFormat, LARGEST_EXPORT, Upload, Work, most_bytes};

use crate::{
    Answer, Bearer, InProject, Params, Problem, Routes, caller::header, json, words::FormatWord,
};

/// Room for the names and boundaries of a folder's files.
const FRAMING: usize = 2 << 20;

pub(super) fn routes() -> Routes {
    let import = Routes::new()
        .routes(routes!(import_files))
        .layer(DefaultBodyLimit::max(LARGEST_EXPORT + FRAMING));
    import.routes(routes!(export_project)).routes(routes!(export_org))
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
/// The body is the file's bytes, up to 20 MB (256 MB for our own export), under any content type.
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
    let content_type = header(request.headers(), CONTENT_TYPE.as_str()).unwrap_or_default();
    let (retry, plan) = if content_type.to_lowercase().starts_with("multipart/form-data") {
        let uploads = uploads(request).await?;
        let parts = uploads.iter().flat_map(|upload| [upload.path.as_bytes(), &upload.bytes]);
        let retry = project.retry(&parts.collect::<Vec<_>>().join(&0));
        (retry, project.work.read_files(uploads, format.as_deref()).await?)
    } else {
        let bytes = Bytes::from_request(request, &()).await?;
        if bytes.len() > most_bytes(&bytes) {
            return Err(too_large());
        }
        (project.retry(&bytes), project.work.read_file(bytes.into(), format.as_deref()).await?)
    };
    let options =
        ImportOptions { source, kind: list, section, dry_run: dry_run.unwrap_or_default() };
    let change = Change::Import(Import { plan: plan?, options });
    Ok(project.call(change.into(), retry, &project).await?.into_response())
}

fn too_large() -> Problem {
    let detail = "An import can have at most 20 MB, and a Crewlist export 256 MB. Split it, or \
                  shorten the export's history.";
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail)
}

async fn uploads(request: Request) -> Result<Vec<Upload>, Problem> {
    let malformed = || {
        Problem::malformed(
            "The multipart body can't be read. Send it again, or send one file's bytes as the body.",
        )
    };
    let broken = |error: MultipartError| {
        if error.status() == StatusCode::PAYLOAD_TOO_LARGE { too_large() } else { malformed() }
    };
    let mut parts = Multipart::from_request(request, &()).await.map_err(|_| malformed())?;
    let mut uploads = Vec::new();
    while let Some(part) = parts.next_field().await.map_err(broken)? {
        let Some(path) = part.file_name().map(str::to_owned) else {
            return Err(Problem::malformed(
                "Each part must be a file with a name. Put options in the query.",
            ));
        };
        uploads.push(Upload { path, bytes: part.bytes().await.map_err(broken)?.into() });
    }
    Ok(uploads)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ExportParams {
    /// `json`, the default, holds everything and can be imported again.
    #[param(value_type = Option<FormatWord>, inline)]
    format: Option<String>,
}

impl ExportParams {
    fn format(&self) -> Result<ExportFormat, Problem> {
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

/// Export an organisation
///
/// All its projects, and in JSON its members too. Takes an admin's token with the `admin` scope.
#[utoipa::path(get, path = "/orgs/{org}/export", tag = "Import and export",
    params(ExportParams),
    responses((status = 200, description = "Every project, streamed",
        content((Object = "application/json"), (String = "text/markdown"), (String = "text/csv")))))]
async fn export_org(
    State(work): State<Work>,
    Bearer(caller): Bearer,
    org: Result<Path<String>, axum::extract::rejection::PathRejection>,
    Params(params): Params<ExportParams>,
) -> Answer {
    let org = work.accounts().org(&caller, &org.map(|Path(slug)| slug).unwrap_or_default()).await?;
    Ok(download(work.export_org(&org, params.format()?).await?))
}

fn download(export: Export) -> Response {
    let disposition = format!("attachment; filename=\"{}\"", export.file_name);
    let headers = [
        (CONTENT_TYPE, export.media_type),
        (CONTENT_DISPOSITION, &disposition),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, Body::from_stream(export.pieces)).into_response()
}
