//! `start` and `due`, parking, and aimed claims.

use sqlx::AssertSqlSafe;
use testkit::{PushService, World, json};

use super::{add, be_at, live_in};
use crate::handover::{Board, has, item, lacks};

#[tokio::test]
async fn a_start_holds_work_back_until_its_setters_midnight_and_is_news_once() {
    let mut world = World::with().nodes(2).start().await;
    live_in(&world, &world.cast.dana, "Europe/Berlin").await;
    // Berlin's clocks go forward on the Sunday.
    be_at(&world, "2060-03-26T12:00:00Z").await;
    let claude = world.agent("claude");
    let new =
        json!({ "title": "Launch", "fields": { "start": "monday" }, "subtasks": ["Announce"] });
    let added = claude.ok("add", new).await;
    added.says("It starts on Mon 29 Mar 2060 (Europe/Berlin)");
    let [launch, announce] = &added.keys()[..2] else { panic!() };
    claude.refused("claim", json!({ "key": announce })).await.says("starts on 2060-03-29");
    assert_eq!(item(&world, launch).await["fields"]["start"], "2060-03-29");

    be_at(&world, "2060-03-28T21:59:00Z").await;
    claude.ok("claim", json!({})).await.says("Nothing to claim");
    be_at(&world, "2060-03-28T22:00:01Z").await;
    let there = claude.on(&world.nodes[1].url());
    let (a, b) = tokio::join!(claude.ok("list", json!({})), there.ok("list", json!({})));
    a.says(&format!("Next up: {announce}"));
    world.restart(0).await;
    let heard = [a.news(), b.news(), claude.ok("list", json!({})).await.news()].concat();
    assert_eq!(heard.matches("has come").count(), 1, "{heard}");
}

#[tokio::test]
async fn teammates_in_two_zones_share_a_due_day_and_each_is_late_by_their_own_calendar() {
    let world = World::new().await;
    live_in(&world, &world.cast.dana, "America/Los_Angeles").await;
    live_in(&world, &world.cast.sam, "Asia/Tokyo").await;
    be_at(&world, "2060-01-31T20:00:00Z").await;
    let (danas, sams) =
        (world.agent("claude"), world.agent("codex").with_token(&world.cast.sam.token));
    let new = |due: &str| json!({ "title": due, "fields": { "due": due } });
    danas.ok("add", new("today")).await.says("due on Sat 31 Jan 2060");
    danas.ok("add", new("in a month")).await.says("due on Sun 29 Feb 2060");
    sams.ok("add", new("end of month")).await.says("due on Sun 29 Feb 2060");
    danas.ok("add", new("Q3")).await.says("\"Q3\" was not understood");
    danas.ok("list", json!({})).await.says("due:2060-01-31  (due today)").says("due:Q3");
    sams.ok("list", json!({})).await.says("due:2060-01-31  (1 day overdue)");
}

#[tokio::test]
async fn work_that_is_soon_due_comes_first_among_equals_and_is_a_notice_on_its_day() {
    let world = World::with().flags(["--allow-private-urls"]).start().await;
    be_at(&world, "2060-03-01T12:00:00Z").await;
    let (claude, dana, mut push) =
        (world.agent("claude"), Board::of(&world).await, PushService::start().await);
    dana.tell("PUT", "/settings/notices/push", &push.subscription()).await.ok();
    let next_up =
        async |key: &str| _ = claude.ok("list", json!({})).await.says(&format!("Next up: {key}"));
    let first = claude.add("First in the list").await;
    let parent = json!({ "title": "Tax", "fields": { "due": "10 march" }, "subtasks": ["Forms"] });
    let keys = claude.ok("add", parent).await.keys();
    next_up(&first).await;
    be_at(&world, "2060-03-07T00:00:01Z").await;
    next_up(&keys[1]).await;
    next_up(&add(&claude, "Matters more", json!({ "prio": "high" })).await).await;

    be_at(&world, "2060-03-10T09:00:01Z").await;
    claude.ok("news", json!({})).await.says("\"Tax\" is due");
    assert_eq!(push.next().await["title"], "Due in Ledger");
    dana.post(&format!("/items/{}/field", keys[0]), &[("name", "due"), ("value", "friday")]).await;
    assert_eq!(push.next().await["count"], 0);
}

