//! One change to several items.

use std::collections::BTreeMap;

use lists::{Bulk, Edit, Key, KeyAt, text::excerpt};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{Answer, Body, InProject, Problem, Routes, input::nullable, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(edit_items)).routes(routes!(tick_items))
}

fn read_keys(keys: &[String]) -> Result<Vec<KeyAt>, Problem> {
    if keys.is_empty() {
        return Err(Problem::invalid("`keys` is empty. Name at least one item."));
    }
    let read = |key: &String| {
        key.parse().map_err(|_| {
            let key = excerpt(key);
            Problem::invalid(format!(
                "\"{key}\" in `keys` is not a key such as B-7m2d or B-7m2d@2."
            ))
        })
    };
    keys.iter().map(read).collect()
}

/// All of these changes are made to all of the items, or none to any.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemsEdit {
    /// Up to 10,000. With its version, as `B-7m2d@2`, a key guards against others' changes.
    #[schema(min_items = 1, example = json!(["B-7m2d", "B-g3ke@2"]))]
    keys: Vec<String>,
    /// The list to move them to.
    #[serde(alias = "kind")]
    list: Option<String>,
    /// Null takes them out of their sections. A subtask moves with its parent.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    section: Option<Option<String>>,
    /// Merged into each item's fields. A null or empty value removes one.
    fields: Option<BTreeMap<String, Option<String>>>,
    /// Replaces each item's needs.
    #[schema(value_type = Option<Vec<String>>)]
    needs: Option<Vec<Key>>,
    /// The Markdown of a note to add to each.
    add_note: Option<String>,
    /// That note's one line; its first line if left out.
    summary: Option<String>,
    /// Null makes subtasks top-level items.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    parent: Option<Option<Key>>,
    /// `true` deletes them with their subtasks, and `false` brings them back.
    delete: Option<bool>,
    /// Deletes even what another session holds.
    force: Option<bool>,
}

/// Change or delete several items
#[utoipa::path(patch, path = "/projects/{org}/{project}/items", tag = "Items",
    request_body = ItemsEdit,
    responses((status = 200, description = "The items, with their new versions", body = json::ChangedItems),
        (status = 412, description = "An item has changed since the version in its key",
            body = Problem, content_type = "application/problem+json")))]
async fn edit_items(project: InProject, Body { form, bytes }: Body<ItemsEdit>) -> Answer {
    let keys = read_keys(&form.keys)?;
    let fields = form.fields.into_iter().flatten();
    let edit = Edit {
        kind: form.list,
        section: form.section.map(Option::unwrap_or_default),
        fields: fields.map(|(name, value)| (name, value.unwrap_or_default())).collect(),
        needs: form.needs,
        add_note: form.add_note,
        summary: form.summary,
        parent: form.parent,
        delete: form.delete,
        force: form.force.unwrap_or_default(),
        ..Edit::of(keys[0])
    };
    project.write(Bulk::Edit { keys, edit: Box::new(edit) }.into(), &bytes).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemsTick {
    /// Up to 10,000. With its version, as `B-7m2d@2`, a key guards against others' changes.
    #[schema(min_items = 1, example = json!(["B-7m2d", "B-g3ke@2"]))]
    keys: Vec<String>,
    /// Added to each: what was done, or why it opens again.
    note: Option<String>,
    /// `false` opens them again.
    done: Option<bool>,
    /// Ticks even what another session holds, and open subtasks that `keys` leaves out.
    force: Option<bool>,
}

/// Mark several items done, or open them again
///
/// If one is refused, none is changed.
#[utoipa::path(post, path = "/projects/{org}/{project}/tick", tag = "Work",
    request_body = ItemsTick,
    responses((status = 200, description = "The items, with their new versions", body = json::ChangedItems),
        (status = 412, description = "An item has changed since the version in its key",
            body = Problem, content_type = "application/problem+json")))]
async fn tick_items(project: InProject, Body { form, bytes }: Body<ItemsTick>) -> Answer {
    let (keys, note) = (read_keys(&form.keys)?, form.note);
    let bulk = match form.done {
        Some(false) => Bulk::Reopen { keys, note },
        _ => Bulk::Tick { keys, note, force: form.force.unwrap_or_default() },
    };
    project.write(bulk.into(), &bytes).await
}
