//! The panel's notes.

use lists::Detail;
use maud::{Markup, html};

use crate::{
    look::{self, icon},
    project::Page,
};

pub fn draw(page: &Page, detail: &Detail, may_edit: bool) -> Markup {
    let item = &detail.item;
    let action = page.item_url(item.key(), "/notes");
    let from = |number: i32| page.here.with("notes", number).with("item", item.key());
    let remove = |number: i32| {
        let button = html! { button.menu-item.bad { (icon("trash")) "Remove this note for good" } };
        look::menu(
            "more",
            "Change this note",
            look::post(&action, &[("remove", &number.to_string())], button),
        )
    };
    html! {
        @if may_edit || item.notes > 0 {
            section #panel-notes .stack {
                h3.heading { "Notes" @if item.notes > 0 { " " span.count { (item.notes) } } }
                @if detail.continues_at.is_some_and(|_| page.here.text("notes") != "1") {
                    p.small { a href=(from(1)) { "Show the first notes" } }
                }
                @for note in &detail.notes {
                    article id={ "note-" (item.id.0) "-" (note.number) } .card.stack.note {
                        .byline {
                            (look::byline(&note.author))
                            span { (look::ago(note.at)) }
                            @if may_edit { .end { (remove(note.number)) } }
                        }
                        (look::note_text(note))
                    }
                }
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
