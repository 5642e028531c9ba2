//! Import and export: paste or choose files, see what they would add, confirm; or download.

mod form;
mod result;

use accounts::OrgRole;
use axum::{
    body::Body,
    extract::{DefaultBodyLimit, Request},
    http::{
        StatusCode,
        header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use lists::{Change, Import, Imported, Outcome};
use maud::{Markup, html};
use work::{Export, ExportFormat, Format, LARGEST_STREAM};

pub use self::form::Form;
use super::Page;
use crate::{
    look::{self, Field, Sheet, Tone},
    web::{Drawn, InProject, PageError},
};

/// A whole import, and room for the names and boundaries of a folder's files.
pub const BODY_LIMIT: DefaultBodyLimit = DefaultBodyLimit::max(LARGEST_STREAM + (2 << 20));

const EXPORTS: [(ExportFormat, &str, &str); 3] = [
    (
        ExportFormat::Json,
        "JSON",
        "Everything, with notes, views and history. It can be imported again.",
    ),
    (ExportFormat::Markdown, "Markdown", "A checklist to read."),
    (ExportFormat::Csv, "CSV", "A row for each item, for a spreadsheet."),
];

pub async fn show(page: Page) -> Drawn {
    draw(&page, &Form::default(), html! {}).await
}

/// Previews or imports. The answer is the whole page, from which the script takes only the result,
/// so that the chosen files stay chosen.
pub async fn import(page: Page, request: Request) -> Result<Response, PageError> {
    let mut form = Form::default();
    let (status, result) = match bring_in(&page, &mut form, request).await {
        Ok(imported) => (StatusCode::OK, result::draw(&page, &imported, form.list())),
        Err(error) => (error.status(), look::notice(Tone::Bad, error.message())),
    };
    Ok((status, draw(&page, &form, result).await?).into_response())
}

async fn bring_in(page: &Page, form: &mut Form, request: Request) -> Result<Imported, PageError> {
    let uploads = form.read(&page.work, page.access.project().org, request).await?;
    let format = Some(form.format.as_str());
    let plan = match (form.text.trim().is_empty(), uploads.is_empty()) {
        (false, true) => page.work.read_file(form.text.clone().into_bytes(), format).await??,
        (true, false) => page.work.read_uploads(uploads, format).await??,
        (true, true) => {
            return Err(PageError::invalid("Paste some text, or choose a file or a folder."));
        }
        (false, false) => {
            return Err(PageError::invalid("Import the files or the text, one after the other."));
        }
    };
    match page.act(Change::Import(Import { plan, options: form.options() })).await? {
        Outcome::Imported(imported) => Ok(imported),
        _ => Err(accounts::Fault::internal("an import had another outcome").into()),
    }
}

async fn draw(page: &Page, form: &Form, result: Markup) -> Drawn {
    let content = html! {
        section #import .stack {
            h2.heading { "Import" }
            @if page.may_edit() {
                p.faint.small {
                    "Bring in a Markdown list or roadmap, any CSV, Excel or JSON list, todo.txt, or \
                     an export of GitHub, Linear, Jira, Trello, Asana, Todoist, Taskwarrior, beads, \
                     Backlog.md, Task Master, spec-kit, Kiro or Crewlist. \
                     Importing a file again adds only what is new."
                }
                (import_form(page, form))
                #import-result .stack data-keep tabindex="-1" role="status" { (result) }
            } @else {
                (look::notice(Tone::Plain, "You can read this project, but not import into it."))
            }
        }
        section #export .stack {
            h2.heading { "Export" }
            ul.card.entries {
                @for (format, name, what) in EXPORTS {
                    li {
                        .grow { b { (name) } p.hint { (what) } }
                        a.button href=(page.url(&format!("/export?format={}", format.name())))
                            download aria-label={ "Download " (name) } { "Download" }
                    }
                }
            }
            @if page.access.org_role() >= OrgRole::Admin {
                @let org = &page.access.project().org_slug;
                p.faint.small {
                    "Or every project of " (org) ", as "
                    @for (at, (format, name, _)) in EXPORTS.into_iter().enumerate() {
                        (["", ", ", " or "][at])
                        a href={ "/o/" (org) "/export?format=" (format.name()) } download { (name) }
                    }
                    "."
                }
            }
        }
    };
    page.draw(Sheet::column("Import and export", content)).await
}

fn import_form(page: &Page, form: &Form) -> Markup {
    let formats = Format::ALL.map(|format| (format.name(), format.name()));
    let formats = look::options([("", "Detect it")].into_iter().chain(formats), &form.format);
    html! {
        form #import-form .card.padded.stack method="post" action=(page.url("/import"))
            enctype="multipart/form-data" data-plain data-keep {
            .field {
                label for="import-text" { "Paste a list, or drop files here" }
                textarea.input #import-text name="text" rows="6"
                    placeholder="- [ ] Export invoices as CSV" { (form.text) }
            }
            .fields {
                .field {
                    label for="import-files" { "Files" }
                    input.input #import-files type="file" name="file" multiple;
                }
                .field {
                    label for="import-folder" { "A folder" }
                    input.input #import-folder type="file" name="file" webkitdirectory;
                }
            }
            .fields {
                (Field::new("import-form", "kind", "Into").select(page.list_options(Some(form.list()))))
                (Field::new("import-form", "format", "Format").select(formats))
                (Field::new("import-form", "source", "Source").optional().value(&form.source)
                    .hint("Optional. A name that keeps files with like rows apart."))
            }
            .cluster { button.button.primary { "Preview" } }
        }
    }
}

pub async fn export(visit: InProject) -> Result<Response, PageError> {
    Ok(download(visit.work.export(&visit.access, visit.here.parsed("format")?.unwrap_or_default())))
}

pub fn download(export: Export) -> Response {
    let disposition = format!("attachment; filename=\"{}\"", export.file_name);
    let headers = [(CONTENT_TYPE, export.media_type), (CONTENT_DISPOSITION, &disposition)];
    (headers, Body::from_stream(export.pieces)).into_response()
}
