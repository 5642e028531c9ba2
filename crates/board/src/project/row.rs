//! An item in brief: a row of a list, a tile on a board, or a mention.

pub use drawing::item::{Standing, prio};
use lists::{ChoiceSource, Item, Kind, KnownField, Letter, Review, Shown, State};
use maud::{Markup, html};

use super::{Page, asides::Asides, attempts};
use crate::{
    look::{self, icon},
    web::{InProject, shown},
};

/// Deeper subtasks are indented no further, to leave room for their titles.
const DEEPEST: usize = 5;
const FIELDS_SHOWN: usize = 2;

pub fn list_symbol(list: Letter) -> &'static str {
    match list.kind() {
        Kind::Task => "list",
        other => other.word(),
    }
}

/// The item's icon, and the box that takes its place while items are being selected.
pub fn tick_box(visit: &InProject, item: &Item) -> Markup {
    html! { (super::selection::check_box(visit, item)) (ticking_icon(visit, item)) }
}

/// It ticks the item or opens it again, where the person may.
fn ticking_icon(visit: &InProject, item: &Item) -> Markup {
    let standing = Standing::of(item);
    if !visit.may_edit() || item.kind() == Kind::Question || item.state() == State::Deleted {
        return standing.mark();
    }
    let (verb, does) = if item.is_open() { ("/tick", "Tick") } else { ("/reopen", "Open again:") };
    html! {
        form.tick method="post" action=(visit.item_url(item.key(), verb)) {
            (shown::field(item))
            button class={ "state " (standing.class) } aria-label={ (does) " " (item.title) }
                title=(standing.label) { (icon(standing.symbol)) }
        }
    }
}

/// The title as a link that opens the item's panel.
pub fn link(visit: &InProject, item: &Item, class: &str) -> Markup {
    link_around(visit, item, class, html! { (item.title) })
}

pub fn link_around(visit: &InProject, item: &Item, class: &str, title: Markup) -> Markup {
    let key = item.key();
    html! {
        a class=(class) href=(visit.item_url(key, "")) data-item=(key) dir="auto" { (title) }
    }
}

pub fn mention(visit: &InProject, item: &Item, after: Markup) -> Markup {
    html! {
        li.mention {
            (Standing::of(item).mark())
            span.key { (item.key()) }
            (link(visit, item, "clip"))
            (after)
        }
    }
}

pub fn row(page: &Page, item: &Item, depth: usize, asides: &Asides) -> Markup {
    let (depth, movable) = (depth.min(DEEPEST), is_movable(page, item));
    html! {
        li id={ "row-" (item.id.0) }
            .row.{ "depth-" (depth) }.closed[!item.is_open()].opened[is_opened(page, item)]
            data-key=(item.key()) data-parent=[item.parent_key()] data-holds-draft
            data-version=(item.revision.current) data-shown=(Shown::of(item)) {
            @if movable { span.grip { (icon("grip")) } }
            (tick_box(page, item))
            span.key { (item.key()) }
            (asides.link(page, item, "title clip"))
            (asides.excerpt(item))
            .marks { (marks(item, asides)) }
            (look::age(item.changed_at))
            @if movable {
                (more(item))
            } @else if let Some(to) = &item.moved_to {
                a.chip href=(addresses::item_page(&to.project, to.key)) { span.clip { "Moved to " (to.project) } }
            } @else if page.may_edit() {
                (look::post(&page.item_url(item.key(), "/restore"), &[], html! {
                    (shown::field(item))
                    button.button { "Restore" }
                }))
            }
        }
    }
}

pub fn tile(page: &Page, item: &Item, asides: &Asides) -> Markup {
    html! {
        li id={ "tile-" (item.id.0) } .card.tile.opened[is_opened(page, item)] data-key=(item.key())
            data-version=(item.revision.current) data-shown=(Shown::of(item)) data-holds-draft {
            .line {
                (tick_box(page, item))
                span.key.grow { (item.key()) }
                @if is_movable(page, item) { span.grip { (icon("grip")) } (more(item)) }
            }
            (asides.link(page, item, "title"))
            (asides.excerpt(item))
            .marks { (marks(item, asides)) }
        }
    }
}

