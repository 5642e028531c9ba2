//! What done means for a task, in words.

use lists::criteria::{Criterion, Judged, Standing};

use super::names;
use crate::quote::{inline, quoted};

const TEXT: usize = 400;
/// Of those that are unmet, in a tick's reply.
const MOST_NAMED: usize = 6;

/// For a claim's answer.
pub fn asked(criteria: &[Criterion]) -> Vec<String> {
    under_heading(criteria.iter().map(|criterion| inline(&criterion.text, TEXT)).collect())
}

/// For an item in full.
pub fn judged(criteria: &[Judged]) -> Vec<String> {
    let line = |it: &Judged| {
        let proof = if it.proof.is_empty() {
            String::new()
        } else {
            format!(": {}", inline(&it.proof, TEXT))
        };
        format!("{} [{}{proof}]", inline(&it.text, TEXT), it.standing.words())
    };
    under_heading(criteria.iter().map(line).collect())
}

fn under_heading(lines: Vec<String>) -> Vec<String> {
    let heading = (!lines.is_empty()).then(|| "Done when:".to_owned());
    heading.into_iter().chain(lines.iter().map(|line| format!("  - {line}"))).collect()
}

/// What a tick's reply says.
pub fn unmet(criteria: &[Judged]) -> Option<String> {
    let unmet = criteria.iter().filter(|it| it.standing == Standing::Unmet);
    let unmet = Vec::from_iter(
        unmet.map(|it| format!("{} ({})", quoted(&it.text, 150), inline(&it.proof, 150))),
    );
    (!unmet.is_empty()).then(|| {
        format!(
            "Not met: {}. A check that passes now still counts; if it takes a change, open the task again first.",
            names::some(unmet.into_iter(), MOST_NAMED)
        )
    })
}
