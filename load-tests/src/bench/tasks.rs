//! The tasks that projects are filled with.

use std::ops::Range;

use testkit::{Agent, Value, json};

use super::measure::call;

const VERBS: [&str; 5] = ["Fix", "Add", "Refactor", "Document", "Test"];
const AREAS: [&str; 7] = [
    "login form",
    "billing export",
    "search index",
    "upload queue",
    "settings page",
    "audit log",
    "rate limiter",
];
const AT_ONCE: usize = 10_000;

/// Most of its words are in many other titles.
pub fn title(n: usize) -> String {
    format!("{} the {} handling of edge case {n}", VERBS[n % 5], AREAS[n % 7])
}

/// Of every ten, three are open, and one of those waits on another.
pub fn plan(numbers: Range<usize>) -> Value {
    let task = |n: usize| {
        let mut task = json!({ "ref": format!("t{n}"), "title": title(n), "done": n % 10 >= 3 });
        if matches!(n % 10, 2 | 5) {
            task["needs"] = json!([format!("t{}", n - 1)]);
        }
        if n.is_multiple_of(7) {
            task["fields"] = json!({ "prio": "high" });
        }
        task
    };
    let source = format!("plan from {}", numbers.start);
    json!({ "source": source, "items": numbers.map(task).collect::<Vec<_>>() })
}

pub async fn fill(agent: &Agent, count: usize) {
    for start in (0..count).step_by(AT_ONCE) {
        call(agent, "import", plan(start..count.min(start + AT_ONCE))).await;
    }
}

/// The keys of the tasks on the first page of those that are ready.
pub async fn ready(agent: &Agent) -> Vec<String> {
    let page = call(agent, "list", json!({ "status": "ready" })).await;
    let lines = page.answer().lines().filter_map(|line| line.trim_start().strip_prefix("[ ] "));
    lines.map(|line| line[..6].to_owned()).collect()
}
