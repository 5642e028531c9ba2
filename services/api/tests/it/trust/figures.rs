//! The figures, held against a replay that reads only the public log.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use lists::Time;
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use testkit::{Script, Value, World, json};

use super::{Browser, DAY, MINUTE};
use crate::{
    admin_api::{acme, mutate, text},
    handover::{Board, Watched},
    runs::Runner,
};

/// Sums by day, person, agent and column.
type Sheet = BTreeMap<(String, String, String, String), i64>;

async fn exported(script: &Script, path: &str) -> Sheet {
    let file = text(&script.get(path).await.ok());
    let mut rows = file.lines().map(|line| Vec::from_iter(line.split(',').map(str::to_owned)));
    let (head, mut sheet) = (rows.next().unwrap(), Sheet::new());
    for row in rows {
        for (column, cell) in head.iter().zip(&row).skip(3).filter(|(_, cell)| *cell != "0") {
            sheet.insert(
                (row[0].clone(), row[1].clone(), row[2].clone(), column.clone()),
                cell.parse().unwrap(),
            );
        }
    }
    sheet
}

async fn log(script: &Script) -> Vec<Value> {
    let mut all: Vec<Value> = Vec::new();
    loop {
        let page = script.get(&format!("events?limit=1000&after={}", all.len())).await.ok();
        all.extend(page["events"].as_array().unwrap().iter().cloned());
        if page["next"].is_null() {
            return all;
        }
    }
}

/// Works back and forth from each tick and answer through its item's history, and keeps no state.
fn replay(whole: &[Value]) -> Sheet {
    let at = |event: &Value| serde_json::from_value::<Time>(event["at"].clone()).unwrap();
    let is = |event: &Value, types: &[&str]| types.contains(&event["type"].as_str().unwrap());
    // Each undo follows its change at once, and neither then counts.
    let changes = Vec::from_iter(whole.chunk_by(|one, next| one["at"] == next["at"]));
    let is_undo = |nth: usize| {
        changes.get(nth).is_some_and(|all| all.iter().any(|it| it["type"] == "undone"))
    };
    let standing = (0..changes.len()).filter(|&nth| !is_undo(nth) && !is_undo(nth + 1));
    let log = Vec::from_iter(standing.flat_map(|nth| changes[nth]).cloned());
    let mut sheet = Sheet::new();
    let mut add = |event: &Value, as_agent: bool, column: &str, amount: i64| {
        let agent = if as_agent && event["actor"]["type"] == "agent" {
            text(&event["actor"]["name"])
        } else {
            String::new()
        };
        let key = (
            at(event).date_naive().to_string(),
            text(&event["actor"]["person"]),
            agent,
            column.to_owned(),
        );
        *sheet.entry(key).or_default() += amount;
    };
    for (nth, event) in log.iter().enumerate().filter(|(_, event)| event["item"].is_object()) {
        let same = |it: &&Value| it["item"]["key"] == event["item"]["key"];
        let before = Vec::from_iter(log[..nth].iter().rev().filter(same));
        let since = |earlier: &Value| (at(event) - at(earlier)).num_seconds();
        if event["item"]["kind"] != "task" {
            let (opens, ends) = (["added", "reopened"], ["answered", "ticked", "declined"]);
            let last = before.iter().find(|it| is(it, &opens) || is(it, &ends));
            if let Some(asked) = last.filter(|it| is(event, &ends) && is(it, &opens)) {
                add(event, false, "answers", 1);
                add(event, false, "answer_seconds", since(asked));
            }
            continue;
        }
        if event["type"] != "ticked" {
            continue;
        }
        let until_next = log[nth + 1..].iter().filter(same).take_while(|it| it["type"] != "ticked");
        let after = Vec::from_iter(until_next);
        let ending = after.iter().find(|it| {
            it["type"] == "reopened"
                || (it["type"] == "reviewed" && it["details"]["accepted"] == true)
        });
        if let Some(end) = ending.filter(|it| {
            event["actor"]["type"] == "agent"
                && it["actor"]["type"] == "person"
                && it["details"]["question"].is_null()
        }) {
            add(end, false, "reviews", 1);
            add(end, false, "review_seconds", (at(end) - at(event)).num_seconds());
        }
        add(event, true, "done", 1);
        let state = after.iter().rfind(|it| is(it, &["reopened", "ticked"]));
        add(event, true, "reopened", state.is_some_and(|it| it["type"] == "reopened").into());
        if event["actor"]["type"] == "agent" {
            let verdict = after
                .iter()
                .rev()
                .chain([&event])
                .find_map(|it| it["item"]["verdict"].as_str())
                .unwrap();
            add(event, true, "judged", 1);
            add(event, true, "passed", (verdict == "checks_passed").into());
            add(event, true, "failed", (verdict == "check_failed").into());
        }
        let opened = before.iter().find(|it| is(it, &["added", "ready", "reopened"]));
        if let Some(ready) = opened.filter(|it| it["item"]["ready"] == true) {
            add(event, true, "timed", 1);
            add(event, true, "lead_seconds", since(ready));
        }
    }
    sheet.retain(|_, sum| *sum != 0);
    sheet
}

