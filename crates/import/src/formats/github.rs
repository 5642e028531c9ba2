//! GitHub issues, from `gh issue list --json` or the REST API. Any field but the title may be missing.

use lists::{Prio, Recurrence};

use crate::Unreadable;
use crate::json::{Json, comment, fill_rest};
use crate::row::{Link, Row, Rows, filled};
use crate::state::{Skip, State};
use crate::words;

#[rustfmt::skip]
const INTERNAL: &[&str] = &[
    "nodeid", "user", "author", "authorassociation", "locked", "activelockreason", "closedat",
    "closedby", "reactions", "reactiongroups", "subissuessummary", "issuedependenciessummary",
    "performedviagithubapp", "score", "draft", "ispinned", "repository", "content",
];

/// What a search result, a project's items and a GraphQL answer keep their issues under.
const WRAPPERS: [&str; 8] =
    ["issues", "items", "nodes", "edges", "node", "data", "repository", "search"];

/// The issues in a record: itself, or those that it wraps.
fn issues(record: &Json) -> Vec<&Json> {
    let is_issue = record.has("title") && !record.has_list("issues");
    match WRAPPERS.into_iter().find(|name| !is_issue && record.has(name)) {
        Some(name) => record.list(name).iter().flat_map(issues).collect(),
        None => vec![record],
    }
}

pub(crate) fn is_one(record: &Json) -> bool {
    issues(record).iter().any(|issue| {
        issue.has("title")
            && (["number", "url", "html_url"].iter().any(|name| issue.has(name))
                || issue.get("content").is_some_and(Json::is_object)
                || matches!(issue.peek("state"), "OPEN" | "CLOSED"))
    })
}

pub(crate) fn read(records: &[Json]) -> Result<Rows, Unreadable> {
    let mut rows = Rows::default();
    for issue in records.iter().flat_map(issues) {
        rows.push(row(issue))?;
    }
    Ok(rows)
}

fn row(issue: &Json) -> Row {
    let mut row = Row::titled(issue.text("title"));
    // An item of a project holds its issue.
    let content = issue.get("content").filter(|content| content.is_object()).unwrap_or(issue);
    let link = content.any_text(&["html_url", "url"]);
    row.id = filled(content.text("number")).map(|number| format!("#{number}"));
    row.global_id = filled(web_address(link));
    // Any other address may be that of a page which several tasks are about.
    row.recurrence = (!link.contains("/issues/")).then(Recurrence::default);
    let status = issue.any_text(&["state", "status"]);
    row.status(status, Some(state(issue, status, link)));
    row.section = filled(issue.text("milestone"));
    row.field("link", link);
    row.field("type", issue.any_text(&["type", "issueType"]));
    row.priority(issue.text("priority"));
    for label in issue.texts("labels") {
        priority_in(label).into_iter().for_each(|priority| row.rank(priority));
        row.field("labels", label);
    }
    row.describe(content.any_text(&["body", "description"]));
    if issue.has_list("comments") {
        issue.list("comments").iter().for_each(|it| comment(&mut row, it));
    }
    row.parent = issue
        .get("parent")
        .and_then(link_to)
        .or_else(|| filled(web_address(issue.text("parent_issue_url"))).map(Link::Name));
    row.needs = issue.list("blockedBy").iter().filter_map(link_to).collect();
    let is_numbered = row.id.is_some() || issue.has("content");
    fill_rest(&mut row, issue, |name| {
        INTERNAL.contains(&name) || name.ends_with("url") || (is_numbered && name == "id")
    });
    row
}

fn state(issue: &Json, status: &str, link: &str) -> State {
    let is_closed = issue.flag("closed")
        || status.eq_ignore_ascii_case("closed")
        || (status.is_empty() && issue.peek("closed_at").starts_with('2'));
    let reason = words::squeezed(issue.peek("state_reason"));
    if reason == "completed" {
        issue.text("state_reason");
    }
    if issue.has("pull_request") || link.rsplit('/').nth(1) == Some("pull") {
        State::Skipped(Skip::PullRequest)
    } else if is_closed && matches!(reason.as_str(), "notplanned" | "duplicate") {
        State::Skipped(Skip::Cancelled)
    } else if is_closed {
        State::Done
    } else {
        words::status(status).unwrap_or_default()
    }
}

/// `gh` and the API give different addresses for one issue.
fn web_address(link: &str) -> String {
    link.replacen("//api.github.com/repos/", "//github.com/", 1)
}

fn link_to(issue: &Json) -> Option<Link> {
    let by_number = || filled(issue.text("number")).map(|number| format!("#{number}"));
    filled(web_address(issue.any_text(&["html_url", "url"]))).or_else(by_number).map(Link::Name)
}

/// GitHub has no priority, so teams use labels: `P1`, `priority: high`.
fn priority_in(label: &str) -> Option<Prio> {
    let words = words::words(label);
    let is_about_priority = words.iter().any(|word| word == "prio" || word == "priority")
        || words.len() == 1 && words[0].starts_with(['p', 'u']);
    words::priority(label).filter(|_| is_about_priority)
}
