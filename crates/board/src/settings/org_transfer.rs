//! An organisation's export, and importing one.

use accounts::OrgRole;
use axum::{
    extract::Request,
    response::{IntoResponse, Response},
};
use maud::{Markup, html};
use work::OrgImported;

use crate::{
    look::{self, Tone},
    project::transfer::{Form, download},
    web::{InOrg, PageError},
};

pub fn section(visit: &InOrg) -> Markup {
    look::section(
        "transfer",
        "Export and import",
        "",
        html! {
            .card.entries {
                div {
                    .grow { b { "Export" } p.hint { "Projects, members, roles, webhooks, the audit log, usage and figures. It holds no secret." } }
                    a.button href=(visit.url("/export")) download aria-label="Download the export" { "Download" }
                }
            }
            @if visit.access.role() == OrgRole::Owner {
                form #org-import .card.padded.stack method="post" action=(visit.url("/import")) enctype="multipart/form-data" data-plain data-keep {
                    .field {
                        label for="org-import-file" { "Import an organisation’s export" }
                        input.input #org-import-file type="file" name="file" accept=".json" required aria-describedby="org-import-note";
                        p.hint #org-import-note {
                            "Its projects are added here. Its people come back as invitations, and its webhooks switched off. \
                             A large one takes minutes, so keep this page open."
                        }
                    }
                    .line { button.button { "Import" } }
                }
            }
        },
    )
}

pub async fn export(visit: InOrg) -> Result<Response, PageError> {
    let format = visit.here.parsed("format")?.unwrap_or_default();
    Ok(download(visit.work.export_org(&visit.access, format).await?))
}

pub async fn import(visit: InOrg, request: Request) -> Result<Response, PageError> {
    let uploads = Form::default().read(&visit.work, visit.access.org().id, request).await?;
    let imported = Box::pin(visit.work.import_org(&visit.access, None, uploads)).await?;
    Ok(visit.draw("Imported", report(&visit, &imported)).await?.into_response())
}

fn report(visit: &InOrg, imported: &OrgImported) -> Markup {
    let OrgImported { projects, invitations, service_accounts, webhooks, audit_entries, warnings } =
        imported;
    let links =
        Vec::from_iter(invitations.iter().map(|it| format!("{} {}", it.email, it.link.expose())));
    html! {
        // It is the answer to a post, and no address draws it again.
        #org-imported .stack data-keep {
            @for warning in warnings { (look::notice(Tone::Warn, warning)) }
            (look::section("projects", "Projects", "", html! { ul.card.entries {
                @for (slug, it) in projects {
                    li { .grow {
                        a.link href=(addresses::project_page(format!("{}/{slug}", visit.access.org().slug), "")) { (slug) }
                        p.hint { (look::plural(it.added, "item")) " added, " (it.existing) " already there" }
                        @for left in &it.skipped { p.hint.warn { "Left out " (left.count) " " (left.reason) } }
                        @for warning in &it.warnings { p.hint.warn { (warning) } }
                    } }
                }
                @if projects.is_empty() { li.faint { "None." } }
            } }))
            @if !links.is_empty() {
                (look::section("invited", "Invitations", "No mail went out. Pass these links on, which are not shown again, or invite each address anew.", look::snippet("the links", &links.join("\n"))))
            }
            p.small {
                "Also added: " (look::plural(service_accounts, "service account")) " without tokens, "
                (look::plural(webhooks, "webhook")) " switched off, and " (audit_entries) " of the audit log’s entries. "
                "Rules, single sign-on, tokens, apps and forges are for you to set up again."
            }
        }
    }
}
