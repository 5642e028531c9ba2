//! The tool's own answer, for each kind of outcome.

use itertools::Itertools;
use lists::{Agent, Cursor, How, Kind, List, Mention, Outcome, View};

use super::{Reader, change, detail, history, import, names, picture, room::fit};
use crate::quote::{inline, quoted};

pub fn word(outcome: &Outcome, from: Option<&Cursor>, reader: &Reader, room: usize) -> Vec<String> {
    match outcome {
        Outcome::Items(listing) => picture::word(listing, reader, room),
        Outcome::Item(item) => detail::word(item, from, reader, room),
        Outcome::History(events) => history::word(events, room),
        Outcome::Changed(changed) => change::word(changed, reader, room),
        Outcome::BulkChanged(changed) => super::bulk::word(changed, reader, room),
        Outcome::Imported(imported) => import::word(imported),
        Outcome::Lists(lists) => all_lists(lists),
        Outcome::Views(views) => all_views(views, reader, room),
        Outcome::PolicySet => vec!["The project's rules are as asked.".into()],
        Outcome::News => vec!["No news since your last call.".into()],
        Outcome::NothingToClaim { tasks, requests, questions } => {
            vec![nothing_to_claim(*tasks, *requests, *questions)]
        }
        Outcome::NothingThere => vec![
            "Nothing to claim: no such task is ready for you. See why with list, or claim any by giving no arguments.".into(),
        ],
        Outcome::ReleasedAll(items) => vec![released(items)],
        Outcome::Sent { to, crossed: true, .. } => {
            vec![sent(to), "It crossed a message of theirs, which is in your news.".into()]
        }
        Outcome::Sent { to, ended: false, .. } => vec![sent(to)],
        Outcome::Sent { to, ended: true, .. } => vec![format!(
            "The agent {} has ended, and hears this only if it resumes. To reach the next, leave \
             a note on an item: edit with add_note.",
            names::some(to.iter().map(names::agent), 12)
        )],
        Outcome::SentToPerson(person) => vec![format!(
            "Sent. It waits for {} on the board. If work depends on an answer, add a question.",
            names::name(&person.name)
        )],
        Outcome::ListChanged { list, how } => {
            let said = arranged("List", &list.name, how);
            vec![match how {
                How::Removed => said,
                _ => format!("{said} Its letter is {0}; add to it with kind: {0}.", list.letter),
            }]
        }
        Outcome::SectionChanged { list, name, is_parked, how } => {
            let kept = match how {
                How::Removed => " Its items stay.",
                How::Parked => "",
                _ if *is_parked => " It is parked.",
                _ => "",
            };
            let section = format!("In {}, section", names::name(&list.name));
            vec![format!("{}{kept}", arranged(&section, name, how))]
        }
        Outcome::ViewChanged { view, how } => {
            let mut lines = vec![arranged("View", &view.name, how)];
            if *how != How::Removed {
                lines.push(format!("It is {}.", describe(view)));
                lines.push(format!("Give the human its link: {}", reader.link_to_view(&view.name)));
            }
            lines
        }
    }
}

fn arranged(thing: &str, name: &str, how: &How) -> String {
    let name = quoted(name, usize::MAX);
    match how {
        How::Added => format!("{thing} {name} added."),
        How::Renamed { from } => format!("{thing} {} is now {name}.", quoted(from, usize::MAX)),
        How::Moved => format!("{thing} {name} moved."),
        How::Parked => format!("{thing} {name} is parked: none of its tasks is ready."),
        How::Unparked => format!("{thing} {name} is parked no more."),
        How::Changed => format!("{thing} {name} changed."),
        How::Removed => format!("{thing} {name} removed."),
        How::Unchanged => format!("{thing} {name} is already there, unchanged."),
    }
}

fn all_lists(lists: &[List]) -> Vec<String> {
    let line = |List { letter, name, open, done }: &List| {
        // A No closes a question or request too.
        let closed = if letter.kind() == Kind::Task { "done" } else { "closed" };
        format!("  {letter}  {}  ({open} open, {done} {closed})", names::name(name))
    };
    let last = "See one with list and kind.".to_owned();
    ["Lists:".to_owned()].into_iter().chain(lists.iter().map(line)).chain([last]).collect()
}

fn all_views(views: &[View], reader: &Reader, room: usize) -> Vec<String> {
    if views.is_empty() {
        return vec!["No saved views. If the human asks for one, give name and layout.".into()];
    }
    let name = |view: &View| quoted(&view.name, usize::MAX);
    let whole = |view: &View| {
        format!("  {}: {}  {}", name(view), describe(view), reader.link_to_view(&view.name))
    };
    let mut lines: Vec<_> =
        ["Views:".to_owned()].into_iter().chain(views.iter().map(whole)).collect();
    if super::room::total(&lines) > room {
        lines = vec!["Views (for one's link, call view with its name):".into()];
        lines.extend(views.iter().map(|view| format!("  {}", name(view))));
    }
    fit(lines, room, |left| format!("And {left} more, on the board: {}", reader.link()))
}

/// `a board of status ready, prio:high, grouped by for`
fn describe(view: &View) -> String {
    let filter = &view.filter;
    let named =
        |word: &str, text: &Option<String>| Some(format!("{word} {}", quoted(text.as_ref()?, 80)));
    let fields = filter.fields.iter().map(|(name, value)| inline(&format!("{name}:{value}"), 60));
    let columns = view.columns.iter().map(|column| inline(column, 40));
    let parts = [
        Some(format!(
            "a {} of {} items",
            view.layout.word(),
            filter.status.map_or("open", |s| s.word())
        )),
        filter.kind.as_ref().map(|letter| format!("in list {}", inline(letter, 80))),
        named("under", &filter.section),
        (fields.len() > 0).then(|| format!("with {}", names::some(fields, 6))),
        named("matching", &filter.find),
        named("grouped by", &view.group_by),
        named("sorted by", &view.sort),
        (columns.len() > 0).then(|| format!("columns {}", names::some(columns, 12))),
    ];
    parts.into_iter().flatten().join(", ")
}

fn nothing_to_claim(tasks: i32, requests: i32, questions: i32) -> String {
    let for_people = [(requests, "request"), (questions, "question")].into_iter();
    let for_people = for_people.filter(|(count, _)| *count > 0);
    let for_people = match for_people.map(|(n, noun)| names::counted(n, noun)).join(" and ") {
        none if none.is_empty() => none,
        open => format!(" The human has {open} open."),
    };
    match tasks {
        0 => format!(
            "Nothing to claim: the backlog has no open task.{for_people} Record new work with add."
        ),
        _ => format!(
            "Nothing to claim: no task is ready for you ({tasks} open, but taken, waiting or for \
             someone else).{for_people} See why with list, or wait with news, wait: 45."
        ),
    }
}

fn released(items: &[Mention]) -> String {
    match items {
        [] => "You held nothing, so nothing changed.".into(),
        _ => format!("{} released; others can take over.", names::items(items)),
    }
}

fn sent(to: &[Agent]) -> String {
    let to = names::some(to.iter().map(names::agent), 12);
    format!("Sent to {to}, to be heard on their next call. For a reply, call news with wait: 45.")
}
