//! The choices of a view's grouping, order, columns and lanes, and what a form made of them.

use lists::{GROUPINGS, Layout, ORDERINGS, View, ViewChange, group_key, limits};
use maud::{Markup, html};

use super::arrangement;
use crate::{
    look::{self, Field, attribute_label, sentence_case},
    web::Sent,
};

/// What a view can be arranged by.
#[derive(Default)]
pub struct Choices {
    /// The project's fields.
    pub fields: Vec<String>,
    /// For a board, the values of the lanes that it shows.
    pub lanes: Vec<String>,
}

/// `form` is the id of the form that they are in.
pub fn draw(form: &str, view: &View, choices: &Choices) -> Markup {
    let view = view.resolved();
    let field = |name, label| Field::new(form, name, label);
    let fields = || choices.fields.iter().map(String::as_str);
    let attributes = || GROUPINGS.iter().copied().chain(ORDERINGS).chain(fields());
    let group_by = view.group_by.as_deref().unwrap_or_default();
    let sort = view.sort.as_deref().unwrap_or_default();
    let (sort, order) = sort.strip_prefix('-').map_or((sort, ""), |name| (name, "-"));
    let groupings = GROUPINGS.iter().copied().chain(fields());
    let orders = [("", "Ascending"), ("-", "Descending")];

    let ticked = if view.layout == Layout::Table { &view.columns[..] } else { &[] };
    let columns = distinct(ticked.iter().map(String::as_str).chain(attributes()));
    html! {
        .fields {
            (field("group_by", "Group by").select(options("Nothing", groupings, group_by)))
            (field("sort", "Sort by").select(options("List order", attributes(), sort)))
            (field("order", "Order").select(look::options(orders, order)))
        }
        fieldset.field.for-table {
            legend { "Columns" }
            .cluster.roomy {
                @for name in columns.into_iter().filter(|name| !matches!(*name, "title" | "key")) {
                    (check("column", name, &attribute_label(name), ticked.iter().any(|it| it == name)))
                }
            }
            p.hint { "With none ticked, the table shows the status and the first fields." }
        }
        @if view.layout == Layout::Board { (lanes(form, group_by, &view.columns, &choices.lanes)) }
    }
}

/// A view that names no lanes keeps them all, so then all are ticked.
fn lanes(form: &str, by: &str, kept: &[String], showing: &[String]) -> Markup {
    let is_kept = |value: &String| kept.iter().any(|it| group_key(by, it) == group_key(by, value));
    let others = showing.iter().filter(|value| !is_kept(value));
    let others =
        others.map(|it| if it.is_empty() { arrangement::label(by, it) } else { it.clone() });
    let others: Vec<_> =
        others.filter(|it| limits::NAME.check(it.chars().count()).is_ok()).collect();
    html! {
        fieldset.field.for-board {
            legend { "Lanes that stay when empty" }
            (look::hidden(&[("lanes_of", by)]))
            @if kept.is_empty() { (look::hidden(&[("all_lanes", &others.len().to_string())])) }
            .cluster.roomy {
                @for value in kept { (check("lane", value, &sentence_case(value), true)) }
                @for value in &others { (check("lane", value, &sentence_case(value), kept.is_empty())) }
            }
            @if !GROUPINGS.contains(&by) { (Field::new(form, "new_lane", "New lane").optional()) }
        }
    }
}

/// `change` with what these controls posted.
pub fn read(sent: &Sent, change: ViewChange) -> ViewChange {
    let group_by = sent.text("group_by").trim();
    let all = |name| sent.all(name).map(str::to_owned).collect::<Vec<_>>();
    let lanes: Vec<_> = all("lane").into_iter().chain(sent.owned("new_lane")).collect();
    let keeps_all = !sent.has("new_lane") && sent.text("all_lanes") == lanes.len().to_string();
    let columns = match change.layout {
        Some(Layout::Table) => all("column"),
        // The lanes of one grouping mean nothing to another.
        Some(Layout::Board) if sent.text("lanes_of") == group_by && !keeps_all => lanes,
        _ => Vec::new(),
    };
    let sort = sent.get("sort").map(|name| format!("{}{name}", sent.text("order")));
    ViewChange {
        group_by: Some(group_by.to_owned()),
        sort: Some(sort.unwrap_or_default()),
        columns: Some(columns),
        ..change
    }
}

/// `chosen` is offered even if no item has it now, so that saving does not drop it.
fn options<'a>(none: &str, names: impl Iterator<Item = &'a str>, chosen: &'a str) -> Markup {
    let names = distinct([""].into_iter().chain(names).chain([chosen])).into_iter();
    let label = |name: &str| if name.is_empty() { none.to_owned() } else { attribute_label(name) };
    look::options(names.map(|name| (name, label(name))), chosen)
}

/// A stray field called `priority` would be a second Priority.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(lists::attribute_name(name))).collect()
}

fn check(name: &str, value: &str, label: &str, is_ticked: bool) -> Markup {
    html! { label.check { input type="checkbox" name=(name) value=(value) checked[is_ticked]; (label) } }
}
