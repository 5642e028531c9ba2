//! What pages call the parts of an item.

use lists::KnownField;

use super::sentence_case;

/// The other way from [`lists::attribute_name`].
pub fn attribute_label(name: &str) -> String {
    sentence_case(KnownField::named(name).map_or(name, |field| field.label))
}

/// The steps of a known field's scale, each with its name.
pub fn step_labels(field: &KnownField) -> impl Iterator<Item = (&'static str, String)> {
    field
        .steps()
        .iter()
        .map(|&step| (step, sentence_case(if step.is_empty() { field.unset } else { step })))
}
