//! Saved views: the same items as a list, a board or a table.

mod arrangement;
mod editor;
pub(super) mod pickers;

use std::collections::BTreeSet;

use lists::{GROUPINGS, Item, Layout, ORDERINGS, Status, View, text::fold};
use maud::{Markup, html};
use work::{Arranged, Arrangement, GROUPS_AT_ONCE};

pub use self::editor::index;
use self::{arrangement::Group, pickers::Choices};
use super::{
    Page,
    asides::Asides,
    listing::{self, Paging},
    row,
};
use crate::{
    look::{self, Sheet, Tone},
    web::{Drawn, PageError, encode},
};

pub async fn show(page: Page) -> Drawn {
    let asked = page.path.text("name");
    let view = page.overview.views.iter().find(|view| fold(&view.name) == fold(asked));
    let unknown =
        || lists::Refusal::UnknownView { asked: lists::text::excerpt(asked), views: Vec::new() };
    let view = view.ok_or_else(unknown)?;
    let (content, lanes) = match content(&page, view).await {
        // A filter can be saved and yet refused, and the person needs the page to mend it.
        Err(error) if error.status().is_client_error() => {
            (html! { .column { (look::notice(Tone::Warn, error.message())) } }, Vec::new())
        }
        content => content?,
    };
    let choices = Choices { lanes, ..editor::choices(&page).await? };
    let actions = html! {
        span.faint.small.wide-only { (editor::summary(&page, view)) }
        @if page.may_edit() { (editor::menu(&page, view, &choices)) }
    };
    page.draw(Sheet::new(&view.name, content).actions(actions)).await
}

/// The view, and the values of its groups.
async fn content(page: &Page, stored: &View) -> Result<(Markup, Vec<String>), PageError> {
    let view = &as_drawn(page, stored).await?;
    let (filter, sort) = (&view.filter, view.sort.as_deref());
    let first_group = page.here.parsed("groups")?.unwrap_or(0);
    let mut arranged = Arranged::default();
    let whole;
    let groups: Vec<_> = match view.group_by.as_deref() {
        Some(by) => {
            let lanes = (view.layout == Layout::Board).then_some(&view.columns[..]);
            let window = &|key: &str| Paging::of_group(page, key, "").window_or_first();
            let asked =
                Arrangement { filter, group_by: Some(by), sort, lanes, first_group, window };
            arranged = page.work.arrange(&page.access, &asked).await??;
            arranged.groups.iter().map(|group| Group::of(page, by, group)).collect()
        }
        None => {
            whole = listing::stretch(page, filter, sort).await?;
            vec![Group::whole(&whole.items, whole.foot.clone())]
        }
    };
    let items: Vec<_> = groups.iter().flat_map(|group| group.items.iter().copied()).collect();
    let asides = Asides::load(page, &items, filter.find.as_deref()).await?;
    let doubts = doubts(page, view, &arranged.unknown_lanes).await?;
    let content = html! {
        @if !doubts.is_empty() {
            #doubts .more-rows { (look::notice(Tone::Warn, doubts.join(" "))) }
        }
        (other_groups(page, first_group, arranged.groups_left))
        @match view.layout {
            Layout::Board => (board(page, &groups, &asides)),
            _ if items.is_empty() => (look::empty(
                view.layout.word(),
                "Nothing in this view",
                "Items show here as soon as they match its filter.",
                html! {},
            )),
            Layout::List => (list(page, &groups, &asides)),
            Layout::Table => (table(page, view, &groups, &asides)),
        }
        (super::selection::scope(filter))
    };
    Ok((content, arranged.groups.iter().map(|group| group.value.clone()).collect()))
}

/// A saved search is read each time, since what is a field depends on what the project has by then.
async fn as_drawn(page: &Page, stored: &View) -> Result<View, PageError> {
    let mut view = stored.clone();
    if let Some(find) = stored.filter.find.as_deref().filter(|find| find.contains(':')) {
        let search = listing::read_search(page, find).await?;
        view.filter.find = search.find;
        view.filter.fields.extend(search.fields);
    }
    view.filter.status.get_or_insert(Status::Open);
    Ok(view.resolved())
}

