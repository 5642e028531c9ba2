//! The list of views, and the form that makes or changes one.

use lists::{Filter, Layout, List, Status, View};
use maud::{Markup, html};

use crate::{
    look::{self, Field, Sheet, icon, sentence_case},
    project::{Page, listing},
    web::{Drawn, encode},
};

pub async fn index(page: Page) -> Drawn {
    let (find, fields) = listing::read_search(page.here.text("find"));
    let (kind, status) = (page.here.owned("list"), page.here.parsed("status")?);
    let filter = Filter { kind, status, section: None, find, fields };
    let views = &page.overview.views;
    let content = html! {
        @if views.is_empty() {
            (look::empty(
                "board",
                "No views yet",
                "A view is a saved filter, shown as a list, a board or a table. Make one here, \
                 or ask an agent to.",
                html! {},
            ))
        } @else {
            #views .card.entries {
                @for view in views {
                    a href=(page.view_url(view)) {
                        (icon(view.layout.word()))
                        b.grow.clip { (view.name) }
                        span.faint.clip { (summary(&page, view)) }
                    }
                }
            }
        }
        @if page.may_edit() {
            section #new-view .stack {
                h2.heading { "New view" }
                .card.padded { (form(&page, &View { filter, ..View::default() })) }
            }
        }
    };
    page.draw(Sheet::column("Views", content)).await
}

/// A view's filter and order in a few words.
pub fn summary(page: &Page, view: &View) -> String {
    let list = list_of(page, view).map(|list| sentence_case(&list.name));
    let parts = [
        Some(list.unwrap_or_else(|| "All lists".to_owned())),
        Some(view.filter.status.unwrap_or(Status::Open).word().to_owned()),
        Some(listing::write_search(&view.filter)).filter(|search| !search.is_empty()),
        view.group_by.as_ref().map(|name| format!("by {name}")),
    ];
    lists::text::shorten(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "), 60)
}

pub fn menu(page: &Page, view: &View) -> Markup {
    let remove = html! { button.menu-item { (icon("trash")) "Remove this view" } };
    let body = html! {
        (form(page, view))
        hr;
        (look::post(&page.url("/views"), &[("name", &view.name), ("remove", "yes")], remove))
    };
    html! { .broad { (look::menu("settings", "Change this view", body)) } }
}

fn list_of<'a>(page: &'a Page, view: &View) -> Option<&'a List> {
    List::find(&page.overview.lists, view.filter.kind.as_ref()?).ok()
}

fn form(page: &Page, view: &View) -> Markup {
    let is_new = view.name.is_empty();
    let id = format!("view-{}", encode(&view.name));
    let field = |name, label| Field::new(&id, name, label);
    let layouts = Layout::ALL.map(|layout| (layout.word(), sentence_case(layout.word())));
    let statuses = Status::ALL.map(|status| (status.word(), sentence_case(status.word())));
    let status = view.filter.status.unwrap_or(Status::Open).word();
    let lists = html! {
        option value="" { "All lists" }
        (page.list_options(list_of(page, view).map(|list| list.letter)))
    };
    let (search, columns) = (listing::write_search(&view.filter), view.columns.join(", "));
    let (group_by, sort) = (view.group_by.as_deref(), view.sort.as_deref());
    html! {
        form id=(id) .stack method="post" action=(page.url("/views")) {
            @if !is_new { (look::hidden(&[("name", &view.name)])) }
            .fields {
                (field(if is_new { "name" } else { "rename" }, "Name").value(&view.name).first())
                (field("layout", "Layout").select(look::options(layouts, view.layout.word())))
                (field("list", "List").select(lists))
                (field("status", "Status").select(look::options(statuses, status)))
            }
            .fields {
                (field("find", "Search").optional().value(&search).hint("Words, or area:billing"))
                (field("group_by", "Group by").optional().value(group_by.unwrap_or_default())
                    .hint("status, section, a field"))
                (field("sort", "Sort by").optional().value(sort.unwrap_or_default())
                    .hint("title, -changed, a field"))
                (field("columns", "Columns").optional().value(&columns)
                    .hint("A table’s fields or a board’s values, with commas between"))
            }
            .line { button.button.primary.end { @if is_new { "Save view" } @else { "Save" } } }
        }
    }
}
