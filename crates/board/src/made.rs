//! What a person or a token has made: the choice of what to keep, and word of what was closed.

use accounts::manage::{Keep, Made};
use maud::{Markup, html};

use crate::{
    look::{self, section},
    web::Params,
};

/// A page that asks before a removal or a revocation, and posts `id` with what is ticked.
pub struct Confirmation<'a> {
    pub heading: &'a str,
    pub lead: &'a str,
    pub action: &'a str,
    pub id: &'a str,
    pub button: &'a str,
    pub back: &'a str,
}

impl Confirmation<'_> {
    pub fn draw(&self, made: Markup) -> Markup {
        let form = html! {
            form #confirm .card.padded.stack method="post" action=(self.action) {
                (look::hidden(&[("id", self.id)]))
                (made)
                .cluster {
                    button.button.danger { (self.button) }
                    a.button.quiet href=(self.back) { "Cancel" }
                }
            }
        };
        section("confirming", self.heading, self.lead, form)
    }
}

/// A box to tick for each thing that can be kept. Those that `sent` names are ticked.
pub fn choice(legend: &str, made: &[Made], sent: &Params) -> Markup {
    let (invitations, keepable): (Vec<_>, Vec<_>) =
        made.iter().cloned().partition(Made::is_invitation);
    html! {
        @if !keepable.is_empty() {
            fieldset.field {
                legend { (legend) }
                @for each in &keepable {
                    @let id = each.id();
                    label.check {
                        input type="checkbox" name="keep" value=(id)
                            checked[sent.all("keep").any(|kept| kept == id)];
                        span { "Keep: " (describe(each)) }
                    }
                }
            }
        }
        (list("These are withdrawn:", &invitations))
    }
}

/// The same with nothing to choose.
pub fn list(lead: &str, made: &[Made]) -> Markup {
    html! {
        @if !made.is_empty() {
            .prose.small { p { (lead) } ul { @for each in made { li { (describe(each)) } } } }
        }
    }
}

pub fn kept(sent: &Params) -> Keep {
    Keep::Only(sent.all("keep").map(str::to_owned).collect())
}

/// `done`, and what stopped working with it.
pub fn report(done: &str, closed: &[Made]) -> String {
    match closed {
        [] => done.to_owned(),
        [only] => format!("{done}. This stopped working: {only}"),
        _ => {
            format!("{done}, and {} tokens, webhooks or invitations stopped working", closed.len())
        }
    }
}

fn describe(made: &Made) -> Markup {
    html! {
        (made.to_string())
        span.faint {
            @if let Some(at) = made.created_at() { " · made " (look::ago(at)) }
            @if let Some(at) = made.last_used_at() { " · used " (look::ago(at)) }
        }
    }
}
