//! The fields of a JSON object that its reader did not ask for, read as the cells of a sheet are.

use super::Json;
use crate::row::Row;
use crate::sheet::{Column, Filling, title_rank};
use crate::state::State;
use crate::words::squeezed;

/// The fields of a task. Jira's and JSON:API's answers keep most of them one level down.
pub(crate) fn fields_of(task: &Json) -> impl Iterator<Item = (&str, &Json)> {
    task.fields().flat_map(|(name, value)| {
        let is_inlined = value.is_object() && ["fields", "attributes"].contains(&name);
        let own = (!is_inlined).then_some((name, value));
        value.fields().filter(move |_| is_inlined).chain(own)
    })
}

/// Puts each field of which nothing was read where its name says. `internal` are the [`squeezed`]
/// names of what only the tracker has a use for, which stay unread.
pub(crate) fn fill_rest(row: &mut Row, task: &Json, internal: impl Fn(&str) -> bool) {
    let role = |name: &str| match internal(&squeezed(name)) {
        true => Column::Bookkeeping,
        false => Column::named(name),
    };
    fill_as(row, task, role);
}

pub(crate) fn fill_as(row: &mut Row, task: &Json, role: impl Fn(&str) -> Column) {
    let mut filling = Filling::of(row);
    for (name, value) in fields_of(task).filter(|(_, value)| !value.is_touched()) {
        match (role(name), value) {
            (Column::Bookkeeping, _) | (_, Json::Null) => {}
            // Some trackers give only how many there are.
            (Column::Comment, Json::Scalar(count, _)) if count.parse::<u32>().is_ok() => {}
            (Column::Comment, _) => value.elements().iter().for_each(|it| comment(filling.row, it)),
            (role @ (Column::Needs | Column::Blocks | Column::Parent), _) => {
                value.elements().iter().for_each(|it| filling.put(role, name, reference(it)));
            }
            (role @ (Column::Labels | Column::Assignee), _) => {
                value.elements().iter().for_each(|it| filling.put(role, name, it.read()));
            }
            (Column::Other, Json::Scalar(..)) if title_rank(name).is_some() => {
                filling.row.describe(value.read());
            }
            (role, Json::Scalar(..)) => filling.put(role, name, value.read()),
            (role, _) if role != Column::Other && !value.seen().is_empty() => {
                filling.put(role, name, value.read());
            }
            (Column::Due, _) if value.has("date") || value.has("dateTime") => {
                filling.put(Column::Due, name, value.any_text(&["date", "dateTime"]));
            }
            _ => filling.row.describe_under(name, &value.to_markdown()),
        }
    }
    filling.finish();
    if let State::Skipped(_) = row.state {
        task.set_aside();
    }
}

fn reference(link: &Json) -> &str {
    match link.any_text(&["id", "key", "task_id"]) {
        "" => link.read(),
        id => id,
    }
}

pub(crate) fn comment(row: &mut Row, comment: &Json) {
    match comment.any_text(&["text", "body", "content", "comment", "description", "message"]) {
        "" => row.comment(&comment.to_markdown(), "", ""),
        text => row.comment(
            text,
            comment.any_text(&["author", "user", "by"]),
            comment.any_text(&["created_at", "created", "date", "at", "entry"]),
        ),
    }
}
