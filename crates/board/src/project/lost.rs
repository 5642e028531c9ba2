//! Work whose branch was deleted unmerged, for a person to count done or open again.

use lists::Item;
use maud::{Markup, html};

use super::{Page, review, row};

pub fn cards(page: &Page, lost: &[Item]) -> Markup {
    html! {
        @if !lost.is_empty() {
            section #lost .stack data-holds-draft {
                div {
                    h2.heading { "Deleted before it was merged " span.count { (lost.len()) } }
                    p.faint.small { "This work does not count as done, and what needs it waits." }
                }
                @for item in lost {
                    article id={ "lost-" (item.id.0) } .card.padded.stack data-holds-draft {
                        header.stack.tight {
                            .byline { (review::ticked_by(item)) span.key.end { (item.key()) } }
                            h3.card-title { (row::link(page, item, "")) }
                        }
                        (review::buttons(page, item, "lost"))
                    }
                }
            }
        }
    }
}
