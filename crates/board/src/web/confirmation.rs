//! The question before a change that would do more than it says, and the ways on from it.

use lists::{Mention, SideEffect, SideEffects, text::excerpt};
use serde::Serialize;

/// A button that sends the same form again, with more values.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Choice {
    label: &'static str,
    values: Vec<(&'static str, String)>,
    /// Where in the project it goes instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<String>,
}

pub(super) fn choices(effects: &SideEffects) -> Vec<Choice> {
    let choice = |label, work: Option<&str>| {
        let work = work.map(|work| ("work", work.to_owned()));
        let values = [("sure", effects.token())].into_iter().chain(work).collect();
        Choice { label, values, action: None }
    };
    let delete = choice("Delete, and let it start", None);
    match &effects.0[..] {
        [(_, SideEffect::Reopens(_)), ..] => {
            vec![choice("The work stands", Some("keep")), choice("Open it again", Some("reopen"))]
        }
        [(item, SideEffect::Frees(_))] => {
            let action = Some(format!("/items/{}/decline", item.key.key));
            vec![Choice { label: "Say No / Can’t instead", values: Vec::new(), action }, delete]
        }
        [(_, SideEffect::Frees(_)), ..] => vec![delete],
        _ => vec![choice("Move it", None)],
    }
}

/// A sentence for each kind of effect, however many items it comes from.
pub(super) fn question(effects: &SideEffects) -> String {
    let mut kinds: Vec<(&SideEffect, Vec<&Mention>, Vec<&Mention>)> = Vec::new();
    for (item, effect) in &effects.0 {
        let is_alike = |other| std::mem::discriminant(other) == std::mem::discriminant(effect);
        let at = kinds.iter().position(|(other, ..)| is_alike(other)).unwrap_or_else(|| {
            kinds.push((effect, Vec::new(), Vec::new()));
            kinds.len() - 1
        });
        kinds[at].1.push(item);
        if let SideEffect::Reopens(work) | SideEffect::Frees(work) = effect {
            kinds[at].2.extend(work);
        }
    }
    let sentence = |(effect, items, work): (&SideEffect, Vec<_>, Vec<_>)| {
        let (is_one, items, work) = (items.len() == 1, some(items), some(work));
        match effect {
            SideEffect::Reopens(_) => {
                format!(
                    "Work was finished on the earlier answer to {items}: {work}. Does it stand?"
                )
            }
            SideEffect::Frees(_) => {
                let it = if is_one { "it" } else { "them" };
                format!("Deleting {items} lets agents start what waits on {it}: {work}.")
            }
            SideEffect::EndsQuestion if is_one => format!(
                "In another list {items} is no longer a question. Its options and answer become a note."
            ),
            SideEffect::EndsQuestion => format!(
                "In another list {items} are no longer questions. Their options and answers become notes."
            ),
            SideEffect::TakesBackNo => {
                format!(
                    "This takes back the No to {items}, which an agent may then take as a task."
                )
            }
            SideEffect::EndsClaim => {
                format!("This stops the work on {items}, and frees the claim.")
            }
        }
    };
    kinds.into_iter().map(sentence).collect::<Vec<_>>().join(" ")
}

fn some(mut items: Vec<&Mention>) -> String {
    const NAMED: usize = 5;
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.key.key.id));
    let named = items.iter().take(NAMED).map(|item| format!("“{}”", excerpt(&item.title)));
    let named = named.collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