pub fn is_opened(page: &Page, item: &Item) -> bool {
    page.opened.is_some_and(|key| key.id == item.id)
}

fn is_movable(page: &Page, item: &Item) -> bool {
    page.may_edit() && item.state() != State::Deleted
}

fn more(item: &Item) -> Markup {
    html! {
        button.icon-button.more type="button" aria-label={ "Actions for " (item.key()) } {
            (icon("more"))
        }
    }
}

/// What is worth knowing at a glance. Those marked `minor` give way on a narrow page.
fn marks(item: &Item, asides: &Asides) -> Markup {
    let derived = &item.derived;
    let subtasks = derived.open_subtasks + derived.done_subtasks;
    let fields = item.fields.iter().filter(|(name, _)| KnownField::named(name).is_none());
    let choice = item.question.as_ref().and_then(|question| question.choice.as_ref());
    html! {
        @for (name, value) in fields.take(FIELDS_SHOWN) {
            span.chip.minor title={ (name) ": " (value) } { span.clip { (value) } }
        }
        @if item.notes > 0 {
            span.chip.minor title=(look::plural(item.notes, "note")) { (icon("note")) (item.notes) }
        }
        @if subtasks > 0 {
            span.chip.minor title="Subtasks done" {
                (icon("subtasks")) (derived.done_subtasks) "/" (subtasks)
            }
        }
        @if let Some(name) = item.fields.get("for") {
            span.chip.minor { span.clip { "For " (name) } }
        }
        (asides.waits_on(item))
        (drawing::item::dates(item, look::today()))
        @if let Some(choice) = choice {
            @let assumed = choice.source == ChoiceSource::Assumed;
            span.chip.warn[assumed] { span.clip { @if assumed { "Assumed: " } (choice.text) } }
        }
        (attempts::chips(item))
        (super::forge::chip(item))
        @if item.is_lost() {
            span.chip.bad {
                @if item.branch().is_some_and(|it| it.reverted) { "Reverted" } @else { "Deleted unmerged" }
            }
        } @else if item.review == Some(Review::Pending) {
            span.chip.accent { "To review" }
        }
        (prio(item))
        @if let Some(claim) = &item.claim {
            span.chip.holder title="Claimed" {
                (look::face(&claim.holder.name, "square")) span.clip { (claim.holder.name) }
            }
        }
    }
}

/// What the script needs to act on any row: one menu, and the forms for changing it in place.
pub fn tools() -> Markup {
    const ENTRIES: [(&str, &str, &str, &str, &str); 11] = [
        ("select", "check", "Select", "S", "li"),
        ("rename", "edit", "Rename", "E", "li"),
        ("prio", "alert", "Set priority", "P", "li"),
        ("for", "person", "Set whom it is for", "F", "li"),
        ("up", "up", "Move up", "Alt ↑", "[data-ordered]"),
        ("down", "down", "Move down", "Alt ↓", "[data-ordered]"),
        ("right", "right", "Make a subtask", "Alt →", "[data-ordered]"),
        ("left", "left", "Move out of its parent", "Alt ←", "[data-ordered] [data-parent]"),
        ("left", "left", "Move left", "Alt ←", ".lane"),
        ("right", "right", "Move right", "Alt →", ".lane"),
        ("delete", "trash", "Delete", "Del", "li"),
    ];
    html! {
        #row-menu .menu-body popover data-keep="always" {
            @for (action, symbol, label, keys, within) in ENTRIES {
                button.menu-item type="button" data-action=(action) data-within=(within) {
                    (icon(symbol)) span.grow { (label) } kbd.wide-only { (keys) }
                }
            }
        }
        (super::selection::tools())
        template #edit-cell data-keep="always" {
            form.inline-form method="post" data-autosave data-added {
                input type="hidden" name="name";
                input type="hidden" name="was";
                input.input name="value" autocomplete="off";
            }
        }
        template #rename data-keep="always" {
            form.inline-form method="post" data-autosave data-added {
                input type="hidden" name="was";
                input.input name="title" aria-label="Title" autocomplete="off";
            }
        }
    }
}
