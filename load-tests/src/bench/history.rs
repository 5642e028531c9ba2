//! A made-up history: ten events for each task, by four people and their agents, over 90 days.

use chrono::TimeDelta;
use lists::{Event, ItemId, Key, Letter, Time};
use testkit::json;

use super::tasks;

pub const KEY_SEED: i64 = 7;
pub const EVENTS_OF_A_TASK: usize = 10;
pub const DAYS: i64 = 90;

pub fn key(task: usize) -> Key {
    Key { list: Letter::BACKLOG, id: ItemId::nth(KEY_SEED, task as i32) }
}

/// The events of the `task`th of `tasks`, the last of which is done by `end`.
pub fn of_task(task: usize, tasks: usize, end: Time) -> Vec<Event> {
    let began = end - TimeDelta::days(DAYS - 1)
        + TimeDelta::seconds((DAYS - 2) * 86_400 * task as i64 / tasks as i64);
    let person = json!({ "id": task % 4 + 1, "name": (["Dana", "Sam", "Kim", "Noor"][task % 4]) });
    let agent = json!({ "is": "agent", "session": "0000beef", "name": (["claude", "codex", "cursor"][task % 3]), "person": person });
    let human = json!({ "is": "person", "id": person["id"], "name": person["name"] });
    let verdict = if task.is_multiple_of(7) { "check_failed" } else { "checks_passed" };
    let (ready, judged) =
        (json!({ "ready": true }), json!({ "verdict": verdict, "branch": "main" }));
    let claimed = json!({ "type": "claimed", "taken_from": null });
    let story = [
        (&human, json!({ "type": "added" }), &ready),
        (
            &human,
            json!({ "type": "edited", "parts": ["prio"], "values": ["high"], "was": [""] }),
            &ready,
        ),
        (&human, json!({ "type": "moved", "to": "backlog / Now" }), &ready),
        (&agent, claimed.clone(), &ready),
        (&agent, json!({ "type": "noted", "summary": "The totals are rounded twice" }), &ready),
        (&agent, json!({ "type": "released" }), &ready),
        (&agent, claimed, &ready),
        (&agent, json!({ "type": "ticked", "note": "Rounded once, with a test" }), &judged),
        (&human, json!({ "type": "reviewed", "accepted": true }), &judged),
        (&human, json!({ "type": "noted", "summary": "Thanks" }), &judged),
    ];
    let event = |(nth, (actor, what, about))| {
        let item = json!({ "key": key(task), "title": tasks::title(task), "about": about });
        let (seq, at) =
            (task * EVENTS_OF_A_TASK + nth + 1, began + TimeDelta::minutes(20 * nth as i64));
        serde_json::from_value(
            json!({ "seq": seq, "at": at, "actor": actor, "item": item, "what": what }),
        )
        .expect("an event")
    };
    story.into_iter().enumerate().map(event).collect()
}
