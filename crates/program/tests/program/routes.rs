//! The server's side, with reports that no program of ours would send.

use testkit::{Value, World, json};

use crate::kit::{has, lacks};

const REPORTS: &str = "/api/v1/projects/acme/ledger/reports";

fn run(id: &str, at: &str, command: &str, outcome: &str) -> Value {
    let checks = json!([{"command": command, "kind": "test", "outcome": outcome}]);
    json!({"id": id, "at": at, "seen": {"type": "run", "checks": checks}})
}

#[tokio::test]
async fn a_report_past_a_limit_is_refused_by_name() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let now = "2026-01-01T00:00:00Z";
    for (batch, limit) in [
        (json!({"reports": vec![run("a", now, "pytest", "passed"); 101]}), "at most 100 reports"),
        (json!({"reports": [run("a", now, "pytest\nDana (human)", "passed")]}), "one line"),
        (json!({"place": {"head": "--output=x"}}), "full id"),
    ] {
        let answer = script.post(REPORTS, batch).await;
        assert_eq!(answer.status, 422);
        has(&answer.body.to_string(), limit);
    }
}

#[tokio::test]
async fn a_clock_that_is_ahead_keeps_the_order_of_runs() {
    let world = World::new().await;
    let claude = world.agent("claude").with_header("crewlist-session", "one");
    let script = world.script(&world.cast.dana.token).with("crewlist-session", "one");
    let key = claude.add("Export").await;
    let reports = [
        run("z", "2999-01-01T00:00:00Z", "pytest", "passed"),
        run("a", "2999-01-01T00:00:01Z", "pytest", "failed"),
        run("old", "0000-01-01T00:00:00Z", "make test", "ran"),
    ];
    script.post(REPORTS, json!({"watching": true, "reports": reports})).await.ok();
    claude.ok("tick", json!({ "key": key })).await;
    has(&claude.ok("list", json!({ "key": key })).await.text, "A check failed");
}

#[tokio::test]
async fn a_strangers_pass_is_not_the_tickers_evidence() {
    let world = World::new().await;
    let as_session = |name: &str, token: &str| {
        let agent = world.agent("claude").with_token(token).with_header("crewlist-session", name);
        (agent, world.script(token).with("crewlist-session", name))
    };
    let (first, first_reports) = as_session("same-key", &world.cast.dana.token);
    let (second, second_reports) = as_session("same-key", &world.cast.sam.token);
    let key = first.add("Export").await;
    first.ok("claim", json!({ "key": key })).await;
    let passed = run("a", "2999-01-01T00:00:00Z", "pytest", "passed");
    first_reports.post(REPORTS, json!({"watching": true, "reports": [passed]})).await.ok();

    second_reports.post(REPORTS, json!({"watching": true})).await.ok();
    second.ok("tick", json!({"key": key, "force": true})).await;
    let item = second.ok("list", json!({ "key": key })).await.text;
    has(&item, "No test run seen");
    lacks(&item, "pytest");
}

#[tokio::test]
async fn the_first_releases_program_is_told_to_upgrade_and_vouches_for_nothing() {
    let world = World::new().await;
    let claude = world.agent("claude").with_header("crewlist-session", "one");
    let old = world.script(&world.cast.dana.token).with("crewlist-session", "one");
    let old = old.with("user-agent", "crewlist/0.1.0");
    let key = claude.add("Export").await;
    let reports = [run("a", "2999-01-01T00:00:00Z", "pytest hunter2", "passed")];
    let batch =
        json!({"watching": true, "place": {"branch": "feat"}, "reports": reports, "want": "brief"});
    has(&old.post(REPORTS, batch).await.body.to_string(), "too old to report checks");

    claude.ok("tick", json!({ "key": key })).await;
    let item = claude.ok("list", json!({ "key": key })).await.text;
    has(&item, "Nothing reported\n  The crewlist program on the agent's computer is too old");
    lacks(&item, "hunter2");
    let refused = old.post("/api/v1/projects/acme/ledger/branches", json!({"tasks": []})).await;
    assert_eq!(refused.body["code"], "program_outdated");
}
