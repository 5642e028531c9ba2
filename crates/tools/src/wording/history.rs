//! What changed in an item or a project, newest first.

use lists::{Count, Cursor, Event, History, What};

use super::{
    event, names,
    room::{fitting, size},
};

/// Kept for the last line, which says how to go on.
const CLOSING: usize = 110;

pub fn word(history: &History, room: usize) -> Vec<String> {
    let of = history.item.as_ref().map_or_else(|| "the project".into(), names::item);
    if history.events.is_empty() {
        return vec![format!("History of {of}: nothing yet.")];
    }
    let heading = format!("History of {of}, newest first:");
    let mut lines: Vec<_> = history.events.iter().map(entry).collect();
    // One long message may pass the room; the news then waits for the next reply.
    let shown = fitting(&lines, room.saturating_sub(size(&heading) + CLOSING)).max(1);
    lines.truncate(shown);
    lines.insert(0, heading);

    let cut = &history.events[shown..];
    let next = cut.first().map(|event| Cursor::Event(event.seq)).or_else(|| history.next.clone());
    lines.extend(next.map(|next| {
        let older =
            names::count(Count { number: history.older.number + cut.len(), ..history.older });
        let key: String =
            history.item.iter().map(|item| format!("key: {}, ", item.key.key)).collect();
        format!("{older} older not shown. List again with history: true, {key}from: {next}")
    }));
    lines
}

fn entry(event: &Event) -> String {
    let line = format!("- {}: {}", names::time(event.at), event::sentence(event, None));
    match &event.what {
        What::Message { text, .. } => event::with_message(&line, text, ""),
        _ => line,
    }
}
