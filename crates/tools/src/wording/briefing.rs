//! The answer to a claim: what the work needs to know, so that no second call is needed.

use lists::{Briefing, Item, Key, Note, limits};

use super::{
    Reader, attempts, detail, line, names, note,
    room::{self, size, total},
};
use crate::quote::inline;

/// Kept for the line that says where a cut body goes on.
const POINTER: usize = 70;

/// A line, and the note whose body goes under it.
struct Entry<'a> {
    line: String,
    note: Option<(Key, &'a Note)>,
    /// Where a group has too little room, its entries of the highest rank go first.
    rank: usize,
}

impl<'a> Entry<'a> {
    fn plain(line: String) -> Self {
        Self { line, note: None, rank: 0 }
    }

    fn of_note(item: &Item, note: &'a Note) -> Self {
        let under = (!note.body.is_empty()).then_some((item.key(), note));
        Self { line: note::heading(note), note: under, rank: 0 }
    }

    fn body_size(&self) -> usize {
        self.note.map_or(0, |(_, note)| note::body_size(note))
    }

    /// The least room that it takes.
    fn size(&self) -> usize {
        size(&self.line) + self.body_size().min(POINTER)
    }

    /// The further room that its whole body would take.
    fn longing(&self) -> usize {
        self.body_size().saturating_sub(POINTER)
    }

    fn lines(&self, extra: usize) -> Vec<String> {
        let room = if extra >= self.longing() { usize::MAX } else { extra };
        self.note.map_or_else(|| vec![self.line.clone()], |(key, it)| note::within(key, it, room))
    }
}

pub fn word(item: &Item, briefing: &Briefing, reader: &Reader, room: usize) -> Vec<String> {
    let omitted = format!("Not all of it fits here: list with key: {} has the rest.", item.key());
    let room = room.saturating_sub(size(&omitted));
    let groups = groups(item, briefing, reader);

    // No group may crowd out the others, and no body may crowd out a line.
    let sum = |group: &Vec<Entry>, of: fn(&Entry) -> usize| group.iter().map(of).sum::<usize>();
    let wishes: Vec<_> = groups.iter().map(|group| sum(group, |entry| entry.size())).collect();
    let shares = room::share(room, &wishes);
    let groups: Vec<_> =
        groups.into_iter().zip(&shares).map(|(all, &room)| fit(all, room)).collect();
    let used: usize = groups.iter().map(|group| sum(group, |entry| entry.size())).sum();
    let longings: Vec<_> = groups.iter().map(|group| sum(group, |it| it.longing())).collect();

    let mut lines = Vec::new();
    for (group, spare) in groups.iter().zip(room::share(room.saturating_sub(used), &longings)) {
        let extras = room::share(spare, &group.iter().map(Entry::longing).collect::<Vec<_>>());
        lines.extend(group.iter().zip(extras).flat_map(|(entry, extra)| entry.lines(extra)));
    }
    debug_assert!(total(&lines) <= room);
    lines.extend((shares != wishes).then_some(omitted));
    lines
}

/// The entries that `room` holds, lowest rank first, in the order that they had.
fn fit(group: Vec<Entry>, room: usize) -> Vec<Entry> {
    let mut entries: Vec<_> = group.into_iter().enumerate().collect();
    entries.sort_by_key(|(_, entry)| entry.rank);
    let mut used = 0;
    entries.retain(|(_, entry)| {
        used += entry.size();
        used <= room
    });
    entries.sort_by_key(|(at, _)| *at);
    entries.into_iter().map(|(_, entry)| entry).collect()
}

fn about(item: &Item) -> String {
    names::item(&item.mention())
}

