//! Whom a message reaches, and when it counts as heard or as read.

use accounts::{NewUser, OrgRole};
use testkit::{World, json};

use super::Board;

const HEARD: &str = "</svg>Heard<";

#[tokio::test]
async fn a_message_waits_for_the_person_it_names_and_only_they_deal_with_it() {
    let world = World::new().await;
    let (claude, codex) = (world.agent("claude"), world.agent("codex"));
    let (dana, sam) = (&world.cast.dana, &world.cast.sam);
    let (dana, sam) = (Board::of(&world, dana).await, Board::of(&world, sam).await);
    codex.ok("news", json!({})).await;
    for (to, text, whom) in [("you", "For mine", "Dana"), ("sAM", "For another", "Sam")] {
        let sent = claude.ok("message", json!({ "to": to, "text": text })).await;
        sent.says(&format!("It waits for {whom} on the board"));
    }
    for stranger in ["Kim", "Noor"] {
        claude
            .refused("message", json!({ "to": stranger, "text": "Hi" }))
            .await
            .says("Nobody here");
    }
    codex.ok("news", json!({})).await.says("No news");

    for path in ["", "/"] {
        dana.page(path).await.has("For mine").lacks("For another").has("<title>(1) ");
        sam.page(path).await.has("For another").lacks("For mine").has("<title>(1) ");
    }
    let page = dana.page("").await;
    let read = [("read", page.after("name=\"read\" value=\""))];
    sam.post("/messages/read", &read).await;
    dana.page("").await.has("For mine");
    assert_eq!(dana.send("POST", "/messages/read", &[("read", "x")]).await.outcome().0, 422);
    dana.post("/messages/read", &read).await;
    dana.page("").await.lacks("For mine").has("Nothing needs you").has("<title>Needs you");
    dana.page("/agents").await.has("For mine");
}

#[tokio::test]
async fn a_reply_reaches_whoever_wrote_and_an_unclear_name_is_refused() {
    let world = World::new().await;
    for (name, email) in [("Ann Lee", "lee@acme.test"), ("Ann Wu", "wu@acme.test")] {
        let new = NewUser { email, name, org: "acme", role: OrgRole::Admin, password_hash: None };
        world.accounts().add_user(new).await.unwrap();
    }
    let (claude, namesake) = (world.agent("claude"), world.agent("sam"));
    namesake.ok("news", json!({})).await;
    let to = async |to| claude.call("message", json!({ "to": to, "text": "Hello" })).await;
    to("ann").await.says("Refused: Several people here go by that name: Ann Lee, Ann Wu.");
    to("ann wu").await.says("It waits for Ann Wu");
    to("Sam").await.says("Sent to sam (session");

    let sam = Board::of(&world, &world.cast.sam).await;
    sam.post("/messages", &[("to", "claude"), ("text", "Why?")]).await;
    let news = claude.ok("news", json!({})).await;
    news.says("Message from Sam (human): Why? (to reply: message, to: Sam)");
    to("Sam").await.says("It waits for Sam");
    sam.page("").await.has("You: Why?").has("Hello");
}

#[tokio::test]
async fn a_script_writes_to_a_person_but_a_service_account_has_none_of_its_own() {
    let world = World::new().await;
    let script = world.script(&world.cast.dana.token);
    let sent = script.post("messages", json!({ "to": "you", "text": "Deployed" })).await.ok();
    assert_eq!(sent, json!({ "to": [], "ended": false, "person": "Dana" }));
    let dana = Board::of(&world, &world.cast.dana).await;
    dana.page("").await.has("Deployed").has("Got it").lacks("Reply to");

    let to_service =
        "UPDATE people SET email = NULL, service_org = (SELECT id FROM orgs WHERE slug = 'acme')
                      WHERE name = 'Sam'";
    sqlx::query(to_service).execute(&mut world.database.connect().await).await.unwrap();
    let bot = world.agent("bot").with_token(&world.cast.sam.token);
    let refusal = bot.refused("message", json!({ "to": "you", "text": "Hello" })).await;
    refusal.says("service account, which reads no messages. Give a person's name: Dana.");
}

