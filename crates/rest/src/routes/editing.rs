//! Adding, changing and deleting items.

use std::{collections::BTreeMap, fmt};

use lists::{Change, Edit, Fields, Key, Side};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::working::OptionName;
use crate::{Answer, Body, InProject, Params, Problem, Routes, input::nullable, json};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_item))
        .routes(routes!(edit_item, delete_item))
        .routes(routes!(add_note))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewItem {
    #[schema(min_length = 1, example = "Export invoices as CSV")]
    title: String,
    /// A list's name or letter: `backlog` (the default), `requests`, `questions` or one of your own.
    #[serde(alias = "kind")]
    list: Option<String>,
    /// Made if the list has no such section.
    section: Option<String>,
    /// The first note's one line.
    summary: Option<String>,
    /// The first note's Markdown.
    body: Option<String>,
    /// A question's options, each `Label: why`.
    options: Option<Vec<String>>,
    recommended: Option<OptionName>,
    /// The keys of the items that it waits on.
    #[schema(value_type = Option<Vec<String>>)]
    needs: Option<Vec<Key>>,
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    fields: Option<Fields>,
    #[schema(value_type = Option<String>)]
    parent: Option<Key>,
    subtasks: Option<Vec<Subtask>>,
}

/// A title, or a whole item.
#[derive(ToSchema)]
#[serde(untagged)]
enum Subtask {
    Title(String),
    #[schema(no_recursion)]
    Item(Box<NewItem>),
}

/// By hand, because an untagged enum would hide what is wrong inside the item.
impl<'de> Deserialize<'de> for Subtask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Subtask;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a title or an item")
            }

            fn visit_str<E>(self, title: &str) -> Result<Subtask, E> {
                Ok(Subtask::Title(title.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, item: A) -> Result<Subtask, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(item)).map(Subtask::Item)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

impl From<NewItem> for lists::NewItem {
    fn from(item: NewItem) -> Self {
        let subtask = |subtask| match subtask {
            Subtask::Title(title) => Self { title, ..Self::default() },
            Subtask::Item(item) => Self::from(*item),
        };
        Self {
            title: item.title,
            kind: item.list,
            section: item.section,
            summary: item.summary,
            body: item.body,
            options: item.options.unwrap_or_default(),
            recommended: item.recommended.map(String::from),
            needs: item.needs.unwrap_or_default(),
            fields: item.fields.unwrap_or_default(),
            parent: item.parent,
            subtasks: item.subtasks.into_iter().flatten().map(subtask).collect(),
        }
    }
}

/// Add an item
#[utoipa::path(post, path = "/projects/{org}/{project}/items", tag = "Items",
    request_body = NewItem,
    responses((status = 201, description = "The new item", body = json::ChangedItem)))]
async fn add_item(project: InProject, body: Body<NewItem>) -> Answer {
    project.write(Change::Add(body.form.into()), &body.bytes).await
}

/// All of these changes are made, or none.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemEdit {
    title: Option<String>,
    /// The list to move it to.
    #[serde(alias = "kind")]
    list: Option<String>,
    /// Null takes it out of its section. A subtask moves only with `parent` given too.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    section: Option<Option<String>>,
    /// Merged into its fields. A null or empty value removes one.
    fields: Option<BTreeMap<String, Option<String>>>,
    /// Replaces its needs.
    #[schema(value_type = Option<Vec<String>>)]
    needs: Option<Vec<Key>>,
    /// The Markdown of a note to add.
    add_note: Option<String>,
    /// That note's one line; its first line if left out.
    summary: Option<String>,
    /// The number of a note to remove.
    remove_note: Option<i32>,
    options: Option<Vec<String>>,
    recommended: Option<OptionName>,
    /// Null makes a subtask a top-level item.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>)]
    parent: Option<Option<Key>>,
    /// The key of the item to put it before.
    #[schema(value_type = Option<String>)]
    before: Option<Key>,
    /// The key of the item to put it after.
    #[schema(value_type = Option<String>)]
    after: Option<Key>,
    /// `false` brings a deleted item back, with its subtasks.
    delete: Option<bool>,
    /// Deletes even what another session holds.
    force: Option<bool>,
}

pub(super) fn beside<T>(before: Option<T>, after: Option<T>) -> Result<Option<(Side, T)>, Problem> {
    match (before, after) {
        (Some(_), Some(_)) => Err(Problem::invalid("Give `before` or `after`, not both.")),
        (Some(other), None) => Ok(Some((Side::Before, other))),
        (None, after) => Ok(after.map(|other| (Side::After, other))),
    }
}

/// Change an item
#[utoipa::path(patch, path = "/projects/{org}/{project}/items/{key}", tag = "Items",
    request_body = ItemEdit,
    responses((status = 200, description = "The item as it now is", body = json::ChangedItem)))]
async fn edit_item(project: InProject, Body { form, bytes }: Body<ItemEdit>) -> Answer {
    if bytes.is_empty() {
        return Err(Problem::invalid("The body is missing. Send the changes as a JSON object."));
    }
    let fields = form.fields.into_iter().flatten();
    let edit = Edit {
        key: project.key()?,
        title: form.title,
        kind: form.list,
        section: form.section.map(Option::unwrap_or_default),
        fields: fields.map(|(name, value)| (name, value.unwrap_or_default())).collect(),
        needs: form.needs,
        add_note: form.add_note,
        summary: form.summary,
        remove_note: form.remove_note,
        options: form.options,
        recommended: form.recommended.map(String::from),
        parent: form.parent,
        beside: beside(form.before, form.after)?,
        delete: form.delete,
        force: form.force.unwrap_or_default(),
        padding: Vec::new(),
    };
    project.write(Change::Edit(edit), &bytes).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct DeleteQuery {
    /// Deletes even what another session holds.
    force: Option<bool>,
}

/// Delete an item
///
/// Hides it and its subtasks. A change with `"delete": false` brings them back.
#[utoipa::path(delete, path = "/projects/{org}/{project}/items/{key}", tag = "Items",
    params(DeleteQuery),
    responses((status = 200, description = "The deleted item", body = json::ChangedItem)))]
async fn delete_item(project: InProject, Params(query): Params<DeleteQuery>) -> Answer {
    let force = query.force.unwrap_or_default();
    let edit = Edit { delete: Some(true), force, ..Edit::of(project.key()?) };
    project.write(Change::Edit(edit), &[]).await
}

/// Give either part, or both.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewNote {
    /// One line; the body's first if left out.
    summary: Option<String>,
    /// Markdown.
    body: Option<String>,
}

/// Add a note to an item
#[utoipa::path(post, path = "/projects/{org}/{project}/items/{key}/notes", tag = "Items",
    request_body = NewNote,
    responses((status = 200, description = "The item as it now is", body = json::ChangedItem)))]
async fn add_note(project: InProject, Body { form, bytes }: Body<NewNote>) -> Answer {
    if form.body.iter().chain(&form.summary).all(|text| text.trim().is_empty()) {
        return Err(Problem::invalid("The note is empty. Give it a `body` or a `summary`."));
    }
    let edit = Edit { add_note: form.body, summary: form.summary, ..Edit::of(project.key()?) };
    project.write(Change::Edit(edit), &bytes).await
}
