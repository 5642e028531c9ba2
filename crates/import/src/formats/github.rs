//! GitHub issues, from `gh issue list --json` or the REST API. Any field but the title may be missing.

use lists::Prio;
use serde_json::Value;

use crate::Unreadable;
use crate::json::Record;
use crate::row::{Link, Row, Rows, Skip, State, filled};
use crate::words;

/// What a search result, a project's items and a GraphQL answer keep their issues under.
const WRAPPERS: [&str; 8] =
    ["issues", "items", "nodes", "edges", "node", "data", "repository", "search"];

/// The issues in a record: itself, or those that it wraps.
pub(crate) fn issues(record: &Value) -> Vec<&Value> {
    let is_issue = record.has("title") && !record.at("issues").is_array();
    match WRAPPERS.into_iter().find(|name| !is_issue && record.has(name)) {
        Some(name) => record.list(name).iter().flat_map(issues).collect(),
        None => vec![record],
    }
}

pub(crate) fn read(records: &[Value]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for issue in records.iter().flat_map(issues) {
        rows.push(row(issue))?;
    }
    Ok(rows)
}

fn row(issue: &Value) -> Row {
    let mut row = Row::titled(issue.text("title"));
    // An item of a project holds its issue.
    let content = Some(issue.at("content")).filter(|content| content.is_object()).unwrap_or(issue);
    let link = content.any_text(&["html_url", "url"]);
    row.id = filled(content.text("number")).map(|number| format!("#{number}"));
    row.global_id = filled(web_address(&link));
    let status = issue.any_text(&["state", "status"]);
    row.status(&status, Some(state(issue, &status, &link)));
    row.priority(&issue.text("priority"));
    row.section = filled(issue.text("milestone"));
    row.field("link", link);
    row.field("type", issue.any_text(&["type", "issueType"]));
    for label in issue.texts("labels") {
        priority_in(&label).into_iter().for_each(|priority| row.rank(priority));
        row.field("labels", label);
    }
    issue
        .texts("assignees")
        .iter()
        .chain(&issue.texts("assignee"))
        .for_each(|login| row.field("assignee", login));
    row.describe(&content.any_text(&["body", "description"]));
    for comment in issue.list("comments") {
        row.comment(
            &comment.text("body"),
            &comment.any_text(&["author", "user"]),
            &comment.text("created_at"),
        );
    }
    row.parent = link_to(issue.at("parent"))
        .or_else(|| filled(web_address(&issue.text("parent_issue_url"))).map(Link::Name));
    row.needs = issue.list("blockedBy").iter().filter_map(link_to).collect();
    row
}

fn state(issue: &Value, status: &str, link: &str) -> State {
    let is_closed = status.eq_ignore_ascii_case("closed")
        || issue.flag("closed")
        || (status.is_empty() && issue.text("closed_at").starts_with('2'));
    if issue.has("pull_request") || link.rsplit('/').nth(1) == Some("pull") {
        State::Skipped(Skip::PullRequest)
    } else if is_closed
        && matches!(
            words::squeezed(&issue.text("state_reason")).as_str(),
            "notplanned" | "duplicate"
        )
    {
        State::Skipped(Skip::Cancelled)
    } else if is_closed || issue.flag("done") || issue.flag("completed") {
        State::Done
    } else {
        words::status(status).unwrap_or_default()
    }
}

/// `gh` and the API give different addresses for one issue.
fn web_address(link: &str) -> String {
    link.replacen("//api.github.com/repos/", "//github.com/", 1)
}

fn link_to(issue: &Value) -> Option<Link> {
    let by_number = || filled(issue.text("number")).map(|number| format!("#{number}"));
    filled(web_address(&issue.any_text(&["html_url", "url"]))).or_else(by_number).map(Link::Name)
}

/// GitHub has no priority, so teams use labels: `P1`, `priority: high`.
fn priority_in(label: &str) -> Option<Prio> {
    let words = words::words(label);
    let is_about_priority = words.iter().any(|word| word == "prio" || word == "priority")
        || words.len() == 1 && words[0].starts_with(['p', 'u']);
    words::priority(label).filter(|_| is_about_priority)
}
