//! What pages call the parts of an item.

use super::sentence_case;

/// The other way from [`lists::attribute_name`].
pub fn attribute_label(name: &str) -> String {
    sentence_case(if name == "prio" { "priority" } else { name })
}
