//! What a chat asks of all its person's projects.

use testkit::{Agent, Reply, World, json};

use super::{add, be_at, roaming};
use crate::{
    handover::{Board, Watched, has, lacks},
    oauth::app::{self, ALLOW, App},
};

const MOST_BYTES: usize = 3_000;

async fn fail_a_task(world: &World, title: &str) -> String {
    let codex = Watched::new(world, "codex");
    let key = codex.agent.add(title).await;
    codex.is_on("main").await;
    codex.agent.ok("claim", json!({ "key": key })).await;
    codex.tests(world, "failed").await;
    codex.agent.ok("tick", json!({ "key": key })).await;
    key
}

/// Twenty projects, in each of which last week and this one were busy.
async fn busy_org(world: &World) {
    let mut agents = Vec::new();
    for number in 3..=20 {
        let project = world
            .accounts()
            .add_project("acme", &format!("Project number {number}"))
            .await
            .unwrap();
        agents.push(world.agent("claude").at(&format!("/p/{}/mcp", project.path())));
    }
    for (moment, week) in [("2060-03-17T12:00:00Z", "last"), ("2060-03-24T12:00:00Z", "this")] {
        be_at(world, moment).await;
        for agent in &agents {
            let title =
                |n| format!("A task of {week} week with a title of some length, number {n}");
            let keys = agent
                .ok("import", json!({ "items": Vec::from_iter((0..8).map(title)) }))
                .await
                .keys();
            agent.ok("tick", json!({ "key": keys[..3].join(",") })).await;
            agent.ok("claim", json!({})).await;
            let question = json!({ "kind": "question", "title": "Which of these?", "options": ["Left", "Right"] });
            agent.ok("add", question).await;
        }
    }
}

#[tokio::test]
async fn five_questions_of_a_hosted_chat_take_one_short_reply_each_among_twenty_projects() {
    let world = World::new().await;
    busy_org(&world).await;
    let (ledger, web) = (world.agent("claude"), world.agent("claude").at("/p/acme/web/mcp"));
    add(&web, "Renew the certificate", json!({ "prio": "urgent", "for": "you" })).await;
    add(&web, "File the tax return", json!({ "due": "yesterday" })).await;
    fail_a_task(&world, "Round the tax").await;
    world
        .outsider("claude")
        .ok("add", json!({ "title": "Their certificate", "fields": { "due": "yesterday" } }))
        .await;
    let twenty = Vec::from_iter((0..20).map(|n| json!({ "title": format!("Later {n}") })));
    ledger.ok("import", json!({ "items": twenty })).await;
    let mut later = ledger.ok("list", json!({ "find": "later" })).await.keys();
    later.dedup();

    let tokens = App::new(&world).await.connect(&world.cast.dana, &[], ALLOW).await;
    let chat: Agent = app::agent(&world, &tokens).at("/mcp").without_header("crewlist-session");
    let ask = async |tool, arguments| -> Reply {
        let reply = chat.ok(tool, arguments).await;
        let size = reply.answer().len() + reply.news().len();
        assert!(size < MOST_BYTES, "{size} bytes:\n{}", reply.answer());
        reply.omits("Their certificate");
        reply
    };
    let today = ask("projects", json!({})).await;
    today.says("Waiting for the human (37):\n  acme/web").says("Renew the certificate  (urgent)");
    today
        .says("File the tax return  (1 day overdue)")
        .says("A check failed (1)")
        .says("To review (108)");
    today.says("At work (18)").says("acme/project-number-20");

    let week = ask("list", json!({ "since": "monday" })).await;
    week.says("Since Mon 22 Mar 2060 00:00 (UTC), in your 20 projects")
        .says("Done (54)")
        .says("In hand (18)");
    week.says("Ticked, with a failed check (1)").omits("claimed");

    let failed = ask("list", json!({ "fields": { "verdict": "failed" } })).await;
    failed
        .says("In 1 project")
        .says("Round the tax  (by codex for Dana, Wed 24 Mar 12:00, a check failed)");
    ask("list", json!({ "find": "certif" }))
        .await
        .says("acme/web (1):")
        .says("Renew the certificate");
    ask("list", json!({ "find": "title" })).await.says("In 18 projects").says("Also in");

    let moved =
        ask("edit", json!({ "project": "ledger", "key": later.join(","), "section": "Later" }))
            .await;
    moved.says("20 items changed");
}

