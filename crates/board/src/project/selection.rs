//! Selecting items: each one's box, the bar of what can be done to them, and all that match.

use axum::Json;
use lists::{Filter, Item, Kind, Outcome, Query, Review, State, limits};
use maud::{Markup, html};

use crate::{
    look::icon,
    web::{InProject, PageError},
};

/// What can be done to the item follows from this. The script lets go of an item whose state
/// changes, so work that comes up for review again is never approved on the strength of a first look.
pub fn state(item: &Item) -> String {
    match (item.state(), &item.done) {
        (_, Some(done)) if item.review == Some(Review::Pending) && !item.is_lost() => {
            format!("review {}", done.seq)
        }
        (State::Open, _) if item.kind() == Kind::Question => "question".into(),
        (State::Open, _) => "open".into(),
        (State::Done, _) => "done".into(),
        (State::Deleted, _) => "deleted".into(),
    }
}

/// In a row it takes the place of the icon after it, while anything is selected.
pub fn check_box(visit: &InProject, item: &Item) -> Markup {
    html! {
        @if visit.may_edit() {
            button.select type="button" role="checkbox" aria-checked="false"
                aria-label={ "Select " (item.key()) } data-subject=(item.key_at())
                data-state=(state(item)) {}
        }
    }
}

/// Tells the script what "all that match" means on this page. Without it, that is all that it shows.
pub fn scope(filter: &Filter) -> Markup {
    html! { #matching hidden data-filter=[serde_json::to_string(filter).ok()] {} }
}

/// The key, with its version, and the [`state`] of every item that a [`scope`] takes in.
pub async fn matching(visit: InProject) -> Result<Json<Vec<(String, String)>>, PageError> {
    let filter: Filter = serde_json::from_str(visit.here.get("filter").unwrap_or("{}"))
        .map_err(|_| PageError::invalid("The filter can't be read. Reload the page."))?;
    let (mut all, mut from) = (Vec::new(), None);
    loop {
        let page = lists::Page { from, limit: limits::PAGE.most };
        let query = Query::Items { filter: filter.clone(), page };
        let Outcome::Items(listing) = visit.act(query).await? else { return Ok(Json(all)) };
        let page = listing.page(usize::MAX, |_| 0);
        let items = page.shelves.iter().flat_map(|(_, items)| items);
        all.extend(items.map(|item| (item.key_at().to_string(), state(item))));
        limits::BULK.check(all.len())?;
        from = page.next;
        if from.is_none() {
            return Ok(Json(all));
        }
    }
}

/// What the scripts need to change several items, or to add them.
pub fn tools() -> Markup {
    const PICKERS: [(&str, &str, &str); 5] = [
        ("prio", "Priority", "P"),
        ("for", "For", "F"),
        ("section", "Section", "M"),
        ("list", "List", "L"),
        ("field", "Field", "="),
    ];
    const ACTIONS: [(&str, &str, &str); 5] = [
        ("accept", "check", "Looks good"),
        ("tick", "check", "Tick"),
        ("start", "prompt", "Start"),
        ("restore", "undo", "Restore"),
        ("delete", "trash", "Delete"),
    ];
    html! {
        section #selection .selection aria-label="Selection" hidden data-keep="always" {
            .line {
                button.icon-button type="button" data-selects="none" aria-label="Select none"
                    title="Select none (Esc)" { (icon("close")) }
                b role="status" {}
                button.button.quiet type="button" data-selects="all" title="Ctrl A" { "Select all" }
            }
            .line.wraps {
                @for (of, label, key) in PICKERS {
                    button.button type="button" data-pick=(of) aria-haspopup="dialog"
                        aria-keyshortcuts=(key) title={ (label) " (" (key) ")" } { (label) }
                }
                @for (action, symbol, label) in ACTIONS {
                    button.button type="button" data-bulk=(action) {
                        (icon(symbol)) (label) " " span.count {}
                    }
                }
            }
        }
        dialog #picker .palette aria-labelledby="picker-heading" data-keep="always" {
            h2 #picker-heading {}
            input role="combobox" aria-expanded="true" aria-controls="picker-options"
                aria-labelledby="picker-heading" placeholder="Type or choose…" autocomplete="off"
                spellcheck="false";
            ul #picker-options role="listbox" aria-label="Choices" {}
            p role="status" hidden {}
        }
        dialog #paste aria-labelledby="paste-heading" data-keep="always" {
            form #paste-form .stack method="post" {
                .line {
                    h2 #paste-heading { "One item for each line" }
                    button.icon-button.end type="button" data-closes aria-label="Close" {
                        (icon("close"))
                    }
                }
                @for name in ["list", "section", "parent"] { input type="hidden" name=(name); }
                textarea.input name="lines" required aria-labelledby="paste-heading" {}
                .line {
                    span.faint.small { "An indented line becomes a subtask." }
                    button.button.primary.end { "Add" }
                }
            }
        }
    }
}
