//! Work that was deleted unmerged or reverted, for a person to count done or open again.

use lists::Item;
use maud::{Markup, html};

use super::{Page, review, row};

pub fn cards(page: &Page, lost: &[Item]) -> Markup {
    let (reverted, deleted): (Vec<_>, Vec<_>) =
        lost.iter().partition(|item| item.branch().is_some_and(|branch| branch.reverted));
    html! {
        (group(page, "lost", "Deleted before it was merged", &deleted))
        (group(page, "reverted", "Reverted after it was merged", &reverted))
    }
}

fn group(page: &Page, id: &str, heading: &str, lost: &[&Item]) -> Markup {
    html! {
        @if !lost.is_empty() {
            section id=(id) .stack data-holds-draft {
                div {
                    h2.heading { (heading) " " span.count { (lost.len()) } }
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
