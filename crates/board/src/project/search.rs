//! The items that the command palette offers.

use lists::{Filter, Item, Page, Status};
use maud::html;

use super::{listing, row::Standing};
use crate::web::{Drawn, InProject, Trouble};

const OFFERED: usize = 12;

pub async fn options(visit: InProject) -> Drawn {
    let items = matching(&visit, visit.here.text("find")).await?;
    Ok(html! {
        @for item in items {
            li.menu-item data-item=(item.key()) {
                (Standing::of(&item).mark())
                span.grow.clip { (item.title) }
                span.key { (item.key()) }
            }
        }
    })
}

/// The item with this key, or some with these words: the open ones first.
pub async fn matching(visit: &InProject, words: &str) -> Result<Vec<Item>, Trouble> {
    if let Ok(key) = words.parse() {
        match visit.item(key).await {
            Err(unknown) if unknown.status().is_client_error() => {}
            item => return Ok(vec![item?]),
        }
    }
    let (find, fields) = listing::read_search(words);
    let mut items = Vec::new();
    for status in [Status::Open, Status::Done] {
        if items.len() < OFFERED && (find.is_some() || !fields.is_empty()) {
            let (find, fields) = (find.clone(), fields.clone());
            let filter = Filter { status: Some(status), find, fields, ..Filter::default() };
            let page = Page { from: None, limit: OFFERED - items.len() };
            items.extend(listing::find(visit, filter, page).await?.items);
        }
    }
    Ok(items)
}
