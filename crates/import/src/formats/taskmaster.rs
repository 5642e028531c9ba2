//! Task Master's `tasks.json`: `{tasks}`, or `{tag: {tasks}}`.

use serde_json::Value;

use crate::Unreadable;
use crate::json::Record;
use crate::row::{Link, Row, Rows, filled};

/// Each tag's name and tasks. A file from before tags holds what later became `master`.
fn tags(record: &Value) -> Vec<(&str, &[Value])> {
    if record.at("tasks").is_array() {
        return vec![("master", record.list("tasks"))];
    }
    let tags =
        record.as_object().into_iter().flatten().filter(|(_, tag)| tag.at("tasks").is_array());
    tags.map(|(name, tag)| (name.as_str(), tag.list("tasks"))).collect()
}

pub(crate) fn is_one(record: &Value) -> bool {
    !tags(record).is_empty()
        || record.has("testStrategy")
        || (record.has("subtasks") && record.has("title"))
}

pub(crate) fn read(records: &[Value]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    let mut tags: Vec<_> = records.iter().flat_map(tags).collect();
    if tags.is_empty() {
        tags.push(("master", records));
    }
    let has_several = tags.len() > 1;
    for (name, tasks) in tags {
        let name = lists::text::excerpt(name);
        // Ids start again in each tag.
        let prefix = if name == "master" { String::new() } else { format!("{name}:") };
        let tag = Tag { prefix, section: has_several.then_some(name) };
        tag.read(tasks, None, &mut rows)?;
    }
    Ok(rows)
}

struct Tag {
    prefix: String,
    section: Option<String>,
}

impl Tag {
    fn read(
        &self,
        tasks: &[Value],
        parent: Option<(usize, &str)>,
        rows: &mut Rows,
    ) -> Result<(), Unreadable> {
        // In a subtask a bare number is a sibling, and "3.2" is task 3's second.
        let full = |id: &str| match parent {
            Some((_, parent)) if !id.contains('.') => format!("{parent}.{id}"),
            _ => format!("{}{id}", self.prefix),
        };
        for (position, task) in tasks.iter().enumerate() {
            let own = filled(task.text("id")).unwrap_or_else(|| (position + 1).to_string());
            let id = lists::text::shorten(&full(&own), 150);
            let mut row = row(task);
            row.id = Some(id.clone());
            row.section = self.section.clone();
            row.parent = parent.map(|(parent, _)| Link::Row(parent));
            row.needs =
                task.texts("dependencies").iter().map(|need| Link::Name(full(need))).collect();
            let index = rows.push(row)?;
            self.read(task.list("subtasks"), Some((index, &id)), rows)?;
        }
        Ok(())
    }
}

fn row(task: &Value) -> Row {
    let mut row =
        Row::titled(task.as_str().map_or_else(|| task.any_text(&["title", "name"]), str::to_owned));
    row.status(&task.text("status"), None);
    row.priority(&task.text("priority"));
    row.field("assignee", task.text("assignee"));
    task.texts("tags").iter().for_each(|tag| row.field("labels", tag));
    row.describe(&task.text("description"));
    for (heading, name) in [
        ("Details", "details"),
        ("Acceptance criteria", "acceptanceCriteria"),
        ("Test strategy", "testStrategy"),
    ] {
        row.describe_under(heading, &task.texts(name).join("\n"));
    }
    row
}
