//! The items that the command palette offers.

use accounts::Access;
use lists::{Count, Filter, Item, Page, Status};
use maud::html;

use super::{asides::Asides, listing, row::Standing};
use crate::{
    look::project_url,
    web::{Drawn, InProject, PageError, SignedIn, encode},
};

/// How many are offered at first, how many more on request, and at most.
const OFFERED: usize = 12;
const STEP: usize = 50;
const MOST: usize = OFFERED + 4 * STEP;

pub async fn options(visit: InProject) -> Drawn {
    let shown = visit.here.parsed("show")?.unwrap_or(OFFERED).clamp(1, MOST);
    let Matches { items, left, find } = look_for(&visit, visit.here.text("find"), shown).await?;
    let asides = Asides::load(&visit, &Vec::from_iter(&items), find.as_deref()).await?;
    Ok(html! {
        @for item in &items {
            li.menu-item data-item=(item.key()) {
                (Standing::of(item).mark())
                span.grow.found { span.clip { (asides.title(item)) } (asides.excerpt(item)) }
                span.key { (item.key()) }
            }
        }
        @if left.number > 0 {
            li.menu-item.faint data-show=(MOST.min(shown + STEP)) {
                (left.number) @if left.at_least { "+" } " more. "
                @if shown < MOST { "Show more" } @else { "Add a word, or search a list." }
            }
        }
    })
}

/// Matches in the person's projects but the one at the address `except`, open ones first.
pub async fn elsewhere(visit: SignedIn) -> Drawn {
    let mut projects = visit.accounts().projects(&visit.caller).await?;
    projects.retain(|access| project_url(access.project(), "") != visit.here.text("except"));
    let filter =
        Filter { find: visit.here.owned("find"), status: Some(Status::All), ..Filter::default() };
    let Some(find) = &filter.find else { return Ok(html! {}) };
    let across = visit.work.across(&projects, &filter, OFFERED).await?.unwrap_or_default();
    let mut found = Vec::new();
    for (access, listing) in &across.found {
        let items = listing.shelves.iter().flat_map(|shelf| &shelf.items);
        found.extend(
            items.map(|item| ((!item.is_open(), listing.found_at(item)), access.project(), item)),
        );
    }
    found.sort_by_key(|&(order, ..)| order);
    let left = found.split_off(found.len().min(OFFERED));
    let mut with_more = Vec::from_iter(left.iter().map(|&(_, project, _)| project));
    with_more.extend(across.unsearched.iter().map(Access::project));
    with_more.sort_by_key(|project| project.path());
    with_more.dedup();
    Ok(html! {
        @for (_, project, item) in found {
            li.menu-item data-page=(addresses::item_page(project.path(), item.key())) {
                (Standing::of(item).mark())
                span.grow.clip { (item.title) }
                span.faint.small { (project.name) } span.key { (item.key()) }
            }
        }
        @for project in with_more {
            li.menu-item.faint data-page={ (project_url(project, "/lists/backlog?find=")) (encode(find)) } {
                "More in " (project.name)
            }
        }
    })
}

/// The item with this key, or some with these words: the open ones first.
pub async fn matching(visit: &InProject, words: &str) -> Result<Vec<Item>, PageError> {
    Ok(look_for(visit, words, OFFERED).await?.items)
}

/// The item whose key this is, whatever its list or state.
pub async fn with_key(visit: &InProject, words: &str) -> Result<Option<Item>, PageError> {
    let Ok(key) = words.parse::<lists::Key>() else { return Ok(None) };
    let item = visit.work.items(&visit.access, &[key.id]).await?.pop();
    // A key outlives a move, but `e-mail` is a key only where there is a list E.
    Ok(match item {
        Some(item) if item.list != key.list => {
            let lists = visit.work.overview(&visit.access).await?.lists;
            lists.iter().any(|list| list.letter == key.list).then_some(item)
        }
        item => item,
    })
}

#[derive(Default)]
struct Matches {
    items: Vec<Item>,
    left: Count,
    find: Option<String>,
}

async fn look_for(visit: &InProject, words: &str, most: usize) -> Result<Matches, PageError> {
    if let Some(item) = with_key(visit, words).await? {
        return Ok(Matches { items: vec![item], ..Matches::default() });
    }
    let filter = listing::read_search(visit, words).await?.resolved();
    let mut matches = Matches { find: filter.find.clone(), ..Matches::default() };
    let statuses = match filter.status {
        Some(status) => vec![status],
        None if filter == Filter::default() => Vec::new(),
        None => vec![Status::Open, Status::Done],
    };
    for status in statuses {
        let room = most - matches.items.len();
        let filter = Filter { status: Some(status), ..filter.clone() };
        let mut found =
            listing::find(visit, filter, Page { from: None, limit: room.max(1) }).await?;
        matches.left.number += found.left.number + found.items.len().saturating_sub(room);
        matches.left.at_least |= found.left.at_least;
        found.items.truncate(room);
        matches.items.append(&mut found.items);
    }
    Ok(matches)
}
