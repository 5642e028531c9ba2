//! Since you left, and the chart's days.

use std::time::{Duration, SystemTime};

use sqlx::AssertSqlSafe;
use testkit::{World, json};

use super::Board;

const MIGRATION: &str = include_str!("../../../../../migrations/0017_conversation.sql");
const MINUTE: Duration = Duration::from_secs(60);

impl Board {
    /// As the board's script reports it, for the page as it now is.
    async fn is_present(&self, present: &str) {
        let page = self.page("").await;
        let form = [("through", page.after("data-seq=\"")), ("present", present)];
        self.send("PUT", "/visit", &form).await.ok();
    }
}

#[tokio::test]
async fn only_a_long_absence_replaces_the_one_before() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    let finish = async |title| claude.ok("tick", json!({ "key": claude.add(title).await })).await;
    finish("Before any visit").await;
    dana.page("/").await.lacks("Since you left");

    dana.is_present("yes").await;
    finish("While watching").await;
    dana.page("/activity").await.lacks("Since you left");
    dana.is_present("yes").await;

    // The laptop's lid is closed, and the browser says nothing more.
    world.advance(16 * MINUTE).await;
    finish("Overnight").await;
    dana.page("/").await.has("1 finished").has("Overnight").lacks("While watching");
    dana.is_present("yes").await;
    dana.is_present("").await;
    finish("Over coffee").await;
    dana.is_present("yes").await;
    dana.page("/").await.has("2 finished");
    Board::of(&world, &world.cast.sam).await.page("/").await.lacks("Since you left");

    world.advance(16 * MINUTE).await;
    dana.page("/").await.lacks("Since you left");
}

#[tokio::test]
async fn the_summary_counts_what_still_stands_and_catching_up_clears_only_what_was_shown() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    dana.is_present("").await;
    let mut keys = Vec::new();
    for number in 0..7 {
        keys.push(claude.add(&format!("Task {number}")).await);
        claude.ok("tick", json!({ "key": keys[number] })).await;
    }
    claude.ok("tick", json!({ "key": keys[0], "done": false })).await;
    dana.post(&format!("/items/{}/tick", claude.add("My own").await), &[]).await;
    for title in ["Left lying", "Taken up again"] {
        keys.push(claude.add(title).await);
        claude.ok("claim", json!({ "key": keys.last() })).await;
    }
    world.advance(60 * MINUTE).await;
    world.agent("codex").ok("claim", json!({ "key": keys.last() })).await;

    let home = dana.page("/").await;
    home.has("6 finished").has("and 3 more").has("1 dropped").has("Left lying").lacks("My own");
    claude.ok("tick", json!({ "key": keys[0] })).await;
    dana.post("/caught-up", &[("through", home.after("name=\"through\" value=\""))]).await;
    dana.page("/").await.has("1 finished").has("Task 0").lacks("dropped");
}

#[tokio::test]
async fn the_chart_has_the_persons_days_and_an_upgrade_counts_the_same() {
    let world = World::new().await;
    // To 18:20 UTC, which is ten minutes to midnight in India.
    let (day, now) = (86_400, SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
    world.advance(Duration::from_secs((day + 66_000 - now % day) % day)).await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    let (twice, reopened) = (claude.add("Twice").await, claude.add("Reopened").await);
    for key in [&twice, &reopened] {
        claude.ok("tick", json!({ "key": key })).await;
    }
    world.advance(20 * MINUTE).await;
    for (key, done) in [(&twice, false), (&twice, true), (&reopened, false)] {
        claude.ok("tick", json!({ "key": key, "done": done })).await;
    }
    claude.ok("add", json!({ "kind": "question", "title": "Not work?" })).await;
    claude.ok("import", json!({ "text": "- [x] Done elsewhere\n" })).await;
    dana.post(&format!("/items/{}/delete", claude.add("A mistake").await), &[]).await;

    dana.page("/activity").await.has(": 3 added, 1 done").has("3 added and 1 done in all");
    dana.send("PUT", "/settings/time-zone/browser", &[("zone", "Asia/Calcutta")]).await.ok();
    let is_indian = async || {
        dana.page("/activity").await.has(": 2 added, 0 done").has(": 1 added, 1 done");
    };
    is_indian().await;

    let backfill = &MIGRATION[MIGRATION.find("DO $$").unwrap()..];
    let sql = format!("DELETE FROM work_counts; SET ROLE crewlist_confined; {backfill}");
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut world.database.connect().await).await.unwrap();
    is_indian().await;
}

#[tokio::test]
async fn a_chosen_zone_outlasts_a_browsers_and_goes_with_the_persons_tokens() {
    let world = World::new().await;
    let dana = Board::of(&world, &world.cast.dana).await;
    let zone = async || {
        let found = world.accounts().authenticate(&world.cast.dana.token, None, None).await;
        found.unwrap().unwrap().0.zone.name().to_owned()
    };
    let browser =
        async |zone| dana.send("PUT", "/settings/time-zone/browser", &[("zone", zone)]).await;
    assert_eq!(zone().await, "UTC");
    dana.post("/settings/time-zone", &[("zone", "Europe/Berlin")]).await;
    browser("Asia/Tokyo").await.ok();
    for unknown in ["Mars/Olympus", "Etc/Unknown", "\0"] {
        let refused = dana.send("POST", "/settings/time-zone", &[("zone", unknown)]).await;
        assert_eq!(refused.outcome().0, 422, "{unknown:?}");
    }
    assert_eq!(zone().await, "Europe/Berlin");
    dana.post("/settings/time-zone", &[("zone", "")]).await;
    browser("Asia/Tokyo").await.ok();
    assert_eq!(zone().await, "Asia/Tokyo");
}
