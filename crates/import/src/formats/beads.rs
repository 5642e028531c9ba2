//! beads: `.beads/issues.jsonl`, or what `bd list --json` prints.

use lists::{Prio, Recurrence};

use crate::Unreadable;
use crate::json::{Json, comment, fill_rest};
use crate::row::{Link, Row, Rows, filled};
use crate::state::{Skip, State};
use crate::words;

#[rustfmt::skip]
const INTERNAL: &[&str] = &[
    "contenthash", "createdby", "closedat", "startedat", "sourcerepo", "compactionlevel",
    "compactedat", "compactedatcommit", "originalsize", "dependencycount", "dependentcount",
    "commentcount", "dependencies", "dependents", "owner",
];

pub(crate) fn is_one(record: &Json) -> bool {
    record.peek("_type") == "memory"
        || (record.peek("id").contains('-')
            && record.has("title")
            && (record.has("status") || record.has("issue_type")))
}

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for record in records {
        rows.push(row(record))?;
    }
    Ok(rows)
}

fn row(issue: &Json) -> Row {
    let mut row = Row::titled(issue.text("title"));
    row.id = filled(issue.text("id"));
    row.global_id = row.id.clone();
    let (status, kind) =
        (issue.text("status").to_lowercase(), issue.text("issue_type").to_lowercase());
    // A list that was written by hand looks the same, and the next one has a T-1 as well.
    let is_genuine = !kind.is_empty();
    let made = filled(issue.peek("created_at"));
    row.recurrence = (!is_genuine).then_some(Recurrence { made, has_recurred: false });
    // Its name would also match a plain `type`.
    let record = issue.fields().find(|&(name, _)| name == "_type").map(|(_, kind)| kind.read());
    let is_task = kind != "message" && kind != "memory" && record.is_none_or(|it| it == "issue");
    let state = match words::status(&status).unwrap_or_default() {
        State::Open | State::Done if !is_task => State::Skipped(Skip::NotATask),
        state => state,
    };
    row.status(&status.replace('_', " "), Some(state));
    let priority = issue.text("priority");
    match priority.trim_start_matches(['P', 'p']) {
        "0" => row.rank(Prio::Urgent),
        "1" => row.rank(Prio::High),
        "2" => {}
        "3" | "4" => row.rank(Prio::Low),
        _ => row.priority(priority),
    }
    if kind != "task" {
        row.field("type", kind);
    }
    for (field, name) in [("due", "due_at"), ("link", "external_ref")] {
        row.field(field, issue.text(name));
    }
    row.describe(issue.text("description"));
    let parts = [
        ("Design", "design"),
        ("Acceptance criteria", "acceptance_criteria"),
        ("Notes", "notes"),
        ("Why it was closed", "close_reason"),
    ];
    for (heading, name) in parts {
        row.describe_under(heading, &issue.get(name).map(Json::to_markdown).unwrap_or_default());
    }
    issue.list("comments").iter().for_each(|it| comment(&mut row, it));
    row.parent = filled(issue.text("parent")).map(Link::Name);
    issue.list("dependencies").iter().for_each(|dependency| link(&mut row, dependency));
    fill_rest(&mut row, issue, |name| INTERNAL.contains(&name) && (is_genuine || name != "owner"));
    row
}

fn link(row: &mut Row, dependency: &Json) {
    let named = match dependency.is_object() {
        true => dependency.any_text(&["depends_on_id", "id"]),
        false => dependency.read(),
    };
    let link = Link::Name(named.to_owned());
    match dependency.any_text(&["dependency_type", "type"]).to_lowercase().as_str() {
        "parent-child" if row.parent.as_ref().is_none_or(|own| *own == link) => {
            row.parent = Some(link);
        }
        "" | "blocks" | "conditional-blocks" | "waits-for" => row.needs.push(link),
        other => row.field(&lists::text::shorten(other, lists::limits::FIELD_NAME.most), named),
    }
}
