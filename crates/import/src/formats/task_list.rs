//! A JSON list of tasks in any ordinary shape, such as Ralph's `prd.json` or Claude Code's.
//!
//! The tasks may be an array, lie under any key, be keyed by their ids, or be in named groups.

use std::collections::BTreeMap;

use lists::text::shorten;

use crate::Unreadable;
use crate::json::{Json, fields_of, fill_as};
use crate::row::{Link, Row, Rows, filled};
use crate::sheet::{Column, Signs, status_among, title_rank};
use crate::state::State;
use crate::words::{self, squeezed};

/// Keys that say no more than that tasks follow.
#[rustfmt::skip]
const TASKS: &[&str] = &[
    "tasks", "todos", "items", "stories", "userstories", "issues", "tickets", "features", "cards",
    "workitems", "actionitems", "tasklist", "todolist", "bugs",
];
const SUBTASKS: &[&str] = &["subtasks", "children", "subitems", "checklist", "checkitems"];
/// Keys over things that have a name and are not work.
#[rustfmt::skip]
const NOT_TASKS: &[&str] = &[
    "users", "people", "authors", "contributors", "team", "statuses", "attachments", "files",
    "links", "metadata", "meta", "config", "settings", "history", "log", "annotations", "risks",
];

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let top = Within::default();
    match records {
        [only] if only.is_object() && !is_lone_task(only) => top.group(only, &mut rows)?,
        _ => top.list(records.iter().map(|record| (None, record)).collect(), &mut rows)?,
    }
    Ok(rows)
}

/// Whether a record has tasks of its own, which no tracker's flat list has.
pub(crate) fn has_subtasks(record: &Json) -> bool {
    title(record).is_some() && SUBTASKS.iter().any(|key| record.has_list(key))
}

/// Whether a file's one object is a task, and not what holds the tasks.
pub(crate) fn is_lone_task(object: &Json) -> bool {
    let is_subtasks = |list: &Listed<'_>| SUBTASKS.contains(&squeezed(list.key).as_str());
    is_surely_task(object) && lists_in(object).iter().all(is_subtasks)
}

/// The field that is likeliest to be the title. A description is, if nothing else is.
fn title(task: &Json) -> Option<(&str, &Json)> {
    let rank = |name| title_rank(name).or((squeezed(name) == "description").then_some(usize::MAX));
    let texts = fields_of(task).filter(|(_, value)| matches!(value, Json::Scalar(..)));
    let ranked = texts.filter_map(|(name, value)| Some((rank(name)?, name, value)));
    ranked.min_by_key(|&(rank, ..)| rank).map(|(_, name, value)| (name, value))
}

fn has_state(task: &Json) -> bool {
    fields_of(task).any(|(name, _)| matches!(Column::named(name), Column::Status | Column::Done))
}

/// Anything may have a name or a description, so with only those a task needs a state.
fn is_surely_task(object: &Json) -> bool {
    let is_vague = |name| ["name", "description"].contains(&squeezed(name).as_str());
    title(object).is_some_and(|(name, _)| !is_vague(name) || has_state(object))
}

/// What lies under one key, each with its own key if it is in a map.
struct Listed<'a> {
    key: &'a str,
    entries: Vec<(Option<&'a str>, &'a Json)>,
}

/// The fields of an object that are, or lead to, lists of tasks.
fn lists_in(object: &Json) -> Vec<Listed<'_>> {
    let listed = |(key, value)| Listed { key, entries: entries(value) };
    let is_open = |(key, value): &(&str, &Json)| {
        matches!(value, Json::List(_) | Json::Object(_)) && may_hold_tasks(key)
    };
    fields_of(object).filter(is_open).map(listed).filter(Listed::has_tasks).collect()
}

fn may_hold_tasks(key: &str) -> bool {
    use Column::{Archived, Cancelled, Done, Other, Section};
    matches!(Column::named(key), Other | Done | Cancelled | Archived | Section)
        && !NOT_TASKS.contains(&squeezed(key).as_str())
}

fn entries(value: &Json) -> Vec<(Option<&str>, &Json)> {
    let is_map = value.is_object()
        && value.fields().all(|(_, entry)| entry.is_object())
        && value.fields().any(|(_, entry)| title(entry).is_some());
    match is_map {
        true => value.fields().map(|(id, entry)| (Some(id), entry)).collect(),
        false => value.elements().iter().map(|entry| (None, entry)).collect(),
    }
}

