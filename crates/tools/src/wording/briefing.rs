//! The answer to a claim: what the work needs to know, so that no second call is needed.

use lists::{Briefing, Item, Key, Note};

use super::{
    Reader, detail, line, names, note,
    room::{self, size, total},
};

/// Kept for the line that says where a cut body goes on.
const POINTER: usize = 70;

/// A line, and the note whose body goes under it.
struct Entry<'a> {
    line: String,
    note: Option<(Key, &'a Note)>,
}

impl<'a> Entry<'a> {
    fn plain(line: String) -> Self {
        Self { line, note: None }
    }

    fn of_note(item: &Item, note: &'a Note) -> Self {
        let under = (!note.body.is_empty()).then_some((item.key(), note));
        Self { line: note::heading(note), note: under }
    }

    /// The least room that it takes.
    fn size(&self) -> usize {
        size(&self.line) + self.note.map_or(0, |(_, note)| note::body_size(note).min(POINTER))
    }
}

pub fn word(item: &Item, briefing: &Briefing, reader: &Reader, room: usize) -> Vec<String> {
    let omitted = format!("Not all of it fits here: list with key: {} has the rest.", item.key());
    let room = room.saturating_sub(size(&omitted));
    let groups = groups(item, briefing, reader);

    // No group may crowd out the others, and no body may crowd out a line.
    let wishes: Vec<usize> = groups.iter().map(|g| g.iter().map(Entry::size).sum()).collect();
    let shares = room::share(room, &wishes);
    let mut entries = Vec::new();
    for (group, share) in groups.into_iter().zip(&shares) {
        let mut used = 0;
        entries.extend(group.into_iter().take_while(|entry| {
            used += entry.size();
            used <= *share
        }));
    }
    let spare = room.saturating_sub(entries.iter().map(Entry::size).sum());
    let whole = |entry: &Entry| entry.note.map_or(0, |(_, note)| note::body_size(note));
    let longing: Vec<_> = entries.iter().map(|e| whole(e).saturating_sub(POINTER)).collect();

    let mut lines = Vec::new();
    for (entry, extra) in entries.iter().zip(room::share(spare, &longing)) {
        let Some((key, note)) = entry.note else {
            lines.push(entry.line.clone());
            continue;
        };
        let room = if extra + POINTER >= whole(entry) { usize::MAX } else { extra };
        let (body, next) = note::body(note, 0, room);
        lines.push(note::heading_over(note, body.as_deref()));
        lines.extend(body);
        lines.extend(
            next.map(|next| format!("The note goes on: list with key: {key}, from: {next}")),
        );
    }
    debug_assert!(total(&lines) <= room);
    lines.extend((shares != wishes).then_some(omitted));
    lines
}

fn groups<'a>(item: &Item, briefing: &'a Briefing, reader: &Reader) -> [Vec<Entry<'a>>; 5] {
    let about = |item: &Item| names::item(&item.mention());
    let parent = briefing.parent.iter().flat_map(|(parent, notes)| {
        let heading = Entry::plain(format!("It is part of {}.", about(parent)));
        [heading].into_iter().chain(notes_of(parent, notes))
    });
    let questions = briefing.questions.iter().map(|question| {
        let choice = question.question.as_ref().and_then(|question| question.choice.as_ref());
        let choice = choice.map_or_else(|| "Not answered yet.".into(), detail::choice);
        Entry::plain(format!("It needs {}. {choice}", about(question)))
    });
    let requests = briefing.requests.iter().flat_map(|(request, last)| {
        let state = if request.is_open() { "still open" } else { "done" };
        let heading = Entry::plain(format!("It needs {}, which is {state}.", about(request)));
        [heading].into_iter().chain(last.iter().map(|note| Entry::of_note(request, note)))
    });
    let elsewhere = briefing.unmerged.iter().filter_map(|task| {
        let on = task
            .branch()
            .filter(|on| task.is_lost() || Some(&on.name) != reader.agent.branch.as_ref())?;
        Some(format!(
            "It needs {}, whose work you may not have: {}.",
            about(task),
            super::watch::branch(on)
        ))
    });
    let mut rest: Vec<_> = elsewhere.collect();
    if !briefing.open_subtasks.is_empty() {
        rest.push(format!(
            "Open subtasks, kept for you: {}.",
            names::items(&briefing.open_subtasks)
        ));
    }
    let fields = line::fields(item, reader.agent);
    if !line::fields_fit(&fields) {
        rest.extend(fields.into_iter().map(|field| format!("Field {field}")));
    }
    let rest = rest.into_iter().map(Entry::plain).collect();
    [
        notes_of(item, &briefing.notes),
        parent.collect(),
        questions.collect(),
        requests.collect(),
        rest,
    ]
}

fn notes_of<'a>(item: &Item, notes: &'a [Note]) -> Vec<Entry<'a>> {
    let earlier = usize::try_from(item.notes).unwrap_or_default().saturating_sub(notes.len());
    let pointer = (earlier > 0).then(|| {
        let earlier = names::counted(earlier, "earlier note");
        Entry::plain(format!("For {earlier}, list with key: {}.", item.key()))
    });
    pointer.into_iter().chain(notes.iter().map(|note| Entry::of_note(item, note))).collect()
}
