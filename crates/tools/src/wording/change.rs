//! The answer to a write to one item. It starts with the item's key and new version.

use evidence::Verdict;
use lists::{
    Agent, Assignee, Briefing, Changed, ChoiceSource, Did, Item, KNOWN_FIELDS, Kind, Mention,
    Removed, Values, limits,
};

use super::{Reader, briefing, dates, line, names, room::total, watch};
use crate::quote::{inline, quoted};

pub fn word(changed: &Changed, reader: &Reader, room: usize) -> Vec<String> {
    let Changed { item, did, already, note_left_out, reopened_parents, ready, hold, .. } = changed;
    let key = item.key_at();
    let state = |now: &str, before: &str| format!("{key} {}.", if *already { before } else { now });
    let with = |subtasks: usize| match subtasks {
        0 => String::new(),
        _ => format!(", with {}", names::counted(subtasks, "subtask")),
    };
    let mut lines = match did {
        Did::Add { subtasks, namesake, .. } => added(item, subtasks, namesake.as_ref(), reader),
        Did::Choose { overturned, reopened } => chosen(changed, overturned.as_deref(), reopened),
        Did::Claim { taken_from, briefing } => {
            claimed(changed, taken_from.as_ref(), briefing, reader, room)
        }
        Did::Release => vec![state("released; others can take it", "was not claimed")],
        Did::Decline => vec![state("is declined", "was already declined")],
        Did::Edit { parts, removed, kept } => {
            let said = [Some(edited(item, parts, *already)), gone(removed), left_alone(kept)];
            said.into_iter().flatten().collect()
        }
        Did::Delete { subtasks } => {
            let said = state(&format!("deleted{}", with(*subtasks)), "was already deleted");
            vec![format!("{said} To bring it back, edit with delete: false.")]
        }
        Did::Restore { subtasks } => {
            vec![state(&format!("is back{}", with(*subtasks)), "was not deleted")]
        }
        Did::Tick { subtasks, .. } => {
            vec![state(&format!("is done{}", with(*subtasks)), "was already done")]
        }
        Did::Reopen => {
            vec![state("is open again", "was already open. To finish it, leave done out")]
        }
        Did::Review => vec![state("is reviewed", "was already so")],
    };
    if let Did::Tick { evidence: Some(evidence), .. } = did {
        lines.extend(watch::talk_back(evidence));
    }
    if let Did::Tick { criteria, red, .. } = did {
        lines.extend(super::forge::red(red).into_iter().chain(super::criteria::unmet(criteria)));
    }
    let verdict = item.done.as_ref().and_then(|done| done.verdict);
    if *already
        && matches!(
            (did, verdict),
            (Did::Tick { .. }, Some(Verdict::CheckFailed | Verdict::ChangedSince))
        )
    {
        lines.push("Its checks have not passed. If you changed code since, tick with done: false, claim it and tick again.".into());
    }
    lines.extend(reopened(reopened_parents));
    if *note_left_out {
        lines.push("Your note was not kept. To add it, edit with add_note.".into());
    }
    lines.extend(slips(item, did, changed.stays_with_asker, reader));
    if !ready.is_empty() {
        lines.push(format!("Now ready: {}.", names::items(ready)));
    }
    if let Did::Tick { own_parent, next_up, next_turn, .. } = did {
        lines.extend(next_turn.as_ref().map(|copy| {
            let day = copy.own_day().map(lists::day_in_words).unwrap_or_default();
            format!("It repeats: {} is the next turn, for {day}.", copy.key_at())
        }));
        lines.extend(hold.map(|why| {
            let why = why.words();
            format!("It is {why}, so by this project's gate what needs it waits for a person.")
        }));
        lines.extend(own_parent.as_ref().map(|parent| {
            format!("You hold {}, and its subtasks are done. Finish and tick it first.", parent.key)
        }));
        lines.push(self::next_up(next_up.as_ref()));
    }
    lines
}

pub(super) fn next_up(next: Option<&Mention>) -> String {
    let none = || "No other task is ready for you; list shows what is left.".into();
    next.map_or_else(none, names::next_up)
}