/// A sentence for each name in the view that stands for nothing here.
async fn doubts(
    page: &Page,
    view: &View,
    unknown_lanes: &[String],
) -> Result<Vec<String>, PageError> {
    let columns = view.columns.iter().filter(|_| view.layout == Layout::Table).map(String::as_str);
    let shown = columns.chain(view.sort.as_deref().map(|sort| sort.trim_start_matches('-')));
    let has_lanes = view.layout == Layout::Board && !view.columns.is_empty();
    let grouped = view.group_by.as_deref().filter(|_| !has_lanes);
    let names = shown.filter(|name| !ORDERINGS.contains(name)).chain(grouped);
    let names = names.chain(view.filter.fields.keys().map(String::as_str));
    let names: BTreeSet<_> = names.filter(|name| !GROUPINGS.contains(name)).collect();
    let names = names.into_iter().map(str::to_owned).collect();
    let fields = page.work.unused_fields(&page.access, names).await?.into_iter();
    let by = view.group_by.as_deref().unwrap_or_default();
    let lanes = unknown_lanes.iter().map(|name| format!("No {by} is called “{name}”."));
    Ok(fields.map(|name| format!("No item has a field called “{name}”.")).chain(lanes).collect())
}

fn other_groups(page: &Page, first: usize, left: usize) -> Markup {
    let from = |first: usize| page.here.with("groups", first);
    html! {
        @if first > 0 || left > 0 {
            #other-groups .more-rows {
                @if first > 0 {
                    a.button href=(from(first.saturating_sub(GROUPS_AT_ONCE))) { "Previous groups" }
                }
                @if left > 0 {
                    span { (look::plural(left, "more group")) }
                    a.button href=(from(first.saturating_add(GROUPS_AT_ONCE))) { "Next groups" }
                }
            }
        }
    }
}

fn heading(group: &Group) -> Markup {
    html! {
        span.clip { (group.label) } " "
        span.count { (group.count) }
    }
}

fn list(page: &Page, groups: &[Group], asides: &Asides) -> Markup {
    html! {
        @for group in groups.iter().filter(|group| !group.items.is_empty()) {
            section id={ "group-" (encode(&group.label)) } data-drop=[&group.drop] {
                @if !group.label.is_empty() { .section-head { h2.line { (heading(group)) } } }
                ul { (listing::rows(page, group.items.iter().copied(), asides)) }
                (group.foot)
            }
        }
    }
}

fn board(page: &Page, groups: &[Group], asides: &Asides) -> Markup {
    html! {
        #lanes .lanes {
            @for group in groups {
                section id={ "lane-" (encode(&group.label)) } .lane data-drop=[&group.drop] {
                    h2.heading { (heading(group)) }
                    ul { @for item in &group.items { (row::tile(page, item, asides)) } }
                    (group.foot)
                }
            }
        }
    }
}

fn table(page: &Page, view: &View, groups: &[Group], asides: &Asides) -> Markup {
    let items = || groups.iter().flat_map(|group| &group.items);
    let mut columns: Vec<&str> = view.columns.iter().map(String::as_str).collect();
    if columns.is_empty() {
        let used: BTreeSet<_> = items().flat_map(|item| item.fields.keys()).collect();
        columns =
            ["status"].into_iter().chain(used.into_iter().take(5).map(String::as_str)).collect();
        columns.push("changed");
    }
    columns.retain(|column| !matches!(*column, "title" | "key"));
    let cell = |item: &Item, column: &str| match column {
        "added" => look::age(item.added_at),
        "changed" => look::age(item.changed_at),
        "prio" if item.prio() != lists::Prio::Normal => row::prio(item),
        _ => look::linked(arrangement::value(page, item, column)),
    };
    html! {
        table #table .table.view-table {
            thead {
                tr {
                    th { "Item" }
                    @for &column in &columns { th { (look::attribute_label(column)) } }
                }
            }
            @for group in groups.iter().filter(|group| !group.items.is_empty()) {
                tbody {
                    @if !group.label.is_empty() {
                        tr { th colspan=(columns.len() + 1) scope="rowgroup" { (heading(group)) } }
                    }
                    @for item in &group.items {
                        tr id={ "line-" (item.id.0) } data-key=(item.key())
                            data-version=(item.revision.current) data-shown=(lists::Shown::of(item)) {
                            td {
                                .mention {
                                    (row::tick_box(page, item)) span.key { (item.key()) }
                                    (asides.link(page, item, "title clip")) (asides.waits_on(item))
                                }
                                (asides.excerpt(item))
                            }
                            @for column in &columns {
                                td { (super::cell::editable(page, item, column, cell(item, column))) }
                            }
                        }
                    }
                    @if !group.foot.0.is_empty() { tr { td colspan=(columns.len() + 1) { (group.foot) } } }
                }
            }
        }
    }
}