fn groups<'a>(item: &Item, briefing: &'a Briefing, reader: &Reader) -> [Vec<Entry<'a>>; 8] {
    let (mut earlier, placed) = earlier_tries(item, &briefing.notes, reader);
    earlier.extend(briefing.evidence.iter().flat_map(super::watch::left_behind).map(Entry::plain));
    earlier.extend(briefing.pulls.iter().flat_map(super::forge::pull).map(Entry::plain));
    let parent = briefing.parent.iter().flat_map(|(parent, notes)| {
        let heading = Entry::plain(format!("It is part of {}.", about(parent)));
        [heading].into_iter().chain(notes_of(parent, notes, &[]))
    });
    let questions = briefing.questions.iter().map(|question| {
        let choice = question.question.as_ref().and_then(|question| question.choice.as_ref());
        let without =
            if question.is_declined() { "A person said no." } else { "Not answered yet." };
        let choice = choice.map_or_else(|| without.into(), detail::choice);
        Entry::plain(format!("It needs {}. {choice}", about(question)))
    });
    let requests = briefing.requests.iter().flat_map(|(request, last)| {
        let state = match request.is_open() {
            true => "still open",
            false if request.is_declined() => "declined",
            false => "done",
        };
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
        earlier,
        notes_of(item, &briefing.notes, &placed),
        super::criteria::asked(&briefing.criteria).into_iter().map(Entry::plain).collect(),
        parent.collect(),
        questions.collect(),
        requests.collect(),
        briefing.tasks.iter().flat_map(|(task, notes)| findings(task, notes)).collect(),
        rest,
    ]
}

/// Why it was opened again and who had it since, each with the note that tells more. Also gives
/// the numbers of those notes.
fn earlier_tries<'a>(
    item: &Item,
    notes: &'a [Note],
    reader: &Reader,
) -> (Vec<Entry<'a>>, Vec<i32>) {
    let numbered = |number: Option<i32>| notes.iter().find(|note| Some(note.number) == number);
    let reopening = item.reopened.iter().map(|again| match numbered(again.note()) {
        Some(why) => (format!("{}, for this reason:", attempts::reopened_by(again)), Some(why)),
        None => (attempts::reopening(again), None),
    });
    let interruptions = item.interruptions.iter().rev();
    let interruptions =
        interruptions.map(|it| (attempts::interruption(it, reader.agent), numbered(it.note)));

    let (mut entries, mut placed) = (Vec::new(), Vec::new());
    for (line, note) in reopening.chain(interruptions) {
        entries.push(Entry::plain(line));
        entries.extend(note.map(|note| Entry::of_note(item, note)));
        placed.extend(note.map(|note| note.number));
    }
    entries.extend(attempts::built_on(item).map(|flag| Entry::plain(format!("It was {flag}."))));
    (entries, placed)
}

/// The item's notes, but for those `placed` elsewhere and the closing notes of undone ticks.
fn notes_of<'a>(item: &Item, notes: &'a [Note], placed: &[i32]) -> Vec<Entry<'a>> {
    let current: Vec<_> = notes.iter().filter(|note| !item.has_outlived(note)).collect();
    let earlier = usize::try_from(item.notes).unwrap_or_default().saturating_sub(current.len());
    let pointer = (earlier > 0).then(|| {
        let earlier = names::counted(earlier, "earlier note");
        Entry::plain(format!("For {earlier}, list with key: {}.", item.key()))
    });
    let shown = current.iter().enumerate().filter(|(_, note)| !placed.contains(&note.number));
    // The first note says what the work is. After it and people's, the newer the better.
    let entry = |(at, note): (usize, &&'a Note)| {
        let rank = if note.number == 1 || note.author.is_human() { 0 } else { current.len() - at };
        Entry { rank, ..Entry::of_note(item, note) }
    };
    pointer.into_iter().chain(shown.map(entry)).collect()
}

/// What a needed task found out. Every task is named before any has a note, and has its closing
/// note before any has a finding.
fn findings<'a>(task: &Item, notes: &'a [Note]) -> Vec<Entry<'a>> {
    let state = match &task.done {
        Some(_) if task.is_lost() => "which no longer counts as done".to_owned(),
        Some(done) => format!("done by {}", names::actor(&done.by)),
        None => "which is still open".to_owned(),
    };
    let pointer = (task.notes > 0).then(|| {
        format!(" It has {}: list with key: {}.", names::counted(task.notes, "note"), task.key())
    });
    let heading = format!("It needs {}, {state}.{}", about(task), pointer.unwrap_or_default());
    let mut entries = vec![Entry::plain(heading)];

    let closing = task.done.as_ref().and_then(|done| done.note.as_ref());
    if let Some(summary) = closing.filter(|_| !notes.iter().any(|note| task.closed_with(note))) {
        let line = format!("Its closing note: {}", inline(summary, limits::SUMMARY.most));
        entries.push(Entry { rank: 1, ..Entry::plain(line) });
    }
    for (at, note) in notes.iter().enumerate().filter(|(_, note)| !task.has_outlived(note)) {
        let rank = if task.closed_with(note) { 1 } else { 1 + notes.len() - at };
        entries.push(Entry { rank, ..Entry::of_note(task, note) });
    }
    entries
}