pub(super) fn reopened(parents: &[Mention]) -> Option<String> {
    match parents {
        [] => None,
        [parent] => Some(format!(
            "The parent {} is open again, since it has an open subtask.",
            names::item(parent)
        )),
        parents => Some(format!(
            "These parents are open again, since each has an open subtask: {}.",
            names::items(parents)
        )),
    }
}

/// What the fields that were just set were taken for. One is kept even if it won't do what was surely meant.
pub(super) fn slips(
    item: &Item,
    did: &Did,
    stays_with_asker: bool,
    reader: &Reader,
) -> Vec<String> {
    let just_set = |name: &str| {
        item.fields.get(name).filter(|_| match did {
            Did::Add { .. } => true,
            Did::Edit { parts, .. } => parts.iter().any(|part| part == name),
            _ => false,
        })
    };
    let mut lines = Vec::new();
    for field in KNOWN_FIELDS {
        lines.extend(
            just_set(field.name).and_then(|_| dates::understood(item, field.name, reader.now)),
        );
        let Values::Scale { advice, .. } = field.values else { continue };
        // "medium" is how many trackers say normal.
        let is_off_scale = |it: &String| {
            field.step_of(it).is_none() && (field.name, &*it.to_lowercase()) != ("prio", "medium")
        };
        let is_misnamed = just_set(&field.label.to_lowercase()).is_some()
            && !item.fields.contains_key(field.name);
        if just_set(field.name).is_some_and(is_off_scale) || is_misnamed {
            lines.push(advice.into());
        }
    }
    if matches!(did, Did::Add { .. } | Did::Edit { .. }) {
        lines.extend(dates::put_off_with_others(item));
    }
    if let Did::Add { unread, .. } = did
        && !unread.is_empty()
    {
        let each = unread.iter().map(|(key, name)| format!("{name} of {key}"));
        lines.push(format!("Not understood, and so only text: {}.", names::some(each, 10)));
    }
    if let Some(typed) = item.fields.get("for").filter(|_| stays_with_asker) {
        lines.push(format!(
            "No one member who can answer is called {}, and a question or request needs a person, so it waits for \
             its asker's human. For someone else, give their full name.",
            quoted(typed, 80)
        ));
    } else if let (Some(typed), Some(Assignee::Named(name))) = (just_set("for"), &item.assignee)
        && !Assignee::KNOWN_AGENTS.contains(&name.as_str())
        && *name != lists::text::fold(&reader.agent.name)
    {
        lines.push(format!(
            "No member is called {}, so it is kept for an agent of that name. Your human is for: you.",
            quoted(typed, 80)
        ));
    }
    lines
}

fn added(
    item: &Item,
    subtasks: &[Mention],
    namesake: Option<&Mention>,
    reader: &Reader,
) -> Vec<String> {
    let (key, place, title) = (item.key_at(), place(item), names::title(&item.title));
    let mut lines = vec![format!("{key} added{place}: {title}.{}", waiting(item))];
    if !subtasks.is_empty() {
        let keyed = subtasks.iter().map(|sub| format!("{} {}", sub.key, quoted(&sub.title, 40)));
        lines.push(format!("Subtasks: {}.", names::some(keyed, 30)));
    }
    lines.extend(namesake.map(|other| {
        format!("Open item {} has the same title. If it is the same work, delete one.", other.key)
    }));
    let (their_part, ours) = match item.kind() {
        Kind::Task => return lines,
        Kind::Request => ("do it", ""),
        Kind::Question => ("answer", " If nobody can be asked, assume."),
    };
    lines.push(format!("Ask the human to {their_part}: {}", reader.link_to(item.key())));
    lines.push(format!("Hold work back on it with needs. To wait, call news with wait: 45.{ours}"));
    lines
}

fn place(item: &Item) -> String {
    match (item.parent_key(), &item.section) {
        (Some(parent), _) => format!(" under {parent}"),
        (None, Some(section)) => format!(" in section {}", quoted(section, usize::MAX)),
        (None, None) => String::new(),
    }
}

fn waiting(item: &Item) -> String {
    match item.is_open() && !item.derived.waits_on.is_empty() {
        true => format!(" It waits on {}.", line::waits_on(item)),
        false => String::new(),
    }
}

