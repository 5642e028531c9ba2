//! What people decided while no session was there to hear it.

use lists::{Decision, Picture, Seq, limits};

use super::{
    detail, names, note,
    room::{size, total},
};
use crate::quote::inline;

const HEADING: &str = "Decided while no agent was listening:";
const MORE: &str = "More decisions wait: call list again.";
const NO_ROOM: &str = "A person's decisions wait to be heard: call list again.";
pub const AFTER_NO: &str = "What needs it goes on waiting. Don't do it another way unasked.";
/// For the body of a note that came with a decision.
const NOTE_ROOM: usize = 1_500;

/// The `listing`, worded for the room that is left, with the picture's decisions under it; and the
/// events of those decisions. They leave `kept` of `room` free.
pub fn under(
    listing: impl Fn(usize) -> Vec<String>,
    picture: &Picture,
    room: usize,
    kept: usize,
) -> (Vec<String>, Vec<Seq>) {
    if picture.decisions.is_empty() {
        return (listing(room), Vec::new());
    }
    let (decided, told) = word(picture, room / 3);
    let lines = [listing(room.saturating_sub(total(&decided))), decided].concat();
    if total(&lines) + kept <= room {
        return (lines, told);
    }
    // The rules and the instructions took the room, and the next picture comes without them.
    let lines = listing(room.saturating_sub(size(NO_ROOM)));
    ([lines, vec![NO_ROOM.to_owned()]].concat(), Vec::new())
}

/// The first is told even if it passes `room`.
fn word(picture: &Picture, room: usize) -> (Vec<String>, Vec<Seq>) {
    let (mut lines, mut told) = (vec![HEADING.to_owned()], Vec::new());
    let mut more = picture.more_decisions;
    for decision in &picture.decisions {
        let own = one(decision);
        if !told.is_empty() && total(&lines) + total(&own) + size(MORE) > room {
            more = true;
            break;
        }
        lines.extend(own);
        told.extend(decision.item.done.as_ref().map(|done| done.seq));
    }
    lines.extend(more.then(|| MORE.to_owned()));
    (lines, told)
}

fn one(Decision { item, note }: &Decision) -> Vec<String> {
    let choice = item.question.as_ref().and_then(|question| question.choice.as_ref());
    let done = item.done.as_ref().map(|done| {
        let is_below = note.as_ref().is_some_and(|note| item.closed_with(note));
        let said = done.note.as_ref().filter(|_| !is_below);
        let said = said.map(|summary| format!(": {}", inline(summary, limits::SUMMARY.most)));
        let did = if done.declined { "Declined" } else { "Done" };
        format!("{did} by {}{}", names::actor(&done.by), said.as_deref().unwrap_or("."))
    });
    let how = choice.map(detail::choice).or(done).unwrap_or_default();
    let line = format!("- {}. {how}", names::item(&item.mention()));
    let note = note.iter().flat_map(|note| note::within(item.key(), note, NOTE_ROOM));
    [line].into_iter().chain(note).collect()
}
