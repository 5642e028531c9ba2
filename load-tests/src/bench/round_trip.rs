//! A full project goes out as an export and comes back the same, in bounded memory.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Write},
    path::Path,
};

use reqwest::{Body, Client};
use testkit::{Process, Value, json};

use super::{
    Options, history,
    measure::{peak_memory, thousands, timed},
    table::{Table, Target},
    tasks,
};
use crate::{
    rig::Rig,
    site::{Site, Team},
};

pub async fn run(rig: &Rig, options: &Options, table: &mut Table) {
    let count = options.size(100_000, 100);
    let site = Site::new(rig).await;
    let teams = site.teams(2, 1).await;
    let [made, first, second] =
        ["made", "first", "second"].map(|name| site.installation.folder().join(name));
    write_export(&made, count);
    let mut node = site.installation.serve().await;
    import(&node, &teams[0], &made, count).await;
    node.terminate().await;
    site.settle().await;

    let node = site.installation.serve().await;
    let out = timed(export(&node, &teams[0], &first)).await;
    let exporting = peak_memory(&node);
    let back = timed(import(&node, &teams[1], &first, count)).await;
    export(&node, &teams[1], &second).await;
    let events = count * history::EVENTS_OF_A_TASK;
    // Each import adds one event of its own.
    assert_eq!(
        same_lines(&first, &second),
        count + events + 1,
        "items and events that came back the same"
    );

    let size = first.metadata().expect("a file").len() as f64 / 1e6;
    let name = format!(
        "{} items and {} events out and back the same: peak memory",
        thousands(count),
        thousands(events)
    );
    table.figure(&name, peak_memory(&node), "MB", Target::AtMost(500.0));
    table.note("… until the export had ended", exporting, "MB");
    table.note("… the file", size, "MB");
    table.note("… the export", out / 1e3, "s");
    table.note("… the import", back / 1e3, "s");
}

/// Every task is done and has two notes, and all but one in five need the one before.
fn write_export(path: &Path, count: usize) {
    let (mut file, end) = (BufWriter::new(File::create(path).expect("a file")), chrono::Utc::now());
    let project = json!({ "key_seed": history::KEY_SEED.to_string(), "keys_used": count });
    let item = |task: usize| {
        let note = |summary| json!({ "summary": summary, "body": format!("{summary}: {}.", tasks::title(task + 1)), "by": "Dana", "at": end });
        let needs = Vec::from_iter((!task.is_multiple_of(5)).then(|| history::key(task - 1)));
        json!({
            "key": history::key(task), "serial": task, "version": 4, "title": tasks::title(task), "section": format!("Part {}", task / 500),
            "fields": { "prio": "high" }, "needs": needs, "notes": [note("The totals are rounded twice"), note("Rounded once, with a test")],
            "done": { "by": "claude for Dana", "at": end, "event": task * history::EVENTS_OF_A_TASK + 8, "note": "Rounded once, with a test" },
            "added_at": end, "changed_at": end,
        })
    };
    let event = |it: lists::Event| {
        let item = it.item.expect("an item");
        json!({ "number": it.seq, "at": it.at, "by": it.actor.full_name(), "key": item.key, "title": item.title, "about": item.about, "what": it.what })
    };
    let mut list = |start: String, values: &mut dyn Iterator<Item = Value>| {
        values.enumerate().try_for_each(|(nth, value)| {
            writeln!(file, "{}{value}", if nth == 0 { &start } else { "," })
        })
    };
    list(format!(r#"{{"crewlist":1,"project":{project},"items":["#), &mut (0..count).map(item))
        .expect("room");
    list(
        r#"],"history":["#.into(),
        &mut (0..count).flat_map(|task| history::of_task(task, count, end)).map(event),
    )
    .expect("room");
    file.write_all(b"]}").and_then(|()| file.flush()).expect("room");
}

fn url(node: &Process, team: &Team, rest: &str) -> String {
    format!("{}/api/v1/projects/{}/{rest}", node.url, team.project.path())
}

async fn import(node: &Process, team: &Team, path: &Path, count: usize) {
    let body = Body::from(tokio::fs::File::open(path).await.expect("a file"));
    let request = Client::new().post(url(node, team, "import")).bearer_auth(&team.token).body(body);
    let answer: Value = request.send().await.expect("an answer").json().await.expect("JSON");
    assert_eq!((&answer["added"], &answer["warnings"]), (&json!(count), &json!([])), "{answer}");
}

async fn export(node: &Process, team: &Team, path: &Path) {
    let mut file = BufWriter::new(File::create(path).expect("a file"));
    let mut answer = Client::new()
        .get(url(node, team, "export"))
        .bearer_auth(&team.token)
        .send()
        .await
        .expect("an answer");
    while let Some(piece) = answer.chunk().await.expect("a whole export") {
        file.write_all(&piece).expect("room");
    }
    file.flush().expect("room");
}

/// An export has one item or event to a line. Gives how many are equal, place by place.
fn same_lines(first: &Path, second: &Path) -> usize {
    let lines = |path| {
        let all = BufReader::new(File::open(path).expect("a file"))
            .lines()
            .map(|line| line.expect("a line"));
        all.filter(|line| line.starts_with(r#"{"key""#) || line.starts_with(r#"{"number""#))
    };
    lines(first)
        .zip(lines(second))
        .filter(|(one, other)| one.trim_end_matches(',') == other.trim_end_matches(','))
        .count()
}
