//! What an import would do, or did.

use lists::{Imported, Item, Letter};
use maud::{Markup, html};

use crate::{
    look::{self, Tone, plural},
    project::{Page, row::Standing},
};

pub fn draw(page: &Page, imported: &Imported) -> Markup {
    let (tone, verb) =
        if imported.dry_run { (Tone::Plain, "This would add") } else { (Tone::Good, "Added") };
    let skipped: Vec<_> =
        imported.skipped.iter().map(|rows| format!("{} {}", rows.count, rows.reason)).collect();
    let list = imported.sample.first().map_or(Letter::BACKLOG, |item| item.list);
    html! {
        (look::notice(tone, html! {
            b {
                (verb) " " (plural(imported.added, "item"))
                @if imported.done > 0 { ", " (imported.done) " of them done" } "."
            }
            " Read as " (imported.format) "."
            @if imported.existing > 0 { " " (imported.existing) " already there." }
            @if !skipped.is_empty() { " Skipped: " (skipped.join(", ")) "." }
        }))
        @for warning in &imported.warnings { (look::notice(Tone::Warn, warning)) }
        @if !imported.dry_run {
            .cluster data-imported {
                a.button.primary href=(page.list_url(list)) { "See the list" }
            }
        } @else if imported.added > 0 || imported.format == "crewlist" && imported.existing == 0 {
            .cluster {
                button.button.primary form="import-form" name="confirm" value="yes" {
                    "Import " (plural(imported.added, "item"))
                }
            }
            (preview(&imported.sample, imported.added))
        }
    }
}

fn preview(sample: &[Item], added: usize) -> Markup {
    let sections = sample.chunk_by(|a, b| (a.list, &a.section) == (b.list, &b.section));
    html! {
        .card.padded.stack.tight {
            @for items in sections {
                @if let Some(section) = &items[0].section { h3.faint.small { (section) } }
                @for item in items {
                    .line {
                        @for _ in 0..item.place.depth() { span.icon {} }
                        (Standing::of(item).mark())
                        span.grow.clip { (item.title) }
                        @if item.notes > 0 { span.faint.small { (plural(item.notes, "note")) } }
                    }
                }
            }
            @if added > sample.len() { p.faint.small { "And " (added - sample.len()) " more." } }
        }
    }
}
