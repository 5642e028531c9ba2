//! Lists, and the sections in them.

use axum::Json;
use lists::{Change, ListChange, Query, SectionChange};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::editing::beside;
use crate::{Answer, Body, InProject, Params, Problem, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_lists, add_list))
        .routes(routes!(rename_list, remove_list))
        .routes(routes!(list_sections, add_section))
        .routes(routes!(edit_section, remove_section))
}

/// List the lists
#[utoipa::path(get, path = "/projects/{org}/{project}/lists", tag = "Lists",
    responses((status = 200, description = "The lists, with their counts", body = json::Lists)))]
async fn list_lists(project: InProject) -> Answer {
    project.read(Query::Lists).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewList {
    #[schema(min_length = 1, example = "ideas")]
    name: String,
}

/// Add a list
#[utoipa::path(post, path = "/projects/{org}/{project}/lists", tag = "Lists",
    request_body = NewList,
    responses((status = 201, description = "The new list", body = json::List),
        (status = 200, description = "It was there already", body = json::List)))]
async fn add_list(project: InProject, Body { form, bytes }: Body<NewList>) -> Answer {
    project.write(Change::List(ListChange { name: form.name, ..Default::default() }), &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ListEdit {
    /// The new name.
    #[schema(min_length = 1)]
    rename: String,
}

/// Rename a list
#[utoipa::path(patch, path = "/projects/{org}/{project}/lists/{name}", tag = "Lists",
    request_body = ListEdit,
    responses((status = 200, description = "The list as it now is", body = json::List)))]
async fn rename_list(project: InProject, Body { form, bytes }: Body<ListEdit>) -> Answer {
    let change = ListChange { name: project.name(), rename: Some(form.rename), remove: false };
    project.write(Change::List(change), &bytes).await
}

/// Remove a list
///
/// A built-in list stays, and so does one with open items.
#[utoipa::path(delete, path = "/projects/{org}/{project}/lists/{name}", tag = "Lists",
    responses((status = 204, description = "It is gone")))]
async fn remove_list(project: InProject) -> Answer {
    let change = ListChange { name: project.name(), rename: None, remove: true };
    project.write(Change::List(change), &[]).await
}

/// List the sections
#[utoipa::path(get, path = "/projects/{org}/{project}/sections", tag = "Lists",
    responses((status = 200, description = "List by list, in order", body = json::Sections)))]
async fn list_sections(project: InProject) -> Result<Json<json::Sections>, Problem> {
    let (lists, sections) = project.work.outline(&project.access).await?;
    let sections = sections.into_iter().filter_map(|section| {
        let list = lists.iter().find(|list| list.letter == section.list)?;
        Some(json::Section {
            list: list.name.clone(),
            name: section.name,
            parked: section.is_parked,
        })
    });
    Ok(Json(json::Sections { sections: sections.collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewSection {
    #[schema(min_length = 1, example = "This week")]
    name: String,
    /// By default the first list that has such a section, or else the backlog.
    #[serde(alias = "kind")]
    list: Option<String>,
}

/// Add a section
#[utoipa::path(post, path = "/projects/{org}/{project}/sections", tag = "Lists",
    request_body = NewSection,
    responses((status = 201, description = "The new section", body = json::Section),
        (status = 200, description = "It was there already", body = json::Section)))]
async fn add_section(project: InProject, Body { form, bytes }: Body<NewSection>) -> Answer {
    let change = SectionChange { name: form.name, kind: form.list, ..Default::default() };
    project.write(Change::Section(change), &bytes).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct InList {
    /// By default the first list that has such a section.
    #[serde(alias = "kind")]
    list: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SectionEdit {
    /// The new name.
    rename: Option<String>,
    /// The section to put it before.
    before: Option<String>,
    /// The section to put it after.
    after: Option<String>,
    /// While it is parked, none of its tasks is ready.
    park: Option<bool>,
}

/// Rename, move or park a section
#[utoipa::path(patch, path = "/projects/{org}/{project}/sections/{name}", tag = "Lists",
    params(InList), request_body = SectionEdit,
    responses((status = 200, description = "The section as it now is", body = json::Section)))]
async fn edit_section(
    project: InProject,
    Params(InList { list }): Params<InList>,
    Body { form, bytes }: Body<SectionEdit>,
) -> Answer {
    let (rename, beside) = (form.rename, beside(form.before, form.after)?);
    if rename.is_none() && beside.is_none() && form.park.is_none() {
        return Err(Problem::invalid(
            "Nothing to change. Give `rename`, `before`, `after` or `park`.",
        ));
    }
    let change = SectionChange {
        kind: list,
        name: project.name(),
        rename,
        beside,
        park: form.park,
        remove: false,
    };
    project.write(Change::Section(change), &bytes).await
}

/// Remove a section
///
/// Its items stay in the list.
#[utoipa::path(delete, path = "/projects/{org}/{project}/sections/{name}", tag = "Lists",
    params(InList), responses((status = 204, description = "It is gone")))]
async fn remove_section(project: InProject, Params(InList { list }): Params<InList>) -> Answer {
    let change =
        SectionChange { kind: list, name: project.name(), remove: true, ..Default::default() };
    project.write(Change::Section(change), &[]).await
}
