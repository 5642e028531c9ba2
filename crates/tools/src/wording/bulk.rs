//! The answer to a write to several items. It gives their keys with the new versions.

use lists::{BulkChanged, Did, Item};

use super::{Reader, change, names, room::fit, watch};

/// How many keys a line gives.
const MOST_KEYS: usize = 100;

pub fn word(bulk: &BulkChanged, reader: &Reader, room: usize) -> Vec<String> {
    let keys = |changed: bool| -> Vec<String> {
        let items = bulk.items.iter().filter(|(_, is_changed)| *is_changed == changed);
        items.map(|(item, _)| item.key_at().to_string()).collect()
    };
    let (changed, already) = (keys(true), keys(false));
    let mut lines = Vec::new();
    if !changed.is_empty() {
        let with = match bulk.subtasks {
            0 => String::new(),
            subtasks => format!(", with {}", names::counted(subtasks, "subtask")),
        };
        let count = names::counted(changed.len(), "item");
        let keys = names::some(changed.into_iter(), MOST_KEYS);
        lines.push(format!("{count} {}{with}: {keys}.", bulk.verb));
        if bulk.verb == "deleted" {
            lines.push("To bring them back, edit with delete: false.".into());
        }
    }
    if !already.is_empty() {
        lines.push(format!("Already so: {}.", names::some(already.into_iter(), MOST_KEYS)));
    }
    if bulk.note_left_out {
        lines.push("Your note was not kept on those. To add it, edit with add_note.".into());
    }
    for (evidence, keys) in &bulk.evidence {
        let keys = names::some(keys.iter().map(ToString::to_string), 8);
        lines.extend(watch::talk_back(evidence).map(|said| format!("{keys}: {said}")));
    }
    for (key, criteria, red) in &bulk.judged {
        let said = super::forge::red(red).into_iter().chain(super::criteria::unmet(criteria));
        lines.extend(said.map(|said| format!("{key}: {said}")));
    }
    lines.extend(change::reopened(&bulk.reopened_parents));
    lines.extend(slips(bulk, reader));
    if !bulk.ready.is_empty() {
        lines.push(format!("Now ready: {}.", names::items(&bulk.ready)));
    }
    if !bulk.held.is_empty() {
        let held = names::items(&bulk.held);
        lines.push(format!("By this project's gate, what needs these waits for a person: {held}."));
    }
    if !bulk.next_turns.is_empty() {
        lines.push(format!(
            "The next turns of those that repeat: {}.",
            names::items(&bulk.next_turns)
        ));
    }
    if bulk.verb == "ticked" {
        lines.push(change::next_up(bulk.next_up.as_ref()));
    }

    let mut kept_anywhere = Vec::new();
    let mut removals = Vec::new();
    for (key, did) in &bulk.edits {
        let Did::Edit { removed, kept, .. } = did else { continue };
        kept_anywhere.extend(kept);
        removals.extend(change::gone(removed).map(|gone| format!("{key}: {gone}")));
    }
    kept_anywhere.sort_unstable();
    kept_anywhere.dedup();
    lines.extend(change::left_alone(&kept_anywhere));
    lines.append(&mut removals);
    fit(lines, room, |left| format!("And {left} more lines. See the items with list."))
}

/// Every item got the same fields, so one that was changed stands for all.
fn slips(bulk: &BulkChanged, reader: &Reader) -> Vec<String> {
    let has_parts = |did: &Did| matches!(did, Did::Edit { parts, .. } if !parts.is_empty());
    let Some((key, did)) = bulk.edits.iter().find(|(_, did)| has_parts(did)) else {
        return Vec::new();
    };
    let of = |item: &Item| change::slips(item, did, bulk.stays_with_asker, reader);
    bulk.changed().find(|item| item.id == key.id).map(of).unwrap_or_default()
}