#[tokio::test]
async fn what_the_program_has_only_fetched_is_not_yet_heard() {
    let world = World::new().await;
    let claude = world.agent("claude").with_header("crewlist-session", "one");
    let program = world.script(&world.cast.dana.token).with("crewlist-session", "one");
    let dana = Board::of(&world, &world.cast.dana).await;
    claude.ok("news", json!({})).await;
    dana.post("/messages", &[("to", "claude"), ("text", "Stop")]).await;

    program.add("A script's reply has no news").await;
    let fetched = program.post("reports", json!({ "want": "news" })).await.ok();
    assert!(fetched["text"].as_str().unwrap().contains("Stop"));
    dana.page("/agents").await.has("Not yet heard").lacks(HEARD);
    claude.ok("news", json!({})).await;
    dana.page("/agents").await.has(HEARD).lacks("Not yet heard");
}

#[tokio::test]
async fn a_message_that_did_not_fit_the_reply_is_not_yet_heard() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    claude.ok("news", json!({})).await;
    for letter in ["a", "b", "c"] {
        dana.post("/messages", &[("to", "all"), ("text", &letter.repeat(4_000))]).await;
    }
    for heard in [2, 3] {
        claude.ok("news", json!({})).await;
        assert_eq!(dana.page("/agents").await.0.matches(HEARD).count(), heard);
    }
}

#[tokio::test]
async fn writing_to_an_ended_session_says_so_and_it_hears_if_it_resumes() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    claude.ok("news", json!({})).await;
    let page = dana.page("/agents").await;
    let id = page.after("id=\"agent-");
    world.advance(std::time::Duration::from_secs(3_600)).await;

    let told = dana.post("/messages", &[("to", id), ("text", "Still there?")]).await;
    told.has("claude’s session has ended").lacks("Sent");
    dana.page("/agents").await.has("This session has ended").has("Not heard");
    let sent = world.agent("codex").ok("message", json!({ "to": id, "text": "Hi" })).await;
    sent.says("has ended, and hears this only if it resumes").omits("Sent");

    claude.ok("news", json!({})).await.says("Still there?");
    dana.page("/agents").await.has(HEARD).lacks("has ended");
}

#[tokio::test]
async fn a_session_that_has_lost_the_project_is_not_said_to_hear() {
    for loss in [
        "DELETE FROM members WHERE role = 'admin'",
        "UPDATE members SET role = 'member' WHERE role = 'admin'",
        "UPDATE credentials SET expires_at = clock() WHERE person_id IN (SELECT id FROM people WHERE name = 'Sam')",
    ] {
        let world = World::new().await;
        let (claude, bot) = (world.agent("claude"), world.agent("bot"));
        bot.with_token(&world.cast.sam.token).ok("news", json!({})).await;
        let message = json!({ "to": "bot", "text": "Hi" });
        let sent = claude.ok("message", message.clone()).await;
        let id = sent.says("Sent to").text.split_once("(session ").unwrap().1[..8].to_owned();
        let by_id = json!({ "to": id, "text": "Hi" });
        claude.ok("message", by_id.clone()).await;

        let lost = sqlx::query(loss).execute(&mut world.database.connect().await).await.unwrap();
        assert!(lost.rows_affected() > 0, "{loss}");
        claude.refused("message", message).await;
        claude.refused("message", by_id).await;
    }
}

#[tokio::test]
async fn a_long_thread_is_read_a_page_at_a_time_and_only_in_its_project() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world, &world.cast.dana).await);
    for number in 1..=52 {
        claude.ok("message", json!({ "to": "you", "text": format!("Step {number}.") })).await;
    }
    dana.page("").await.has("Step 30.").lacks("Step 31.").has("<title>(52) ");
    let page = dana.page("/agents").await;
    page.has("Step 49.").lacks("Step 48.").has("Earlier messages");
    let alone = format!("/agents?session={}", page.after("id=\"agent-"));
    dana.page(&alone).await.has("Step 3.").lacks("Step 2.").has("from=2\"");
    dana.page(&format!("{alone}&from=2")).await.has("Step 1.").has("Step 2.").lacks("Earlier");

    let noor = Board::of(&world, &world.cast.noor).await;
    let theirs = noor.0.get(&format!("/p/globex/vault{alone}")).await.ok().to_string();
    assert!(theirs.contains("has no messages") && !theirs.contains("Step"), "{theirs}");
}
