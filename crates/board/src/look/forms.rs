//! Forms and their controls.

use std::fmt::Display;

use maud::{Markup, Render, html};

use super::icon;

/// A labelled input.
pub struct Field<'a> {
    id: String,
    name: &'a str,
    label: &'a str,
    kind: &'a str,
    value: &'a str,
    placeholder: Option<&'a str>,
    autocomplete: &'a str,
    hint: Option<&'a str>,
    problem: Option<&'a str>,
    required: bool,
    fixed: bool,
    first: bool,
}

impl<'a> Field<'a> {
    /// `form` is the id of its form, which keeps the ids of a page's fields apart.
    pub fn new(form: &str, name: &'a str, label: &'a str) -> Self {
        Self {
            id: format!("{form}-{name}"),
            name,
            label,
            kind: "text",
            value: "",
            placeholder: None,
            autocomplete: "off",
            hint: None,
            problem: None,
            required: true,
            fixed: false,
            first: false,
        }
    }

    /// The input's `type`, and what a browser may fill it with.
    pub fn kind(self, kind: &'a str, autocomplete: &'a str) -> Self {
        Self { kind, autocomplete, ..self }
    }

    pub fn value(self, value: &'a str) -> Self {
        Self { value, ..self }
    }

    pub fn placeholder(self, placeholder: &'a str) -> Self {
        Self { placeholder: Some(placeholder), ..self }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    /// For a page without the script, which otherwise puts the message here.
    pub fn problem(self, problem: Option<&'a str>) -> Self {
        Self { problem, ..self }
    }

    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    /// Takes the focus when its menu opens.
    pub fn first(self) -> Self {
        Self { first: true, ..self }
    }

    /// The same label over a choice among [`options`].
    pub fn select(self, options: Markup) -> Markup {
        self.around(html! { select.input id=(self.id) name=(self.name) { (options) } })
    }

    fn around(&self, control: Markup) -> Markup {
        html! {
            .field {
                label for=(self.id) { (self.label) }
                (control)
                @if let Some(problem) = self.problem {
                    p.problem id={ (self.id) "-note" } role="alert" { (problem) }
                } @else if let Some(hint) = self.hint {
                    p.hint id={ (self.id) "-note" } { (hint) }
                }
            }
        }
    }
}

impl Render for Field<'_> {
    fn render(&self) -> Markup {
        let note = self.problem.or(self.hint).map(|_| format!("{}-note", self.id));
        self.around(html! {
            input.input id=(self.id) name=(self.name) type=(self.kind) value=(self.value)
                placeholder=[self.placeholder] autocomplete=(self.autocomplete)
                required[self.required] readonly[self.fixed] data-first[self.first]
                autofocus[self.problem.is_some()] aria-invalid=[self.problem.map(|_| "true")]
                aria-describedby=[note];
        })
    }
}

/// A select's options, from values and labels.
pub fn options<V: Display, L: Display>(
    choices: impl IntoIterator<Item = (V, L)>,
    chosen: &str,
) -> Markup {
    html! {
        @for (value, label) in choices {
            @let value = value.to_string();
            option value=(value) selected[value == chosen] { (label) }
        }
    }
}

pub fn hidden(values: &[(&str, &str)]) -> Markup {
    html! { @for (name, value) in values { input type="hidden" name=(name) value=(value); } }
}

/// A form with nothing to type.
pub fn post(action: &str, values: &[(&str, &str)], button: Markup) -> Markup {
    html! { form method="post" action=(action) { (hidden(values)) (button) } }
}

/// A menu behind an icon.
pub fn menu(symbol: &str, label: &str, body: Markup) -> Markup {
    html! {
        details.menu {
            summary.icon-button aria-label=(label) title=(label) { (icon(symbol)) }
            .menu-body { (body) }
        }
    }
}

/// Text to copy. `what` names it for a screen reader.
pub fn snippet(what: &str, text: &str) -> Markup {
    html! {
        .snippet {
            pre { code { (text) } }
            button.icon-button type="button" data-copy aria-label={ "Copy " (what) } title="Copy" {
                (icon("copy"))
            }
        }
    }
}

/// Where the script shows what [`Reply::reveal`](crate::web::Reply::reveal) sends.
pub fn reveal_slot() -> Markup {
    html! { #revealed .slot.stack data-keep tabindex="-1" {} }
}