fn chosen(changed: &Changed, overturned: Option<&str>, reopened: &[Mention]) -> Vec<String> {
    let key = changed.item.key_at();
    let choice = changed.item.question.as_ref().and_then(|question| question.choice.as_ref());
    let Some(choice) = choice else { return vec![format!("{key} is still open.")] };
    let text = quoted(&choice.text, 200);
    let is = if changed.already { "was already" } else { "is" };
    let mut lines = vec![match choice.source {
        ChoiceSource::Assumed => {
            format!("{key} {is} assumed: {text}. Go on; the human may still overturn it.")
        }
        ChoiceSource::Relayed => format!("{key} {is} answered: {text}, shown as relayed."),
        ChoiceSource::Given => format!("{key} {is} answered on the board: {text}."),
    }];
    lines.extend(overturned.map(|was| format!("That replaces {}.", quoted(was, 200))));
    if !reopened.is_empty() {
        lines.push(format!("Open again, to be redone: {}.", names::items(reopened)));
    }
    lines
}

fn claimed(
    changed: &Changed,
    taken_from: Option<&Agent>,
    briefing: &Briefing,
    reader: &Reader,
    room: usize,
) -> Vec<String> {
    let item = &changed.item;
    let is = if changed.already { "was already" } else { "is" };
    let title = inline(&item.title, limits::TITLE.most);
    let mut first = vec![format!("{} {is} yours: {title}", item.key_at())];
    first.extend(line::fields_in_brief(item, reader.agent));
    let mut lines = vec![first.join("  ")];
    lines.extend(item.issue.as_deref().map(super::forge::issue));
    lines.extend(
        briefing
            .branch
            .iter()
            .map(|name| format!("Call your branch {name}, which links its pull request.")),
    );
    lines.extend(taken_from.map(|holder| {
        format!("You took it from {}, who will be told.", names::agent_at_work(holder))
    }));
    if !item.derived.waits_on.is_empty() {
        lines.push(format!("It still waits on {}.", line::waits_on(item)));
    }
    let last = ["When it is done, tick it with a note of what you did.".to_owned()];
    let room = room.saturating_sub(total(&lines) + total(&last));
    lines.extend(briefing::word(item, briefing, reader, room));
    lines.extend(last);
    lines
}

fn edited(item: &Item, parts: &[String], already: bool) -> String {
    let key = item.key_at();
    if already || parts.is_empty() {
        return format!("{key} is unchanged: it was already so.");
    }
    let waits = parts.iter().any(|part| part == "needs" || part == "place");
    let waits = if waits { waiting(item) } else { String::new() };
    match parts {
        [only] if only == "note" => format!("{key} has your note."),
        [only] if only == "place" => format!("{key} has its new place{}.{waits}", place(item)),
        _ => {
            let parts = names::some(parts.iter().map(|part| names::name(part)), 12);
            format!("{key} changed: {parts}.{waits}")
        }
    }
}

/// What an edit took away, so that it can be put back.
pub(super) fn gone(removed: &Removed) -> Option<String> {
    let Removed { parent, section, needs, options, fields } = removed;
    let listed = |noun: &str, all: Vec<String>| {
        let plural = if all.len() == 1 { "" } else { "s" };
        (!all.is_empty()).then(|| format!("the {noun}{plural} {}", names::some(all.into_iter(), 8)))
    };
    let field = |(name, value)| quoted(&format!("{name}:{value}"), 60);
    let parts = [
        listed("parent", parent.iter().map(ToString::to_string).collect()),
        listed("section", section.iter().map(|name| quoted(name, 60)).collect()),
        listed("need", needs.iter().map(ToString::to_string).collect()),
        listed("option", options.iter().map(|option| quoted(option, 60)).collect()),
        listed("field", fields.iter().map(field).collect()),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("It no longer has {}.", parts.join("; ")))
}

pub(super) fn left_alone(parts: &[&str]) -> Option<String> {
    (!parts.is_empty()).then(|| {
        format!(
            "Among so many blanks, these were left as they are: {}. To clear one, send it as the \
             only blank, or give \"none\" for parent or needs.",
            parts.join(", ")
        )
    })
}
