//! What lists and views share: a filter in words, and a listing that grows as it is scrolled.

use lists::{
    Count, Cursor, Filter, GROUPINGS, Item, ItemId, Outcome, Query, Status, attribute_name, limits,
    text::field_name,
};
use maud::{Markup, html};
use work::{Arrangement, Window};

use super::{Page, asides::Asides, row};
use crate::web::{InProject, PageError};

/// How many items a page starts with, whatever the project's size, and how many each scroll adds.
const FIRST: usize = 50;
const STEP: usize = 100;
/// The same for each of a view's groups, and the most that one shows at once.
const FIRST_OF_GROUP: usize = 25;
const MOST_OF_GROUP: usize = FIRST_OF_GROUP + 2 * STEP;

/// Splits a search such as `invoice Priority:high` into its words and its fields, which are still to
/// be [resolved](Filter::resolved). `10:30` is a word, since no item has a field called `10`.
pub async fn read_search(visit: &InProject, search: &str) -> Result<Filter, PageError> {
    let mut is_quoted = false;
    let parts = search.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    let as_field = |part: &str| {
        let (name, value) = part.split_once(':')?;
        let value = value.trim_matches('"');
        let is_field = !name.contains('"') && !value.is_empty() && !value.starts_with([':', '/']);
        Some((field_name(name).ok().filter(|_| is_field)?, value.to_owned()))
    };
    let parts: Vec<_> = parts.map(|part| (part, as_field(part))).collect();
    let names = parts.iter().filter_map(|(_, field)| Some(field.as_ref()?.0.clone()));
    let names: Vec<_> = names.filter(|name| !GROUPINGS.contains(&&*attribute_name(name))).collect();
    limits::SEARCH_TERMS.check(names.len())?;
    let unused = visit.work.unused_fields(&visit.access, names).await?;

    let (mut words, mut filter) = (Vec::new(), Filter::default());
    for (part, field) in parts {
        match field.filter(|(name, _)| !unused.contains(name)) {
            Some((name, value)) => _ = filter.fields.insert(name, value),
            None => words.push(part),
        }
    }
    let words = words.join(" ");
    filter.find = (!lists::terms::of_search(&words).is_empty()).then_some(words);
    Ok(filter)
}