#[tokio::test]
async fn they_agree_with_an_independent_replay_of_the_log() {
    let mut columns = BTreeMap::<String, i64>::new();
    for seed in 0..3 {
        let (world, rng) = (
            World::with().nodes(2).flags(["--rate-limit=0"]).start().await,
            &mut StdRng::seed_from_u64(seed),
        );
        let script = world.script(&world.cast.dana.admin_token);
        let agents = [Watched::new(&world, "claude"), Watched::new(&world, "codex")];
        let boards = [Board::of(&world).await, Board::as_member(&world, &world.cast.sam).await];
        let (mut tasks, mut asks) = (vec![agents[0].agent.add("First").await], Vec::new());
        for _ in 0..150 {
            let (watched, board) = (agents.choose(rng).unwrap(), boards.choose(rng).unwrap());
            let (agent, task) = (&watched.agent, tasks.choose(rng).unwrap().clone());
            let ask = asks.last().unwrap_or(&task).clone();
            let post = async |key: &str, what: &str, form: &[(&str, &str)]| {
                board.send(&format!("/items/{key}/{what}"), form).await.status == 200
            };
            match rng.random_range(0..24) {
                0..3 => tasks.push(agent.add("Plain").await),
                3..5 => tasks.push(agent.ok("add", json!({ "title": "Later", "needs": task })).await.key()),
                5..7 => asks.push(agent.ok("add", json!({ "title": "Which?", "kind": "question", "options": ["A", "B"], "recommended": 1 })).await.key()),
                7..13 if !agent.call("claim", json!({ "key": task })).await.is_error => {
                    watched.is_on("main").await;
                    if let Some(outcome) = ["passed", "failed"].get(rng.random_range(0..3)) {
                        watched.tests(&world, outcome).await;
                    }
                    agent.call("tick", json!({ "key": task })).await;
                }
                13 => drop(agent.call("tick", json!({ "key": task, "done": false })).await),
                14 => drop(agent.call("assume", json!({ "key": ask })).await),
                step @ 15..21 => {
                    let before = log(&script).await.len();
                    match step {
                        15..17 => post(&ask, "answer", &[("answer", "A")]).await,
                        17 => post(&task, "review", &[("accepted", "true")]).await,
                        _ => post(&task, ["tick", "reopen"].choose(rng).unwrap(), &[]).await,
                    };
                    if log(&script).await.len() > before && rng.random_bool(0.4) {
                        board.undo().await;
                    }
                }
                21 => drop(script.get("figures").await.ok()),
                _ => world.advance(MINUTE * rng.random_range(1..900)).await,
            }
        }
        let (expected, today) =
            (replay(&log(&script).await), world.db().now().await.unwrap().date_naive());
        assert_eq!(exported(&script, "figures").await, expected, "seed {seed}");
        assert_eq!(exported(&script, "/api/v1/orgs/acme/figures").await, expected, "seed {seed}");
        let (mut last_days, from) = (expected.clone(), today.pred_opt().unwrap());
        last_days.retain(|(day, ..), _| day.parse::<NaiveDate>().unwrap() >= from);
        assert_eq!(
            exported(&script, &format!("figures?from={from}")).await,
            last_days,
            "seed {seed}"
        );

        let sum = |name: &str, of: &dyn Fn(&str) -> bool| {
            expected
                .iter()
                .filter(|((_, _, agent, column), _)| column == name && of(agent))
                .map(|it| it.1)
                .sum::<i64>()
        };
        let figures = acme(
            &script,
            "figures { total { done waitingSeconds } byAgent { agent sums { passed } } }",
        )
        .await;
        assert_eq!(
            figures["total"],
            json!({
                "done": sum("done", &|_| true),
                "waitingSeconds": (sum("answer_seconds", &|_| true) + sum("review_seconds", &|_| true)) as f64,
            })
        );
        for row in figures["byAgent"].as_array().unwrap() {
            assert_eq!(row["sums"]["passed"], sum("passed", &|agent| row["agent"] == agent));
        }
        for ((.., column), amount) in expected {
            *columns.entry(column).or_default() += amount;
        }
    }
    assert_eq!(columns.len(), 11, "some figure was never above 0: {columns:?}");
}

