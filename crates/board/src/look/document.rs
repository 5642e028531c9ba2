//! What every page starts with, and the frame of the pages that come before the board.

use maud::{DOCTYPE, Markup, Render, html};

use crate::assets;

pub(super) fn document(title: &str, scripted: bool, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport"
                    content="width=device-width, initial-scale=1, viewport-fit=cover";
                meta name="theme-color" content="#fdfdfe" media="(prefers-color-scheme: light)";
                meta name="theme-color" content="#131418" media="(prefers-color-scheme: dark)";
                title { (title) }
                link rel="stylesheet" href=(assets::url("board.css"));
                link rel="preload" href=(assets::url("inter.woff2")) as="font" crossorigin;
                link rel="icon" href=(assets::url("mark.svg"));
                link rel="apple-touch-icon" href=(assets::url("app-icon.png"));
                link rel="manifest" href=(assets::url("manifest.json"));
                @if scripted {
                    @for script in assets::scripts() { link rel="modulepreload" href=(script); }
                    script type="module" src=(assets::url("board.js")) {}
                }
            }
            (super::form_keys::with_keys(&body))
        }
    }
}

pub(super) fn mark() -> Markup {
    html! { img.mark src=(assets::url("mark.svg")) alt=""; }
}

/// One card in the middle of the window, with no script but that of passkeys: signing in, consent, an error.
pub struct Entry {
    title: String,
    lead: Option<Markup>,
    footer: Option<Markup>,
}

impl Entry {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), lead: None, footer: None }
    }

    /// A sentence under the title.
    pub fn lead(self, lead: impl Render) -> Self {
        Self { lead: Some(lead.render()), ..self }
    }

    pub fn footer(self, footer: Markup) -> Self {
        Self { footer: Some(footer), ..self }
    }

    pub fn draw(self, card: Markup) -> Markup {
        let body = html! {
            body {
                main.entry {
                    header {
                        (mark())
                        h1 { (self.title) }
                        @if let Some(lead) = self.lead { p.faint { (lead) } }
                    }
                    .card.stack { (card) }
                    @if let Some(footer) = self.footer { footer { (footer) } }
                }
            }
        };
        document(&format!("{} · Crewlist", self.title), false, body)
    }
}
