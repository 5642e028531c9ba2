//! Taskwarrior: what `task export` prints.

use lists::Prio;

use crate::Unreadable;
use crate::json::{Json, comment, fill_rest};
use crate::row::{Row, Rows, filled};
use crate::state::{Skip, State};

/// An `id` changes whenever other tasks are done, and is 0 for all of those.
const INTERNAL: &[&str] = &["id", "entry", "end", "urgency", "mask", "imask", "rtype", "parent"];

pub(crate) fn is_one(record: &Json) -> bool {
    ["uuid", "description", "status"].iter().all(|name| record.has(name)) && !record.has("title")
}

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for task in records {
        let mut row = Row::titled(task.text("description"));
        row.global_id = filled(task.text("uuid"));
        row.id.clone_from(&row.global_id);
        // The pattern of a recurring task stands beside the tasks that were made from it.
        let is_pattern = task.peek("status") == "recurring";
        row.status(task.text("status"), is_pattern.then_some(State::Skipped(Skip::NotATask)));
        match task.text("priority") {
            "H" => row.rank(Prio::High),
            "M" => {}
            "L" => row.rank(Prio::Low),
            other => row.priority(other),
        }
        row.section = filled(task.text("project"));
        task.list("annotations").iter().for_each(|annotation| comment(&mut row, annotation));
        fill_rest(&mut row, task, |name| INTERNAL.contains(&name));
        rows.push(row)?;
    }
    Ok(rows)
}
