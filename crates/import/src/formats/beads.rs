//! beads: `.beads/issues.jsonl`, or what `bd list --json` prints.

use lists::Prio;
use serde_json::Value;

use crate::Unreadable;
use crate::json::{Record, text_of};
use crate::row::{Link, Row, Rows, Skip, State, filled};
use crate::words;

pub(crate) fn is_one(record: &Value) -> bool {
    let has_bead_id = record.at("id").as_str().is_some_and(|id| id.contains('-'));
    record.text("_type") == "memory"
        || (has_bead_id
            && record.has("title")
            && (record.has("status") || record.has("issue_type")))
}

pub(crate) fn read(records: &[Value]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for record in records {
        rows.push(row(record))?;
    }
    Ok(rows)
}

fn row(issue: &Value) -> Row {
    let mut row = Row::titled(issue.text("title"));
    row.id = filled(issue.text("id"));
    row.global_id = row.id.clone();
    let (status, kind) =
        (issue.text("status").to_lowercase(), issue.text("issue_type").to_lowercase());
    let is_task = kind != "message"
        && kind != "memory"
        && issue.get("_type").is_none_or(|kind| kind == "issue");
    let state = match words::status(&status).unwrap_or_default() {
        State::Open | State::Done if !is_task => State::Skipped(Skip::NotATask),
        state => state,
    };
    row.status(&status.replace('_', " "), Some(state));
    row.rank(match issue.text("priority").trim_start_matches(['P', 'p']) {
        "0" => Prio::Urgent,
        "1" => Prio::High,
        "3" | "4" => Prio::Low,
        word => words::priority(word).unwrap_or(Prio::Normal),
    });
    if kind != "task" {
        row.field("type", kind);
    }
    issue.texts("labels").iter().for_each(|label| row.field("labels", label));
    for (field, name) in [("assignee", "assignee"), ("due", "due_at"), ("link", "external_ref")] {
        row.field(field, issue.text(name));
    }
    row.describe(&issue.text("description"));
    let parts = [
        ("Design", "design"),
        ("Acceptance criteria", "acceptance_criteria"),
        ("Notes", "notes"),
        ("Why it was closed", "close_reason"),
    ];
    for (heading, name) in parts {
        row.describe_under(heading, &issue.text(name));
    }
    for comment in issue.list("comments") {
        row.comment(
            &comment.any_text(&["text", "body"]),
            &comment.text("author"),
            &comment.text("created_at"),
        );
    }
    row.parent = filled(issue.text("parent")).map(Link::Name);
    for dependency in issue.list("dependencies") {
        let named = if dependency.is_object() {
            dependency.any_text(&["depends_on_id", "id"])
        } else {
            text_of(dependency)
        };
        match dependency.any_text(&["dependency_type", "type"]).to_lowercase().as_str() {
            "parent-child" => row.parent = row.parent.or(Some(Link::Name(named))),
            "" | "blocks" | "conditional-blocks" | "waits-for" => row.needs.push(Link::Name(named)),
            _ => {}
        }
    }
    row
}
