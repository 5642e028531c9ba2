//! Saved views.

use std::collections::BTreeMap;

use lists::{Change, Layout, Query, Status, ViewChange};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    Answer, Body, InProject, Routes, json,
    words::{LayoutWord, StatusWord},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_views, save_view)).routes(routes!(remove_view))
}

/// List the saved views
#[utoipa::path(get, path = "/projects/{org}/{project}/views", tag = "Views",
    responses((status = 200, description = "The views", body = json::Views)))]
async fn list_views(project: InProject) -> Answer {
    project.read(Query::Views).await
}

/// Parts that are left out stay as they are. An empty text clears its part.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SavedView {
    #[schema(min_length = 1, example = "Urgent")]
    name: String,
    #[schema(value_type = Option<LayoutWord>, inline)]
    layout: Option<Layout>,
    /// A list's name or letter.
    #[serde(alias = "kind")]
    list: Option<String>,
    #[schema(value_type = Option<StatusWord>, inline)]
    status: Option<Status>,
    fields: Option<BTreeMap<String, String>>,
    find: Option<String>,
    /// A field's name, or `section`, `list` or `status`.
    group_by: Option<String>,
    /// A field's name, or `title`, `added` or `changed`. A leading `-` reverses it.
    sort: Option<String>,
    /// For a table, the fields to show; for a board, the values to make columns of.
    columns: Option<Vec<String>>,
    /// The new name.
    rename: Option<String>,
}

/// Make or change a view
#[utoipa::path(post, path = "/projects/{org}/{project}/views", tag = "Views",
    request_body = SavedView,
    responses((status = 201, description = "The new view", body = json::View),
        (status = 200, description = "The changed view", body = json::View)))]
async fn save_view(project: InProject, Body { form, bytes }: Body<SavedView>) -> Answer {
    let SavedView { name, layout, list, status, fields, find, group_by, sort, columns, rename } =
        form;
    let change = ViewChange {
        name,
        layout,
        kind: list,
        status,
        fields,
        find,
        group_by,
        sort,
        columns,
        rename,
        remove: false,
    };
    project.write(Change::View(change), &bytes).await
}

/// Remove a view
#[utoipa::path(delete, path = "/projects/{org}/{project}/views/{name}", tag = "Views",
    responses((status = 204, description = "It is gone")))]
async fn remove_view(project: InProject) -> Answer {
    let change = ViewChange { name: project.name(), remove: true, ..Default::default() };
    project.write(Change::View(change), &[]).await
}