#[tokio::test]
async fn a_runs_cost_counts_once_and_outlasts_its_project_as_usage_does() {
    let world = World::new().await;
    let (runner, script) = (Runner::of(&world), world.script(&world.cast.dana.admin_token));
    Board::of(&world)
        .await
        .post("/runs", &[("key", &world.agent("planner").add("Long").await)])
        .await;
    for used in [100, 250] {
        let round = runner.take().await.unwrap();
        let progress =
            json!({ "usage": { "seconds": 1, "tokens": used, "microdollars": used * 10_000 } });
        for _ in 0..2 {
            runner.end(&round, progress.clone(), json!({ "is": "interrupted" })).await;
        }
        world.advance(DAY).await;
    }
    let (figures, usage) = (
        "figures { byDay { sums { tokens dollars } } byAgent { agent } }",
        "usage { nodes { project agent calls } }",
    );
    let before = [acme(&script, figures).await, acme(&script, usage).await];
    assert_eq!(
        before[0],
        json!({
            "byDay": [{ "sums": { "tokens": 100.0, "dollars": 1.0 } }, { "sums": { "tokens": 150.0, "dollars": 1.5 } }],
            "byAgent": [{ "agent": "claude" }],
        })
    );
    assert_eq!(before[1]["nodes"][0]["project"], "ledger");

    mutate(&script, r#"deleteProject(org: "acme", project: "ledger")"#).await;
    assert_eq!([acme(&script, figures).await, acme(&script, usage).await], before);
    let browser = Browser::of(&world, &world.cast.dana).await;
    browser.get("/o/acme/figures").await.says(200, "$2.50");
    browser.get("/o/acme/usage").await.says(200, "(deleted)");
    browser.get("/o/acme/figures?start=2030-01-02&end=2030-01-01").await.says(200, "after its end");
    browser.get("/o/acme/figures?end=20271-01-01").await.says(200, "That is no day");
    browser.get("/o/acme/figures?start=1970-01-01&end=9999-12-31").await.says(200, "$2.50");
}

#[tokio::test]
async fn the_last_tick_before_a_project_is_deleted_counts() {
    let world = World::new().await;
    let (claude, script) = (world.agent("claude"), world.script(&world.cast.dana.admin_token));
    claude.ok("tick", json!({ "key": claude.add("Last").await })).await;
    mutate(&script, r#"deleteProject(org: "acme", project: "ledger")"#).await;
    assert_eq!(acme(&script, "figures { total { done } }").await["total"]["done"], 1);
}