impl Listed<'_> {
    fn has_tasks(&self) -> bool {
        let key = squeezed(self.key);
        let says_so = [TASKS, SUBTASKS].iter().any(|keys| keys.contains(&key.as_str()))
            || words::status(self.key).is_some()
            || words::status(&key).is_some()
            || ["inprogress", "now", "next", "later", "ideas"].contains(&key.as_str());
        self.entries.iter().any(|&(_, entry)| match entry {
            Json::Scalar(..) => says_so,
            _ if is_surely_task(entry) || (says_so && title(entry).is_some()) => true,
            _ => !lists_in(entry).is_empty(),
        })
    }
}

/// Where in the file a list lies.
#[derive(Clone, Default)]
struct Within {
    section: Option<String>,
    state: Option<State>,
    parent: Option<usize>,
}

impl Within {
    fn under(&self, name: &str) -> Self {
        let path = self.section.iter().map(String::as_str).chain([name]).collect::<Vec<_>>();
        Self {
            section: Some(shorten(&path.join(" / "), lists::limits::SECTION_NAME.most)),
            state: words::state_of_place(name).or(self.state),
            parent: self.parent,
        }
    }

    /// Reads the lists in an object that is not itself a task.
    fn group(&self, group: &Json, rows: &mut Rows) -> Result<(), Unreadable> {
        let lists = lists_in(group);
        let is_keyed = group.fields().all(|(_, entry)| is_lone_task(entry));
        if is_keyed {
            return self.list(entries(group), rows);
        }
        let has_several = lists.len() > 1;
        for Listed { key, entries } in lists {
            let is_name = has_several && !["tasks", "items"].contains(&squeezed(key).as_str());
            match is_name || words::state_of_place(key).is_some() {
                true => self.under(key).list(entries, rows)?,
                false => self.list(entries, rows)?,
            }
        }
        Ok(())
    }

    fn list(&self, entries: Vec<(Option<&str>, &Json)>, rows: &mut Rows) -> Result<(), Unreadable> {
        let status = status_key(entries.iter().map(|&(_, entry)| entry));
        for (key, entry) in entries {
            let lists = lists_in(entry);
            let is_subtasks = |list: &Listed<'_>| SUBTASKS.contains(&squeezed(list.key).as_str());
            let is_task = lists.is_empty()
                || (title(entry).is_some() && (has_state(entry) || lists.iter().any(is_subtasks)));
            if is_task {
                self.task(key, entry, lists, status, rows)?;
            } else if let Some(name) = title(entry).map(|(_, name)| name.read()).or(key) {
                self.under(name).group(entry, rows)?;
            } else {
                self.group(entry, rows)?;
            }
        }
        Ok(())
    }

    fn task(
        &self,
        key: Option<&str>,
        task: &Json,
        subtasks: Vec<Listed<'_>>,
        status: Option<(&str, Column)>,
        rows: &mut Rows,
    ) -> Result<(), Unreadable> {
        let mut row = Row::titled(match task {
            Json::Scalar(..) => task.read(),
            _ => title(task).map_or("", |(_, title)| title.read()),
        });
        row.state = self.state.unwrap_or_default();
        row.parent = self.parent.map(Link::Row);
        let role = |name: &str| match status {
            _ if subtasks.iter().any(|list| list.key == name) => Column::Bookkeeping,
            Some((key, role)) if key == name => role,
            _ => Column::named(name),
        };
        fill_as(&mut row, task, role);
        if row.state == State::Open && !has_state(task) {
            row.state = row.section.as_deref().and_then(words::state_of_place).unwrap_or_default();
        }
        match (&row.id, key.and_then(filled)) {
            (None, key) => row.id = key,
            (Some(_), key) => row.alias = key.or(row.alias),
        }
        row.place_under(self.section.as_deref());
        let state = Some(row.state).filter(|&state| state != State::Open);
        let below = Self { section: row.section.clone(), state, parent: Some(rows.push(row)?) };
        subtasks.into_iter().try_for_each(|list| below.list(list.entries, rows))
    }
}

/// The key that holds the tasks' status under a name that we don't know.
fn status_key<'a>(tasks: impl Iterator<Item = &'a Json>) -> Option<(&'a str, Column)> {
    let mut unknown: BTreeMap<&str, Signs> = BTreeMap::new();
    for (name, value) in tasks.flat_map(fields_of) {
        match Column::named(name) {
            Column::Status => return None,
            Column::Other if title_rank(name).is_none() => {
                unknown.entry(name).or_default().add(value.seen());
            }
            _ => {}
        }
    }
    status_among(unknown.into_iter().map(|(name, signs)| (name, name, signs)))
}
