//! Reading items.

use lists::{Fields, Filter, Query, Status};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use crate::{Answer, InProject, Params, Problem, Routes, input, json, words::StatusWord};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_items)).routes(routes!(get_item)).routes(routes!(get_history))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct ItemQuery {
    /// A list's name or letter. All of them by default.
    #[serde(alias = "kind")]
    list: Option<String>,
    /// `open` by default.
    #[param(value_type = Option<StatusWord>, inline)]
    status: Option<Status>,
    section: Option<String>,
    /// Words, or their beginnings, that must all be in the item. The best matches come first.
    find: Option<String>,
    /// `name:value`, such as `prio:high`. Repeat it for more fields. Of finished work, `by:codex` and
    /// `verdict:failed` ask about the tick.
    #[serde(default)]
    fields: Vec<String>,
    /// `monday`, `7d`, a date or a time, in the caller's zone. Done items were ticked since then, and
    /// others changed. With it, `status` is `all` by default.
    since: Option<String>,
    /// The `next` of the page before.
    from: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

/// List items
#[utoipa::path(get, path = "/projects/{org}/{project}/items", tag = "Items", params(ItemQuery),
    responses((status = 200, description = "A page of items", body = json::ItemPage)))]
async fn list_items(project: InProject, Params(query): Params<ItemQuery>) -> Answer {
    let ItemQuery { list, status, section, find, fields, since, from, limit } = query;
    let mut filter =
        Filter { kind: list, status, section, find, fields: field_filter(&fields)?, since };
    filter.status = Some(filter.status_meant());
    project.read(Query::Items { filter, page: input::page(from.as_deref(), limit)? }).await
}

fn field_filter(pairs: &[String]) -> Result<Fields, Problem> {
    let split = |pair: &String| {
        let (name, value) = pair.split_once(':')?;
        Some((name.to_owned(), value.to_owned()))
    };
    let detail = "`fields` takes a name and a value, such as fields=prio:high.";
    let fields = pairs.iter().filter(|pair| !pair.is_empty()).map(split);
    fields.collect::<Option<_>>().ok_or_else(|| Problem::invalid(detail))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct NotesQuery {
    /// The `next` of an answer that did not hold all the notes.
    from: Option<String>,
}

/// Read an item in full
#[utoipa::path(get, path = "/projects/{org}/{project}/items/{key}", tag = "Items",
    params(NotesQuery),
    responses((status = 200, description = "The item", body = json::ItemDetail,
        headers(("ETag" = String, description = "Its version, for `If-Match`")))))]
async fn get_item(project: InProject, Params(query): Params<NotesQuery>) -> Answer {
    let (key, from) = (project.key()?.key, input::cursor(query.from.as_deref())?);
    project.read(Query::Item { key, from }).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct HistoryQuery {
    /// The `next` of the page before.
    from: Option<String>,
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<usize>,
}

/// Read an item's history
#[utoipa::path(get, path = "/projects/{org}/{project}/items/{key}/history", tag = "Items",
    params(HistoryQuery),
    responses((status = 200, description = "Its events, newest first", body = json::History)))]
async fn get_history(project: InProject, Params(query): Params<HistoryQuery>) -> Answer {
    let (key, page) = (project.key()?.key, input::page(query.from.as_deref(), query.limit)?);
    project.read(Query::History { key: Some(key), page }).await
}
