//! Saved views: the same items as a list, a board or a table.

mod arrangement;
mod editor;

use std::collections::BTreeSet;

use lists::{Filter, Item, Layout, Status, View, limits, text::fold};
use maud::{Markup, html};

use self::arrangement::Group;
pub use self::editor::index;
use super::{
    Page,
    listing::{self, FIRST},
    row::{self, Standing},
};
use crate::{
    look::{self, Sheet, Tone},
    web::{Drawn, encode},
};

pub async fn show(page: Page) -> Drawn {
    let asked = page.path.text("name");
    let view = page.overview.views.iter().find(|view| fold(&view.name) == fold(asked));
    let unknown =
        || lists::Refusal::UnknownView { asked: lists::text::excerpt(asked), views: Vec::new() };
    let view = view.ok_or_else(unknown)?;
    let content = match content(&page, view).await {
        // A filter can be saved and yet refused, and the person needs the page to mend it.
        Err(trouble) if trouble.status().is_client_error() => {
            html! { .column { (look::notice(Tone::Warn, trouble.message())) } }
        }
        content => html! { (content?) (super::selection::scope(&view.filter)) },
    };
    let actions = html! {
        span.faint.small.wide-only { (editor::summary(&page, view)) }
        @if page.may_edit() { (editor::menu(&page, view)) }
    };
    page.draw(Sheet::new(&view.name, content).actions(actions)).await
}

async fn content(page: &Page, view: &View) -> Drawn {
    let extent = listing::extent(page)?;
    let group_by = view.group_by.as_deref().or((view.layout == Layout::Board).then_some("status"));
    let status = view.filter.status.unwrap_or(Status::Open);
    let filter = |status| Filter { status: Some(status), ..view.filter.clone() };

    // No index has a view's own order, so sorting takes in as much as one read may.
    let limit = if view.sort.is_some() { limits::PAGE.most } else { extent.limit };
    let mut found =
        listing::find(page, filter(status), lists::Page { limit, ..extent.clone() }).await?;
    let is_sorted_in_part = view.sort.is_some() && found.next.is_some();
    if let Some(sort) = &view.sort {
        arrangement::sort(&mut found.items, sort);
        found.left.number += found.items.len().saturating_sub(extent.limit);
        found.items.truncate(extent.limit);
    }
    let mut own_lanes = Vec::new();
    if view.layout == Layout::Board && group_by == Some("status") && status == Status::Open {
        // What is being worked on belongs on the board, however far down its list it is.
        let claimed = (found.left.number > 0).then_some((Status::Claimed, Standing::CLAIMED));
        for (status, standing) in claimed.into_iter().chain([(Status::Done, Standing::DONE)]) {
            let some = lists::Page { from: None, limit: FIRST / 2 };
            let mut lane = listing::find(page, filter(status), some).await?;
            lane.items.retain(|item| found.items.iter().all(|seen| seen.id != item.id));
            if status == Status::Claimed {
                found.left.number = found.left.number.saturating_sub(lane.items.len());
            }
            own_lanes.push((standing.label, lane.next.is_some()));
            found.items.extend(lane.items);
        }
    }

    let mut groups = arrangement::group(page, view, group_by, &found.items);
    for group in &mut groups {
        let own = own_lanes.iter().find(|(label, _)| *label == group.label);
        group.is_cut = own.map_or(found.left.number > 0, |&(_, is_cut)| is_cut);
    }
    Ok(html! {
        @if is_sorted_in_part {
            p #partial .more-rows {
                "This sorts " (limit) " items at a time. Narrow the view to sort them all."
            }
        }
        @match view.layout {
            _ if found.items.is_empty() => (look::empty(
                view.layout.word(),
                "Nothing in this view",
                "Items show here as soon as they match its filter.",
                html! {},
            )),
            Layout::List => (list(page, &groups)),
            Layout::Board => (board(page, &groups)),
            Layout::Table => (table(page, view, &groups)),
        }
        (listing::more(page, &found, extent.limit))
    })
}

fn heading(group: &Group) -> Markup {
    html! {
        span.clip { (group.label) } " "
        span.count { (group.items.len()) @if group.is_cut { "+" } }
    }
}

fn list(page: &Page, groups: &[Group]) -> Markup {
    html! {
        @for group in groups.iter().filter(|group| !group.items.is_empty()) {
            section id={ "group-" (encode(&group.label)) } data-drop=[&group.drop] {
                @if !group.label.is_empty() { .section-head { h2.line { (heading(group)) } } }
                ul { (listing::rows(page, group.items.iter().copied())) }
            }
        }
    }
}

fn board(page: &Page, groups: &[Group]) -> Markup {
    html! {
        #lanes .lanes {
            @for group in groups {
                section id={ "lane-" (encode(&group.label)) } .lane data-drop=[&group.drop] {
                    h2.heading { (heading(group)) }
                    ul { @for item in &group.items { (row::tile(page, item)) } }
                }
            }
        }
    }
}

fn table(page: &Page, view: &View, groups: &[Group]) -> Markup {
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
        _ => html! { (arrangement::value(page, item, column)) },
    };
    html! {
        table #table .table.view-table {
            thead {
                tr {
                    th { "Item" }
                    @for &column in &columns {
                        @let name = if column == "prio" { "priority" } else { column };
                        th { (look::sentence_case(name)) }
                    }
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
                                    (row::link(page, item, "title clip"))
                                }
                            }
                            @for column in &columns {
                                td { (super::cell::editable(page, item, column, cell(item, column))) }
                            }
                        }
                    }
                }
            }
        }
    }
}
