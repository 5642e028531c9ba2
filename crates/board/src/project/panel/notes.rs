//! The panel's notes, with what they said before they were edited.

use lists::{Actor, Detail, Kind, Note, NoteVersion};
use maud::{Markup, html};

use crate::{
    look::{self, icon},
    project::{
        Page,
        changes::notes::{erase_form, source},
    },
    web::{Address, PageError},
};

const VERSIONS_SHOWN: usize = 5;

pub struct Notes<'a> {
    page: &'a Page,
    detail: &'a Detail,
    may_edit: bool,
    edited: Vec<i32>,
    /// The note whose earlier versions are showing, how many of them were passed over, and the next.
    history: Option<(i32, usize, Vec<NoteVersion>)>,
}

impl<'a> Notes<'a> {
    pub async fn load(
        page: &'a Page,
        detail: &'a Detail,
        may_edit: bool,
    ) -> Result<Self, PageError> {
        let (work, access, item) = (&page.work, &page.access, &detail.item);
        let mut notes = Self { page, detail, may_edit, edited: Vec::new(), history: None };
        if item.had_persons_note {
            notes.edited = work.edited_notes(access, item.id).await?;
        }
        if let Some(number) = page.here.parsed("versions")? {
            let skip = page.here.parsed("skip")?.unwrap_or(0);
            let versions = work.note_versions(access, (item.id, number), skip, VERSIONS_SHOWN + 1);
            notes.history = Some((number, skip, versions.await?));
        }
        Ok(notes)
    }

    /// The first note of a question or request has the background or the steps.
    fn ask(&self) -> Option<&Note> {
        let first = self.detail.notes.first();
        first.filter(|note| note.number == 1 && self.detail.item.kind() != Kind::Task)
    }

    /// What has to be read before answering, and so stands above the buttons.
    pub fn opening(&self) -> Markup {
        html! { @if let Some(note) = self.ask() { (self.card(note)) } }
    }

    pub fn rest(&self) -> Markup {
        let Self { page, detail, may_edit, .. } = *self;
        let item = &detail.item;
        let from = |number: i32| self.here().with("notes", number);
        let above = usize::from(self.ask().is_some());
        let count = (item.notes.unsigned_abs() as usize).saturating_sub(above);
        html! {
            @if may_edit || count > 0 {
                section #panel-notes .stack {
                    h3.heading { "Notes" @if count > 0 { " " span.count { (count) } } }
                    @if detail.continues_at.is_some_and(|_| page.here.text("notes") != "1") {
                        p.small { a href=(from(1)) { "Show the first notes" } }
                    }
                    @for note in &detail.notes[above..] { (self.card(note)) }
                    @if let Some(next) = detail.next_note {
                        p.small { a href=(from(next)) { "Show later notes" } }
                    }
                    @if may_edit {
                        form id={ "new-note-" (item.id.0) } .stack method="post" action=(self.action()) {
                            textarea.input name="body" aria-label="Add a note"
                                placeholder="Add a note, in Markdown…" dir="auto" {}
                            .line { button.button.end { "Add note" } }
                        }
                    }
                }
            }
        }
    }

    fn here(&self) -> Address {
        self.page.here.without(&["versions", "skip"]).with("item", self.detail.item.key())
    }

    fn action(&self) -> String {
        self.page.item_url(self.detail.item.key(), "/notes")
    }

    fn card(&self, note: &Note) -> Markup {
        let id = format!("note-{}-{}", self.detail.item.id.0, note.number);
        let history = self.history.as_ref().filter(|(number, ..)| *number == note.number);
        let is_own = note.is_by(&Actor::Person(self.page.caller.person.clone()));
        html! {
            article id=(id) .card.stack.note {
                .byline {
                    (look::byline(&note.author))
                    span { (look::ago(note.at)) }
                    @if history.is_some() {
                        a.link href=(self.here()) { "Hide earlier versions" }
                    } @else if self.edited.contains(&note.number) {
                        a.link href=(self.here().with("versions", note.number))
                            title="Show earlier versions" { "Edited" }
                    }
                    @if self.may_edit {
                        .end { (look::menu("more", "Change this note", self.removal(note))) }
                    }
                }
                (look::note_text(note))
                @if self.may_edit && is_own { (self.editor(&id, note)) }
                @if let Some((_, skip, versions)) = history { (self.versions(note, *skip, versions)) }
            }
        }
    }

    fn removal(&self, note: &Note) -> Markup {
        let (action, number) = (self.action(), note.number.to_string());
        html! {
            (look::post(&action, &[("remove", &number)], html! {
                button.menu-item { (icon("trash")) "Remove this note" }
            }))
            details {
                summary.menu-item.bad { (icon("alert")) "Erase for good…" }
                (erase_form(self.page, self.detail.item.key(), note.number, "menu-item bad"))
            }
        }
    }

    fn editor(&self, id: &str, note: &Note) -> Markup {
        html! {
            details {
                summary.button.quiet { (icon("edit")) "Edit" }
                form id={ (id) "-edit" } .stack method="post" action=(self.action()) {
                    (look::hidden(&[("edit", &note.number.to_string()), ("was", source(note))]))
                    textarea.input name="body" aria-label="This note" dir="auto" data-first {
                        (source(note))
                    }
                    .line { button.button.end { "Save note" } }
                }
            }
        }
    }

    fn versions(&self, note: &Note, skip: usize, versions: &[NoteVersion]) -> Markup {
        let older = self
            .here()
            .with("versions", note.number)
            .with("skip", skip.saturating_add(VERSIONS_SHOWN));
        html! {
            @for NoteVersion { summary, body, replaced_at } in versions.iter().take(VERSIONS_SHOWN) {
                .findings {
                    p.faint.small { "Until " (look::ago(*replaced_at)) " it said:" }
                    (look::note_text(&Note { summary: summary.clone(), body: body.clone(), ..note.clone() }))
                }
            }
            @if versions.len() > VERSIONS_SHOWN { p.small { a href=(older) { "Older versions" } } }
        }
    }
}
