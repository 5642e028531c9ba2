//! What an import would do, or did.

use lists::{Imported, Item, Letter};
use maud::{Markup, html};

use crate::{
    look::{self, Tone, plural},
    project::{Page, row::Standing},
};

pub fn draw(page: &Page, imported: &Imported, into: Letter) -> Markup {
    let (tone, verb) =
        if imported.dry_run { (Tone::Plain, "This would add") } else { (Tone::Good, "Added") };
    let skipped: Vec<_> =
        imported.skipped.iter().map(|rows| format!("{} {}", rows.count, rows.reason)).collect();
    let list = imported.sample.first().map_or(into, |item| item.list);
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
            (preview(page, &imported.sample, imported.added))
        }
    }
}

fn preview(page: &Page, sample: &[Item], added: usize) -> Markup {
    let sections = sample.chunk_by(|a, b| (a.list, &a.section) == (b.list, &b.section));
    html! {
        .card.padded.stack.tight {
            @for items in sections {
                @let list = page.overview.lists.iter().find(|list| list.letter == items[0].list);
                h3.faint.small {
                    (list.map_or("A new list".to_owned(), |list| look::sentence_case(&list.name)))
                    @if let Some(section) = &items[0].section { " / " (section) }
                }
                @for item in items {
                    .line {
                        @for _ in 0..item.place.depth() { span.icon {} }
                        (Standing::of(item).mark())
                        .cluster.grow { span { (item.title) } (particulars(item)) }
                    }
                }
            }
            @if added > sample.len() { p.faint.small { "And " (added - sample.len()) " more." } }
        }
    }
}

/// All that comes with a title, so that a column read as the wrong field shows before the import.
fn particulars(item: &Item) -> Markup {
    html! {
        @for (name, value) in &item.fields {
            span.chip.whole { (look::attribute_label(name)) ": " (value) }
        }
        @if !item.needs.is_empty() { span.chip { "Needs " (plural(item.needs.len(), "item")) } }
        @if item.notes > 0 { span.chip { (plural(item.notes, "note")) } }
    }
}
