//! The panel's notes.

use lists::{Detail, Item, Kind, Note};
use maud::{Markup, html};

use crate::{
    look::{self, icon},
    project::Page,
};

/// The first note of a question or request has the background or the steps.
fn ask(detail: &Detail) -> Option<&Note> {
    detail.notes.first().filter(|note| note.number == 1 && detail.item.kind() != Kind::Task)
}

/// What has to be read before answering, and so stands above the buttons.
pub fn opening(page: &Page, detail: &Detail, may_edit: bool) -> Markup {
    html! { @if let Some(note) = ask(detail) { (card(page, &detail.item, note, may_edit)) } }
}

pub fn draw(page: &Page, detail: &Detail, may_edit: bool) -> Markup {
    let item = &detail.item;
    let action = page.item_url(item.key(), "/notes");
    let from = |number: i32| page.here.with("notes", number).with("item", item.key());
    let above = usize::from(ask(detail).is_some());
    let count = (item.notes.unsigned_abs() as usize).saturating_sub(above);
    html! {
        @if may_edit || count > 0 {
            section #panel-notes .stack {
                h3.heading { "Notes" @if count > 0 { " " span.count { (count) } } }
                @if detail.continues_at.is_some_and(|_| page.here.text("notes") != "1") {
                    p.small { a href=(from(1)) { "Show the first notes" } }
                }
                @for note in &detail.notes[above..] { (card(page, item, note, may_edit)) }
                @if let Some(next) = detail.next_note {
                    p.small { a href=(from(next)) { "Show later notes" } }
                }
                @if may_edit {
                    form id={ "new-note-" (item.id.0) } .stack method="post" action=(action) {
                        textarea.input name="body" aria-label="Add a note"
                            placeholder="Add a note, in Markdown…" dir="auto" {}
                        .line { button.button.end { "Add note" } }
                    }
                }
            }
        }
    }
}

fn card(page: &Page, item: &Item, note: &Note, may_edit: bool) -> Markup {
    let remove = look::post(
        &page.item_url(item.key(), "/notes"),
        &[("remove", &note.number.to_string())],
        html! { button.menu-item.bad { (icon("trash")) "Remove this note for good" } },
    );
    html! {
        article id={ "note-" (item.id.0) "-" (note.number) } .card.stack.note {
            .byline {
                (look::byline(&note.author))
                span { (look::ago(note.at)) }
                @if may_edit { .end { (look::menu("more", "Change this note", remove)) } }
            }
            (look::note_text(note))
        }
    }
}
