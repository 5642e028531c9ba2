//! An organisation as a whole, in and out, with its audit log, and figures as CSV.

use accounts::manage::{AuditFilter, OrgAccess};
use axum::{
    Json,
    extract::{FromRequestParts, Path, Request, State},
    http::request::Parts,
    response::IntoResponse,
};
use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use work::{Export, Identity, SessionKey, Span, Work};

use super::transfer::{BODY_LIMIT, ExportParams, download, uploads};
use crate::{Answer, Bearer, InProject, Params, Problem, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(import_org))
        .layer(BODY_LIMIT)
        .routes(routes!(export_org))
        .routes(routes!(export_audit_log))
        .routes(routes!(org_figures))
        .routes(routes!(project_figures))
}

/// An admin of the route's org, with a token that may manage it.
struct Admin(OrgAccess);

impl FromRequestParts<Work> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, work: &Work) -> Result<Self, Problem> {
        let Bearer(caller) = Bearer::from_request_parts(parts, work).await?;
        let slug = Path::<String>::from_request_parts(parts, work).await;
        let access =
            work.accounts().org(&caller, &slug.map(|Path(slug)| slug).unwrap_or_default()).await?;
        access.require(accounts::OrgRole::Admin)?;
        Ok(Self(access))
    }
}

/// Export an organisation
///
/// All its projects. JSON also has its members, roles, webhooks, audit log, usage and figures, and no
/// secret. Takes an admin's token with the `admin` scope.
#[utoipa::path(get, path = "/orgs/{org}/export", tag = "Import and export", params(ExportParams),
    responses((status = 200, description = "Every project, streamed",
        content((Object = "application/json"), (String = "text/markdown"), (String = "text/csv")))))]
async fn export_org(
    State(work): State<Work>,
    Admin(org): Admin,
    Params(params): Params<ExportParams>,
) -> Answer {
    Ok(download(work.export_org(&org, params.format()?).await?))
}

#[derive(Serialize, ToSchema)]
struct OrgImported {
    projects: Vec<ProjectImported>,
    /// No mail is sent. Pass each link on, or invite the address again.
    invitations: Vec<InvitationLink>,
    service_accounts: usize,
    /// They are switched off, and need their whole URL and a new secret.
    webhooks: usize,
    audit_entries: usize,
    /// What was left out, and why.
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ProjectImported {
    /// Its slug.
    project: String,
    imported: json::Imported,
}

#[derive(Serialize, ToSchema)]
struct InvitationLink {
    email: String,
    link: String,
}

/// A project's import has a dry run, which this must not seem to take.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoParams {}

/// Import an organisation's export
///
/// The body is its JSON, up to 4 GB. Each project comes whole or not at all, and to repeat the import
/// adds only what is missing. Takes an owner's token with the `admin` scope.
#[utoipa::path(post, path = "/orgs/{org}/import", tag = "Import and export",
    request_body(content((String = "text/plain", example = r#"{"crewlist":1,"org":{"slug":"old"},"projects":[]}"#))),
    responses((status = 200, description = "What came in", body = OrgImported)))]
async fn import_org(
    State(work): State<Work>,
    Admin(org): Admin,
    _: Params<NoParams>,
    request: Request,
) -> Answer {
    org.require(accounts::OrgRole::Owner)?;
    let uploads = uploads(&work, org.org().id, request).await?;
    let identity = Identity {
        key: SessionKey::Standing,
        agent: org.caller().credential_name.clone(),
        transport: None,
    };
    let session = work.session(org.caller(), identity).await?;
    let done = Box::pin(work.import_org(&org, Some(&session), uploads)).await?;
    let projects = done
        .projects
        .into_iter()
        .map(|(project, it)| ProjectImported { project, imported: json::imported(&it) });
    let links = done
        .invitations
        .into_iter()
        .map(|it| InvitationLink { link: it.link.expose().to_owned(), email: it.email });
    Ok(Json(OrgImported {
        projects: projects.collect(),
        invitations: links.collect(),
        service_accounts: done.service_accounts,
        webhooks: done.webhooks,
        audit_entries: done.audit_entries,
        warnings: done.warnings,
    })
    .into_response())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AuditParams {
    /// `ndjson`, the default, or `csv`.
    format: Option<String>,
    /// A whole action, such as `token.create`, or its noun alone.
    action: Option<String>,
    /// A member's id.
    actor: Option<i64>,
    since: Option<DateTime<Utc>>,
    until: Option<DateTime<Utc>>,
    /// The `seq` of the last entry that the caller has.
    after: Option<i64>,
}

/// Export the audit log
///
/// Oldest first. Takes an admin's token with the `admin` scope.
#[utoipa::path(get, path = "/orgs/{org}/audit", tag = "Import and export", params(AuditParams),
    responses((status = 200, description = "The entries, streamed",
        content((String = "application/x-ndjson"), (String = "text/csv")))))]
async fn export_audit_log(
    State(work): State<Work>,
    Admin(org): Admin,
    Params(params): Params<AuditParams>,
) -> Answer {
    let AuditParams { format, action, actor, since, until, after } = params;
    let format = format.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let filter =
        AuditFilter { action, person: actor.map(Into::into), since, until, after, before: None };
    Ok(download(work.export_audit_log(&org, filter, format).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct SpanParams {
    /// The first day, in UTC. Left out, the span is 30 days long.
    from: Option<NaiveDate>,
    /// The last day. Left out, it is today.
    to: Option<NaiveDate>,
}

/// Export an organisation's figures
///
/// Sums by day, person and agent. Takes an admin's token with the `admin` scope.
#[utoipa::path(get, path = "/orgs/{org}/figures", tag = "Import and export", params(SpanParams),
    responses((status = 200, description = "A row for each day, person and agent", content((String = "text/csv")))))]
async fn org_figures(
    State(work): State<Work>,
    Admin(org): Admin,
    Params(SpanParams { from, to }): Params<SpanParams>,
) -> Answer {
    let figures = work.org_figures(&org, Span { from, to }).await?;
    Ok(download(Export::of_figures(&org.org().slug, &figures)?))
}

/// Export a project's figures
///
/// Sums by day, person and agent.
#[utoipa::path(get, path = "/projects/{org}/{project}/figures", tag = "Import and export", params(SpanParams),
    responses((status = 200, description = "A row for each day, person and agent", content((String = "text/csv")))))]
async fn project_figures(
    project: InProject,
    Params(SpanParams { from, to }): Params<SpanParams>,
) -> Answer {
    let figures = project.work.figures(&project.access, Span { from, to }).await?;
    Ok(download(Export::of_figures(&project.access.project().path(), &figures)?))
}