#[tokio::test]
async fn finished_work_is_filtered_by_who_when_and_the_verdict() {
    let world = World::new().await;
    be_at(&world, "2060-03-17T12:00:00Z").await;
    let claude = world.agent("claude");
    fail_a_task(&world, "Old and failed").await;
    be_at(&world, "2060-03-24T12:00:00Z").await;
    claude.ok("tick", json!({ "key": claude.add("New by claude").await })).await;
    let by_hand = claude.add("New by hand").await;
    Board::of(&world).await.post(&format!("/items/{by_hand}/tick"), &[]).await;

    let titles = ["Old and failed", "New by claude", "New by hand"];
    for (filter, found) in [
        (json!({ "status": "done" }), [true, true, true]),
        (json!({ "status": "done", "since": "6d" }), [false, true, true]),
        (json!({ "status": "done", "since": "2060-03-17" }), [true, true, true]),
        (json!({ "status": "done", "fields": { "by": "Claude" } }), [false, true, false]),
        (json!({ "status": "done", "fields": { "by": "sam" } }), [false, false, false]),
        (json!({ "status": "review", "fields": { "by": "you" } }), [true, true, false]),
        (json!({ "fields": { "verdict": "unreported" } }), [false, true, false]),
        (json!({ "fields": { "verdict": "failed" }, "find": "old" }), [true, false, false]),
        (json!({ "fields": { "verdict": "failed" }, "since": "monday" }), [false, false, false]),
        (json!({ "since": "monday", "history": true }), [false, true, true]),
    ] {
        let listed = claude.ok("list", filter.clone()).await;
        assert_eq!(titles.map(|title| listed.answer().contains(title)), found, "{filter}");
    }
    claude.refused("list", json!({ "since": "a while" })).await.says("such as monday");

    let script = world.script(&world.cast.dana.read_token);
    let page = script.get("items?fields=verdict:check_failed").await.ok();
    assert_eq!(page["items"][0]["verdict"], "check_failed");
    assert_eq!(script.get("items?since=monday").await.ok()["items"].as_array().unwrap().len(), 2);
    assert_eq!(
        script.get("events?since=monday").await.ok()["events"][0]["item"]["title"],
        "New by claude"
    );
}

#[tokio::test]
async fn a_search_reaches_the_other_projects_and_nobody_elses() {
    let world = World::new().await;
    world.agent("claude").add("Zebra here").await;
    add(&world.agent("claude").at("/p/acme/web/mcp"), "Zebra <b>there", json!({ "due": "3d" }))
        .await;
    add(&world.outsider("claude"), "Zebra of theirs", json!({ "due": "3d", "prio": "urgent" }))
        .await;
    let claude = roaming(&world, "claude");
    let named = claude.ok("list", json!({ "project": "ledger", "find": "zebra" })).await;
    named.omits("there");
    world.agent("codex").add("News").await;
    let all = claude.ok("list", json!({ "find": "zebra" })).await;
    all.says("Zebra here")
        .says("In your other projects:\nacme/web (1):")
        .says("codex")
        .omits("theirs");

    let page = async |member, path| {
        Board::as_member(&world, member).await.tell("GET", path, &()).await.ok().to_string()
    };
    for path in ["/search?find=zebra&except=/p/acme/ledger", "/upcoming", "/today"] {
        let (danas, kims) = (page(&world.cast.dana, path).await, page(&world.cast.kim, path).await);
        if path != "/today" {
            has(&danas, "Zebra &lt;b&gt;there");
        }
        ["Zebra here", "theirs"].iter().for_each(|title| lacks(&danas, title));
        lacks(&kims, "Zebra");
    }
}

#[tokio::test]
async fn a_refusal_does_not_guess_at_another_tools_word() {
    let world = World::new().await;
    let claude = world.agent("claude");
    let key = claude.add("Task").await;
    claude.refused("news", json!({ "section": "Later" })).await.omits("use session");
    claude
        .refused("edit", json!({ "key": key, "to": "Later" }))
        .await
        .omits("use key")
        .says("give section");
    claude.refused("edit", json!({ "key": key, "sectoin": "Later" })).await.says("use section");
}

#[tokio::test]
async fn a_digest_has_what_an_import_added_and_a_limit_holds_over_all_projects() {
    let world = World::new().await;
    let claude = roaming(&world, "claude");
    for project in ["ledger", "web"] {
        let items = json!(["Bulb one", "Bulb two", { "title": "Bulb three", "done": true }]);
        claude.ok("import", json!({ "project": project, "items": items })).await;
    }
    claude.ok("list", json!({ "since": "1h" })).await.says("Added (6)");
    let listed = claude.ok("list", json!({ "since": "1h", "status": "open", "limit": 3 })).await;
    assert_eq!(listed.answer().matches("Bulb").count(), 3);
    let key = claude.ok("claim", json!({})).await.key();
    claude.ok("tick", json!({ "key": key })).await;
    claude.ok("list", json!({ "fields": { "by": "claude" } })).await.says(&key);
}
