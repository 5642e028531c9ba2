//! The list of views, and the form that makes or changes one.

use lists::{Filter, Layout, List, Status, View};
use maud::{Markup, html};

use super::pickers::{self, Choices};
use crate::{
    look::{self, Field, Sheet, icon, sentence_case},
    project::{Page, listing},
    web::{Drawn, PageError, encode},
};

pub async fn index(page: Page) -> Drawn {
    let search = listing::read_search(&page, page.here.text("find")).await?;
    let (kind, status) = (page.here.owned("list"), page.here.parsed("status")?);
    let filter = Filter { kind, status, ..search };
    let choices = choices(&page).await?;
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
                .card.padded { (form(&page, &View { filter, ..View::default() }, &choices)) }
            }
        }
    };
    page.draw(Sheet::column("Views", content)).await
}

pub async fn choices(page: &Page) -> Result<Choices, PageError> {
    if !page.may_edit() {
        return Ok(Choices::default());
    }
    Ok(Choices { fields: page.work.field_names(&page.access).await?, lanes: Vec::new() })
}

/// A view's filter and order in a few words.
pub fn summary(page: &Page, view: &View) -> String {
    let view = &view.resolved();
    let list = list_of(page, view).map(|list| sentence_case(&list.name));
    let parts = [
        Some(list.unwrap_or_else(|| "All lists".to_owned())),
        Some(view.filter.status.unwrap_or(Status::Open).word().to_owned()),
        Some(listing::write_search(&view.filter)).filter(|search| !search.is_empty()),
        view.group_by
            .as_ref()
            .map(|name| format!("by {}", look::attribute_label(name).to_lowercase())),
    ];
    lists::text::shorten(&parts.into_iter().flatten().collect::<Vec<_>>().join(" · "), 60)
}

pub fn menu(page: &Page, view: &View, choices: &Choices) -> Markup {
    let remove = html! { button.menu-item { (icon("trash")) "Remove this view" } };
    let body = html! {
        (form(page, view, choices))
        hr;
        (look::post(&page.url("/views"), &[("name", &view.name), ("remove", "yes")], remove))
    };
    html! { .broad { (look::menu("settings", "Change this view", body)) } }
}

fn list_of<'a>(page: &'a Page, view: &View) -> Option<&'a List> {
    List::find(&page.overview.lists, view.filter.kind.as_ref()?).ok()
}

fn form(page: &Page, view: &View, choices: &Choices) -> Markup {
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
    let search = listing::write_search(&view.filter);
    html! {
        form id=(id) .stack.view-form method="post" action=(page.url("/views")) {
            @if !is_new { (look::hidden(&[("name", &view.name)])) }
            .fields {
                (field(if is_new { "name" } else { "rename" }, "Name").value(&view.name).first())
                (field("layout", "Layout").select(look::options(layouts, view.layout.word())))
                (field("list", "List").select(lists))
                (field("status", "Status").select(look::options(statuses, status)))
            }
            (field("find", "Search").optional().value(&search).hint("Words, or priority:high"))
            (pickers::draw(&id, view, choices))
            .line { button.button.primary.end { @if is_new { "Save view" } @else { "Save" } } }
        }
    }
}