#[tokio::test]
async fn parked_work_is_offered_to_nobody_and_waits_for_nobody_until_it_is_taken_up() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let mine = add(&claude, "Learn the cello", json!({ "start": "Someday", "for": "you" })).await;
    lacks(&dana.page("").await, "Learn the cello");
    let new = json!({ "title": "Rewrite billing", "section": "Later", "subtasks": ["Read it"] });
    let subtask = claude.ok("add", new).await.keys().swap_remove(1);
    claude.ok("section", json!({ "name": "Later", "park": true })).await.says("is parked");
    let moved = claude.add("Moved there").await;
    claude.ok("edit", json!({ "key": moved, "section": "Later" })).await;
    claude.ok("claim", json!({})).await.says("Nothing to claim");
    assert_eq!(item(&world, &subtask).await["not_before"], "someday");
    has(&dana.page("/lists/backlog").await, "Take up again");

    let export = world.script(&world.cast.dana.token).get("export").await.ok();
    dana.import("acme/web", export).await;
    claude.at("/p/acme/web/mcp").ok("claim", json!({})).await.says("Nothing to claim");

    dana.post("/sections", &[("name", "Later"), ("park", "false")]).await;
    assert_eq!(item(&world, &subtask).await["ready"], true);
    dana.post("/undo", &[]).await;
    assert_eq!(item(&world, &subtask).await["ready"], false);
    claude.ok("edit", json!({ "key": moved, "section": "" })).await;
    claude.ok("claim", json!({})).await.says(&moved);

    dana.post("/bulk", &[("key", &mine), ("name", "start"), ("value", "")]).await;
    has(&dana.page("").await, "Learn the cello");
    dana.post("/undo", &[]).await;
    assert_eq!(item(&world, &mine).await["not_before"], "someday");
}

#[tokio::test]
async fn deferred_work_from_another_tracker_is_not_next_up() {
    let world = World::new().await;
    let text = [
        json!({ "id": "led-1", "title": "Renew", "status": "open", "priority": 0, "issue_type": "task", "defer_until": "2135-01-01T00:00:00Z" }),
        json!({ "id": "led-2", "title": "Mobile app", "status": "deferred", "priority": 1, "issue_type": "epic" }),
        json!({ "id": "led-2.1", "title": "Pick a toolkit", "status": "open", "priority": 1, "issue_type": "task", "parent": "led-2" }),
        json!({ "id": "led-3", "title": "Export invoices", "status": "open", "priority": 2, "issue_type": "task" }),
    ];
    let claude = world.agent("claude");
    claude.ok("import", json!({ "text": text.map(|line| line.to_string()).join("\n") })).await;
    let listed = claude.ok("list", json!({})).await;
    listed
        .says("start:2135-01-01")
        .says("start:someday")
        .says("Export invoices. Take it with claim");
}

#[tokio::test]
async fn a_claim_is_aimed_at_a_section_a_parent_or_fields() {
    let world = World::new().await;
    let claude = world.agent("claude");
    add(&claude, "Urgent, and elsewhere", json!({ "prio": "urgent" })).await;
    let family =
        claude.ok("add", json!({ "title": "Parent", "subtasks": ["One", "Two"] })).await.keys();
    let styled = add(&claude, "Styled", json!({ "labels": "bug, UI" })).await;
    claude.ok("lists", json!({ "name": "ideas" })).await;
    let idea = claude
        .ok("add", json!({ "title": "An idea", "kind": "ideas", "section": "Soon" }))
        .await
        .key();
    for (aim, key) in [
        (json!({ "section": "soon" }), &idea),
        (json!({ "fields": { "labels": "ui" } }), &styled),
        (json!({ "parent": family[0] }), &family[1]),
        (json!({ "parent": family[0], "fields": { "prio": "normal" } }), &family[2]),
    ] {
        assert_eq!(claude.ok("claim", aim).await.key(), *key);
    }
    claude.ok("claim", json!({ "parent": family[0] })).await.says("no such task is ready");
    claude.refused("claim", json!({ "section": "Never" })).await.says("No section is called");
    claude
        .refused("claim", json!({ "key": styled, "section": "Soon" }))
        .await
        .says("leave out key");
    let script = world.script(&world.cast.dana.token);
    assert_eq!(script.post("claim", json!({ "section": "Soon" })).await.status, 204);
}

