//! Task Master's `tasks.json`: `{tasks}`, or `{tag: {tasks}}`.

use crate::Unreadable;
use crate::json::{Json, fill_rest};
use crate::row::{Link, Row, Rows, filled};

/// Each tag's name and tasks. A file from before tags holds what later became `master`.
fn tags(record: &Json) -> Vec<(&str, &[Json])> {
    if record.has_list("tasks") {
        return vec![("master", record.list("tasks"))];
    }
    let tags = record.fields().filter(|(_, tag)| tag.has_list("tasks"));
    tags.map(|(name, tag)| (name, tag.list("tasks"))).collect()
}

/// Many other files keep their tasks under `tasks`, with other ids or other lists beside them.
pub(crate) fn is_one(record: &Json) -> bool {
    let is_task = |task: &&Json| task.peek("id").parse::<u64>().is_ok() && task.has("title");
    let has_its_keys = |task: &&Json| task.has("status") || task.has("dependencies");
    let tasks: Vec<&Json> = tags(record).into_iter().flat_map(|(_, tasks)| tasks).collect();
    let lists = record.fields().filter(|(_, value)| matches!(value, Json::List(_))).count();
    record.has("testStrategy")
        || tasks.iter().any(|task| task.has("testStrategy"))
        || (lists <= 1 && tasks.iter().all(is_task) && tasks.iter().any(has_its_keys))
}

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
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
        tasks: &[Json],
        parent: Option<(usize, Option<&str>)>,
        rows: &mut Rows,
    ) -> Result<(), Unreadable> {
        // In a subtask a bare number is a sibling, and "3.2" is task 3's second.
        let full = |id: &str| match parent {
            Some((_, Some(parent))) if !id.contains('.') => format!("{parent}.{id}"),
            _ => format!("{}{id}", self.prefix),
        };
        for task in tasks {
            let id = filled(task.text("id")).map(|own| lists::text::shorten(&full(&own), 150));
            let mut row = row(task);
            row.id.clone_from(&id);
            row.parent = parent.map(|(parent, _)| Link::Row(parent));
            row.needs = task.texts("dependencies").map(|need| Link::Name(full(need))).collect();
            fill_rest(&mut row, task, |name| {
                ["subtasks", "parentid", "parenttaskid"].contains(&name)
            });
            row.place_under(self.section.as_deref());
            let index = rows.push(row)?;
            self.read(task.list("subtasks"), Some((index, id.as_deref())), rows)?;
        }
        Ok(())
    }
}

fn row(task: &Json) -> Row {
    let title = if task.is_object() { task.any_text(&["title", "name"]) } else { task.read() };
    let mut row = Row::titled(title);
    row.describe(task.text("description"));
    for (heading, name) in [
        ("Details", "details"),
        ("Acceptance criteria", "acceptanceCriteria"),
        ("Done when (test strategy)", "testStrategy"),
    ] {
        row.describe_under(heading, &task.get(name).map(Json::to_markdown).unwrap_or_default());
    }
    row
}
