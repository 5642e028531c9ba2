//! What lists and views share: a filter in words, and a listing that grows as it is scrolled.

use std::collections::HashMap;

use lists::{Count, Cursor, Fields, Filter, Item, Outcome, Query, limits};
use maud::{Markup, html};

use super::{Page, row};
use crate::web::{InProject, Trouble};

/// How many items a page starts with, whatever the project's size, and how many each scroll adds.
pub const FIRST: usize = 50;
const STEP: usize = 100;

/// Splits a search such as `invoice prio:high` into its words and its fields.
pub fn read_search(search: &str) -> (Option<String>, Fields) {
    let (mut words, mut fields) = (Vec::new(), Fields::new());
    let mut is_quoted = false;
    let parts = search.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    for part in parts {
        match part.split_once(':').map(|(name, value)| (name, value.trim_matches('"'))) {
            Some((name, value))
                if !name.is_empty() && !value.is_empty() && !value.starts_with([':', '/']) =>
            {
                fields.insert(name.to_owned(), value.to_owned());
            }
            _ => words.push(part),
        }
    }
    let words = words.join(" ");
    ((!lists::terms::of_search(&words).is_empty()).then_some(words), fields)
}

/// The search that [`read_search`] reads as this filter's words and fields.
pub fn write_search(filter: &Filter) -> String {
    let fields = filter.fields.iter().map(|(name, value)| match value.contains(' ') {
        true => format!("{name}:\"{value}\""),
        false => format!("{name}:{value}"),
    });
    filter.find.iter().cloned().chain(fields).collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
pub struct Found {
    /// List by list, in order; of a search, the best matches first.
    pub items: Vec<Item>,
    pub left: Count,
    pub next: Option<Cursor>,
}

pub async fn find(visit: &InProject, filter: Filter, page: lists::Page) -> Result<Found, Trouble> {
    let Outcome::Items(listing) = visit.act(Query::Items { filter, page }).await? else {
        return Ok(Found::default());
    };
    let page = listing.page(usize::MAX, |_| 0);
    let mut items: Vec<_> =
        page.shelves.into_iter().flat_map(|(_, items)| items).cloned().collect();
    let has_parent = |subtask: &&Item| items.iter().any(|item| Some(item.id) == subtask.parent);
    let done: Vec<_> = listing.done_subtasks.iter().filter(has_parent).cloned().collect();
    if !done.is_empty() {
        items.extend(done);
        items.sort_by(|a, b| (a.list.order(), &a.place).cmp(&(b.list.order(), &b.place)));
    }
    Ok(Found { items, left: page.left, next: page.next })
}

/// How far the page's address says that the person has scrolled.
pub fn extent(page: &Page) -> Result<lists::Page, Trouble> {
    let limit = page.here.parsed("show")?.unwrap_or(FIRST).clamp(1, limits::PAGE.most);
    Ok(lists::Page { from: page.here.parsed("from")?, limit })
}

/// Rows, each indented under its parent if that is among them.
pub fn rows<'a>(page: &Page, items: impl IntoIterator<Item = &'a Item>) -> Markup {
    let mut depths: HashMap<_, usize> = HashMap::new();
    let rows = items.into_iter().map(|item| {
        let depth = item.parent.and_then(|id| depths.get(&id)).map_or(0, |depth| depth + 1);
        depths.insert(item.id, depth);
        row::row(page, item, depth)
    });
    html! { @for row in rows { (row) } }
}

/// The foot of a cut listing. The script follows `data-more` when it comes into sight.
pub fn more(page: &Page, found: &Found, limit: usize) -> Markup {
    html! {
        @if found.left.number > 0 {
            #more .more-rows {
                span { (found.left.number) @if found.left.at_least { "+" } " more" }
                @if limit < limits::PAGE.most {
                    a.button href=(page.here.with("show", limit + STEP)) data-more { "Show more" }
                } @else if let Some(next) = &found.next {
                    a.button href=(page.here.without(&["show"]).with("from", next)) { "Next page" }
                }
            }
        }
    }
}
