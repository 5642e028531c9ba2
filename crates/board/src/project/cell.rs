//! A table's cell that is changed where it stands.

use lists::{Item, State};
use maud::{Markup, html};

use super::picker;
use crate::web::InProject;

/// `shown` as a button that opens the column's picker, or an input for its field.
pub fn editable(visit: &InProject, item: &Item, column: &str, shown: Markup) -> Markup {
    let follows_from_others = matches!(column, "status" | "added" | "changed");
    if follows_from_others || !visit.may_edit() || item.state() == State::Deleted {
        return shown;
    }
    let is_picked = picker::has_own(column);
    html! {
        button.cell type="button" title="Change" aria-label=[shown.0.is_empty().then_some("Empty")]
            data-pick=[is_picked.then_some(column)] aria-haspopup=[is_picked.then_some("dialog")]
            data-field=[(!is_picked).then_some(column)]
            data-value=[item.fields.get(column).filter(|_| !is_picked)] {
            (shown)
        }
    }
}