/// The search that [`read_search`] reads as this filter's words and fields.
pub fn write_search(filter: &Filter) -> String {
    let section = filter.section.iter().map(|name| ("section", name));
    let fields = section.chain(filter.fields.iter().map(|(name, value)| (name.as_str(), value)));
    let fields = fields.map(|(name, value)| match value.contains(' ') {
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

pub async fn find(
    visit: &InProject,
    filter: Filter,
    page: lists::Page,
) -> Result<Found, PageError> {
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

/// As much of a listing as the page's address asks for.
#[derive(Default)]
pub struct Stretch {
    pub items: Vec<Item>,
    /// Says how many more there are, and leads to them.
    pub foot: Markup,
    pub is_first: bool,
    pub is_last: bool,
    /// Whether it has an order of its own, which runs across sections.
    pub is_sorted: bool,
}

/// Without `sort`, words give the best match first, and done items come newest first.
pub async fn stretch(
    page: &Page,
    filter: &Filter,
    sort: Option<&str>,
) -> Result<Stretch, PageError> {
    let paging = Paging::whole(page);
    let window = paging.window()?;
    if sort.is_none() && (filter.status != Some(Status::Done) || filter.find.is_some()) {
        let from = page.here.parsed("from")?;
        let is_first = from.is_none();
        let found = find(page, filter.clone(), lists::Page { from, limit: window.take }).await?;
        let next = found.next.as_ref().map(|next| ("from".to_owned(), next.to_string()));
        let (foot, is_last) = (paging.foot(found.left, next, None), found.next.is_none());
        return Ok(Stretch { items: found.items, foot, is_first, is_last, is_sorted: false });
    }
    let window = &|_: &str| window;
    let asked = Arrangement { filter, group_by: None, sort, lanes: None, first_group: 0, window };
    let group = page.work.arrange(&page.access, &asked).await??.groups.pop().unwrap_or_default();
    Ok(Stretch {
        foot: paging.foot_of(&group),
        is_first: group.skipped == 0,
        is_last: group.skipped + group.items.len() >= group.count,
        items: group.items,
        is_sorted: true,
    })
}

/// How the page's address says which stretch of a listing, or of one of its groups, is showing.
pub struct Paging<'a> {
    page: &'a Page,
    /// The group's key and label.
    group: Option<(&'a str, &'a str)>,
}

impl<'a> Paging<'a> {
    fn whole(page: &'a Page) -> Self {
        Self { page, group: None }
    }

    pub fn of_group(page: &'a Page, key: &'a str, label: &'a str) -> Self {
        Self { page, group: Some((key, label)) }
    }

    fn parameter(&self, name: &str) -> String {
        self.group.map_or_else(|| name.to_owned(), |(key, _)| format!("{name}.{key}"))
    }

    fn sizes(&self) -> (usize, usize) {
        match self.group {
            Some(_) => (FIRST_OF_GROUP, MOST_OF_GROUP),
            None => (FIRST, limits::PAGE.most),
        }
    }

    pub fn window(&self) -> Result<Window, PageError> {
        let (here, (first, most)) = (&self.page.here, self.sizes());
        let take = here.parsed(&self.parameter("show"))?.unwrap_or(first).clamp(1, most);
        Ok(Window { skip: here.parsed(&self.parameter("skip"))?.unwrap_or(0), take })
    }

    /// The same, where a number that can't be read stands for none.
    pub fn window_or_first(&self) -> Window {
        self.window().unwrap_or(Window { skip: 0, take: self.sizes().0 })
    }

    pub fn foot_of(&self, group: &work::Group) -> Markup {
        let (skip, end) = (self.parameter("skip"), group.skipped + group.items.len());
        let left = Count { number: group.count.saturating_sub(end), at_least: false };
        let back = (group.skipped > 0).then(|| group.skipped.saturating_sub(self.sizes().1));
        self.foot(left, Some((skip, end.to_string())), back)
    }

    /// The script follows `data-more` when it comes into sight. A group's would keep those below it
    /// out of reach.
    fn foot(&self, left: Count, next: Option<(String, String)>, back: Option<usize>) -> Markup {
        let (here, show) = (&self.page.here, self.parameter("show"));
        let (take, most) = (self.window_or_first().take, self.sizes().1);
        let named = |does: &str| self.group.map(|(_, label)| format!("{does} in {label}"));
        html! {
            @if left.number > 0 || back.is_some() {
                .more-rows id=(crate::web::encode(&self.parameter("more"))) {
                    @if let Some(back) = back {
                        a.button href=(here.with(&self.parameter("skip"), back).with(&show, most))
                            aria-label=[named("Previous page")] { "Previous page" }
                    }
                    @if left.number > 0 {
                        span { (left.number) @if left.at_least { "+" } " more" }
                        @if take < most {
                            a.button href=(here.with(&show, take + STEP))
                                data-more[self.group.is_none()] aria-label=[named("Show more")] {
                                "Show more"
                            }
                        } @else if let Some((name, next)) = next {
                            a.button href=(here.without(&[&show]).with(&name, next))
                                aria-label=[named("Next page")] { "Next page" }
                        }
                    }
                }
            }
        }
    }
}

/// Rows, each indented if it stands under its parent.
pub fn rows<'a>(page: &Page, items: impl IntoIterator<Item = &'a Item>, asides: &Asides) -> Markup {
    let mut above: Vec<ItemId> = Vec::new();
    let rows = items.into_iter().map(|item| {
        let depth = above.iter().position(|&id| Some(id) == item.parent).map_or(0, |at| at + 1);
        above.truncate(depth);
        above.push(item.id);
        row::row(page, item, depth, asides)
    });
    html! { @for row in rows { (row) } }
}