#[tokio::test]
async fn of_the_fields_stored_before_only_iso_dates_gain_a_meaning() {
    const MIGRATION: &str = include_str!("../../../../../migrations/0023_dates.sql");
    let world = World::new().await;
    be_at(&world, "2060-03-01T12:00:00Z").await;
    let claude = world.agent("claude");
    let mut keys = Vec::new();
    for (name, value) in [
        ("start", "someday"),
        ("start", "2060-02-31"),
        ("start", "2060-03-05"),
        ("due", "2060-02-01"),
        ("repeat", "daily"),
    ] {
        let new = json!({ "title": value, "fields": { "name": name }, "subtasks": ["Part"] });
        keys.push(claude.ok("add", new).await.keys());
    }
    let backfill = &MIGRATION[MIGRATION.find("CREATE FUNCTION iso_day").unwrap()..];
    let (function, rest) = backfill.split_at(backfill.find("DO $$").unwrap());
    let sql = format!(
        "UPDATE items SET fields = jsonb_build_object(fields ->> 'name', title) WHERE fields IS NOT NULL;
         {function} SET ROLE crewlist_confined; {}",
        rest.replace("DROP FUNCTION iso_day;", "")
    );
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut world.database.connect().await).await.unwrap();

    claude
        .ok("list", json!({}))
        .await
        .says(&format!("Next up: {}", keys[3][1]))
        .says("29 days overdue");
    for (family, is_ready) in keys.iter().zip([true, true, false]) {
        assert_eq!(item(&world, &family[1]).await["ready"], is_ready);
    }
    claude.ok("tick", json!({ "key": keys[4][0], "force": true })).await.omits("repeats");
    claude
        .ok("edit", json!({ "key": keys[0][0], "fields": { "start": "someday" } }))
        .await
        .says("parked");
    be_at(&world, "2060-03-05T00:00:01Z").await;
    assert_eq!(item(&world, &keys[2][1]).await["ready"], true);
}

#[tokio::test]
async fn a_reply_tells_of_each_date_that_it_did_not_understand_and_of_parking_with_others() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let vague = json!({ "title": "Vague", "fields": { "start": "Q3" } });
    let added =
        claude.ok("add", json!({ "title": "Plan", "section": "Later", "subtasks": [vague] })).await;
    added.says(&format!("only text: start of {}.", added.keys()[1]));
    claude.ok("import", json!({ "items": [vague] })).await.says("start that was not understood");
    let ask = json!({ "kind": "question", "title": "Go?", "fields": { "repeat": "weekly" } });
    claude.ok("add", ask).await.says("A question does not repeat");

    claude.ok("section", json!({ "name": "Later", "park": true })).await;
    let late = json!({ "title": "Late", "section": "Later", "fields": { "due": "yesterday" } });
    claude.ok("add", late).await.says("It is parked, with its section.");
    claude.at("/mcp").ok("projects", json!({})).await.says("(1 day overdue)  (parked)");
}

#[tokio::test]
async fn a_claim_reads_a_typed_day_as_a_listing_does() {
    let world = World::new().await;
    let claude = world.agent("claude");
    be_at(&world, "2060-03-24T12:00:00Z").await;
    let key = add(&claude, "Invoice", json!({ "due": "2060-03-26" })).await;
    assert_eq!(claude.ok("claim", json!({ "fields": { "due": "friday" } })).await.key(), key);
}

#[tokio::test]
async fn a_parked_sections_work_stays_parked_through_csv_and_markdown() {
    for format in ["csv", "markdown"] {
        let world = World::new().await;
        let claude = world.agent("claude");
        claude.ok("add", json!({ "title": "Rewrite", "section": "Later" })).await;
        claude.ok("add", json!({ "title": "Begun", "section": "Later", "fields": { "start": "2020-01-01" } })).await;
        claude.ok("section", json!({ "name": "Later", "park": true })).await;
        let export = Board::of(&world).await.page(&format!("/export?format={format}")).await;
        let there = world.agent("codex").at("/p/acme/web/mcp");
        there.ok("import", json!({ "text": export })).await;
        there
            .ok("list", json!({}))
            .await
            .says("(parked)")
            .says("was-start:2020-01-01")
            .omits("Next up");
    }
}
