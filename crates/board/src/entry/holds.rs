//! Telling a person which of their orgs want more of this login, and where to give it.

use accounts::{Caller, Hold, Refusal, Rule};
use maud::{Markup, html};

use crate::{
    look::{self, Tone},
    web::Address,
};

/// The page on which the rule is met. It leads on to `next`, if it can.
pub fn way_in(hold: &Hold, next: &str) -> String {
    match hold.rule {
        Rule::Sso | Rule::Provider => {
            Address::new(addresses::org_sso(&hold.slug), "").with("next", next).to_string()
        }
        _ => addresses::SECURITY.to_owned(),
    }
}

/// A notice for each.
pub fn notices(caller: &Caller, here: &str) -> Markup {
    html! {
        @for hold in &caller.holds {
            (look::notice(Tone::Warn, html! { p {
                (Refusal::Held(hold.clone()))
                " A token, app or channel that you add before that never reaches it."
                @if hold.rule != Rule::Doubt && way_in(hold, here) != here {
                    " " a href=(way_in(hold, here)) target="_self" { "Do it now" }
                }
            } }))
        }
    }
}
