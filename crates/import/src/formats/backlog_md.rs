//! Backlog.md: a folder of Markdown files with YAML front matter, and a `config.yml`.

use std::collections::{HashMap, HashSet};

use lists::Recurrence;

use crate::json::{Json, fill_rest};
use crate::row::{Link, Row, Rows, filled};
use crate::state::{Skip, State};
use crate::{Unreadable, words, yaml};

/// What `config.yml` says.
#[derive(Default)]
pub(crate) struct Config {
    /// The last of the board's statuses, whatever the team calls it.
    done: Option<String>,
    project: String,
}

impl Config {
    pub fn is_named(path: &str) -> bool {
        matches!(
            path.rsplit(['/', '\\']).next(),
            Some("config.yml" | "config.yaml" | "backlog.config.yml")
        )
    }

    pub fn read(text: &str) -> Result<Self, Unreadable> {
        let config = yaml::mapping(text, 1)?;
        let statuses: Vec<&str> = config.texts("statuses").collect();
        let is = |status: &str, state| words::status(status) == state;
        let done = statuses
            .iter()
            .rfind(|status| is(status, Some(State::Done)))
            .or_else(|| statuses.iter().rfind(|status| is(status, None)));
        Ok(Self {
            done: done.map(|status| status.to_lowercase()),
            project: lists::text::excerpt(config.text("project_name")),
        })
    }
}

fn front_matter(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start().strip_prefix("---")?.trim_start_matches(' ').strip_prefix('\n')?;
    let (matter, body) = rest.split_once("\n---")?;
    Some((matter, body.split_once('\n').map_or("", |(_, body)| body)))
}

pub(crate) fn is_one(text: &str) -> bool {
    front_matter(text).is_some_and(|(matter, _)| {
        let has = |key: &str| {
            matter.lines().any(|line| {
                line.split_once(':').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case(key))
            })
        };
        has("id") && has("title") && (has("status") || has("created_date"))
    })
}

/// Adds the task in one file. `path` may be empty.
pub(crate) fn read(
    path: &str,
    text: &str,
    config: &Config,
    rows: &mut Rows,
) -> Result<(), Unreadable> {
    let Some((matter, body)) = front_matter(text) else { return Ok(()) };
    let task = yaml::mapping(matter, 2)?;
    let mut row = Row::titled(task.text("title"));
    let id = task.text("id");
    row.alias = filled(canonical(id));
    row.global_id = row
        .alias
        .as_ref()
        .filter(|_| !config.project.is_empty())
        .map(|id| format!("{} {id}", config.project));
    let made = filled(task.text("created_date"));
    row.recurrence = Some(Recurrence { made, has_recurred: false });
    row.status(task.text("status"), state(path, &task, config));
    row.id = filled(id);
    row.section = filled(task.text("milestone"))
        .or_else(|| lies_in(path, "drafts").then(|| "Drafts".to_owned()));
    row.priority(task.text("priority"));
    task.texts("labels").for_each(|label| row.field("labels", label));
    task.texts("assignee").for_each(|name| row.field("assignee", name.trim_start_matches('@')));
    row.field("due", task.text("due_date"));
    if task.text("type") != "task" {
        row.field("type", task.text("type"));
    }
    row.parent = filled(task.any_text(&["parent_task_id", "parent"]))
        .map(|parent| Link::Name(canonical(&parent)));
    row.needs = task.texts("dependencies").map(|need| Link::Name(canonical(need))).collect();
    // The boxes between the AC and DOD markers are criteria, so they stay in the note.
    let is_marker = |line: &&str| {
        line.starts_with("<!--") && (line.ends_with(":BEGIN -->") || line.ends_with(":END -->"))
    };
    let body = body.lines().filter(|line| !is_marker(&line.trim())).collect::<Vec<_>>().join("\n");
    row.describe(body.trim().strip_prefix("## Description").unwrap_or(&body).trim());
    fill_rest(&mut row, &task, |name| ["updateddate", "ordinal"].contains(&name));
    task.count_unread("front matter", &mut rows.left_out);
    rows.push(row).map(drop)
}

/// Backlog.md gives an archived task's id to the next new one.
pub(crate) fn note_reused_ids(rows: &mut Rows) {
    let archived = rows.rows.iter().filter(|row| row.state == State::Skipped(Skip::Archived));
    let freed: HashSet<String> = archived.filter_map(|row| row.alias.clone()).collect();
    for row in &mut rows.rows {
        if let Some((recurrence, id)) = row.recurrence.as_mut().zip(row.alias.as_ref()) {
            recurrence.has_recurred = freed.contains(id);
        }
    }
}

/// A task names its milestone by an id such as `m-3`, and the milestone's own file has the title.
pub(crate) fn name_milestones(rows: &mut Rows) {
    let milestones = rows.rows.iter().filter(|row| row.state == State::Skipped(Skip::NotATask));
    let titles: HashMap<String, String> = milestones
        .filter_map(|row| Some((row.alias.clone()?, lists::text::shorten(&row.title, 200))))
        .filter(|(id, _)| id.starts_with("m-"))
        .collect();
    for section in rows.rows.iter_mut().filter_map(|row| row.section.as_mut()) {
        if let Some(title) = titles.get(&canonical(section)) {
            section.clone_from(title);
        }
    }
}

/// Whether the file is directly in this folder of the backlog, or in a folder of that.
fn lies_in(path: &str, folder: &str) -> bool {
    let mut folders = path.rsplit(['/', '\\']).skip(1);
    match folders.next() {
        Some("tasks" | "drafts") if folder == "archive" => folders.next() == Some(folder),
        own => own == Some(folder),
    }
}

fn state(path: &str, task: &Json, config: &Config) -> Option<State> {
    let id = task.text("id").to_lowercase();
    if ["doc-", "decision-"].iter().any(|prefix| id.starts_with(prefix))
        || ["docs", "decisions", "milestones"].iter().any(|folder| lies_in(path, folder))
    {
        Some(State::Skipped(Skip::NotATask))
    } else if lies_in(path, "archive") {
        Some(State::Skipped(Skip::Archived))
    } else {
        (lies_in(path, "completed") || config.done == Some(task.text("status").to_lowercase()))
            .then_some(State::Done)
    }
}

/// `BACK-100.01`, `task-100.1` and `100.1` are one id. Drafts are numbered apart.
fn canonical(id: &str) -> String {
    let (prefix, number) = id.rsplit_once('-').unwrap_or(("", id));
    let Ok(parts) = number
        .split('.')
        .map(|part| part.parse::<u64>().map(|part| part.to_string()))
        .collect::<Result<Vec<_>, _>>()
    else {
        return id.to_owned();
    };
    let series = ["draft", "doc", "decision", "m"]
        .into_iter()
        .find(|series| prefix.eq_ignore_ascii_case(series));
    format!("{}-{}", series.unwrap_or("task"), parts.join("."))
}
