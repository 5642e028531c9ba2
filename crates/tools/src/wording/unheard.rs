//! People's notes that a session has to hear before it ticks, and which of them a reply shows.

use lists::{Did, Item, ItemId, Mention, Note, Outcome};

use super::{
    names, note,
    room::{size, total},
};

/// Kept for a note's heading, and for the line that says where it goes on.
const AROUND_A_BODY: usize = 700;

/// The notes under a refused tick, and how many of them it shows: whole ones while they fit, or
/// the start of one that no reply has room for.
pub fn word(notes: &[(Mention, Note)], room: usize) -> (Vec<String>, usize) {
    let rest = |left: usize| {
        format!("{} did not fit: the next tick shows more.", names::counted(left, "more note"))
    };
    let room = room.saturating_sub(size(&rest(notes.len())));
    let (mut lines, mut shown, mut last_item) = (Vec::new(), 0, None);
    for (item, note) in notes {
        let heading = (last_item != Some(item)).then(|| format!("On {}:", names::item(item)));
        let for_body = if shown == 0 { room.saturating_sub(AROUND_A_BODY) } else { usize::MAX };
        let text = note::within(item.key.key, note, for_body);
        let more: Vec<_> = heading.into_iter().chain(text).collect();
        if shown > 0 && total(&lines).saturating_add(total(&more)) > room {
            lines.push(rest(notes.len() - shown));
            break;
        }
        lines.extend(more);
        (shown, last_item) = (shown + 1, Some(item));
    }
    (lines, shown)
}

/// All of the notes, for a reply that has no limit.
pub fn notes_in_full(notes: &[(Mention, Note)]) -> String {
    word(notes, usize::MAX).0.join("\n")
}

/// The people's notes of an outcome that stand whole in its answer.
pub fn shown_in(outcome: &Outcome, answer: &[String]) -> Vec<(ItemId, i32)> {
    let mut offered: Vec<(&Item, &[Note])> = Vec::new();
    match outcome {
        Outcome::Item(detail) => offered.push((&detail.item, &detail.notes)),
        Outcome::Changed(changed) => {
            if let Did::Claim { briefing, .. } = &changed.did {
                offered.push((&changed.item, &briefing.notes));
                let related = briefing.parent.iter().chain(&briefing.tasks);
                offered.extend(related.map(|(item, notes)| (item, &notes[..])));
            }
        }
        _ => {}
    }
    let mut shown = Vec::new();
    for (item, notes) in offered {
        for note in notes.iter().filter(|note| note.author.is_human()) {
            let whole = note::within(item.key(), note, usize::MAX);
            if answer.windows(whole.len()).any(|lines| lines == whole) {
                shown.push((item.id, note.number));
            }
        }
    }
    shown
}
