//! Earlier tries at a task: who had it, and why it was opened again.

use lists::{Agent, Interruption, Item, Reopening, limits};

use super::names;
use crate::quote::inline;

/// `Begun before by codex (session 51d0be77, on feat/dark in ledger), until …: it was let go.`
pub fn interruption(ended: &Interruption, me: &Agent) -> String {
    let who = match ended.holder.session == me.session {
        true => format!("you{}", names::whereabouts(&ended.holder)),
        false => names::agent_at_work(&ended.holder),
    };
    format!("Begun before by {who}, until {}: {}.", names::time(ended.at), ended.cause.words())
}

/// Who opened it again and when, as a sentence without its end.
pub fn reopened_by(again: &Reopening) -> String {
    format!("Opened again by {}, {}", names::actor(&again.by), names::time(again.at))
}

pub fn reopening(again: &Reopening) -> String {
    match reason(again) {
        Some(reason) => format!("{}: {reason}", reopened_by(again)),
        None => format!("{}, with no reason given.", reopened_by(again)),
    }
}

pub fn reason(again: &Reopening) -> Option<String> {
    again.reason.as_ref().map(|reason| inline(reason, limits::SUMMARY.most))
}

/// `built on B-7m2d, which was opened again`
pub fn built_on(item: &Item) -> Option<String> {
    let needs = &item.reopened_needs;
    if let Some(need) = needs.iter().find(|&&need| item.is_need_declined(need)) {
        return Some(format!("built on {need}, to which a person has since said no"));
    }
    let keys = names::some(needs.iter().map(ToString::to_string), 5);
    let were = if needs.len() == 1 { "was" } else { "were" };
    (!needs.is_empty()).then(|| format!("built on {keys}, which {were} opened again"))
}
