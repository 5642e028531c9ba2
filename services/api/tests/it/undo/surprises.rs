//! What an action does besides what it says.

use testkit::{Agent, World, json};

use crate::handover::{Board, has, item};

#[tokio::test]
async fn work_on_an_assumption_is_opened_again_only_if_the_person_says_so() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let question = claude.ok("add", json!({ "title": "Which?", "kind": "question" })).await.key();
    claude.ok("assume", json!({ "key": question, "option": "Postgres" })).await;
    let work = claude.ok("add", json!({ "title": "Schema", "needs": question })).await.key();
    claude.ok("tick", json!({ "key": work })).await;
    has(&dana.page(&format!("/items/{question}")).await, "A different answer opens this work");

    let (answer, fine) = (format!("/items/{question}/answer"), ("answer", "Yes, Postgres is fine"));
    has(&dana.send(&answer, &[fine]).await.body.to_string(), "“Schema”. Does it stand?");
    assert_eq!(item(&world, &question).await["done"], false);
    dana.confirm(&answer, &[fine, ("work", "keep")]).await;
    assert_eq!(item(&world, &work).await["done"], true);
    dana.confirm(&answer, &[("answer", "SQLite"), ("work", "reopen")]).await;
    assert_eq!(item(&world, &work).await["done"], false);
}

#[tokio::test]
async fn a_move_to_another_list_keeps_the_section_and_what_a_question_had() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let options = ["SQLite: no server", "Postgres"];
    let new =
        json!({ "title": "Which?", "kind": "question", "section": "Now", "options": options });
    let key = claude.ok("add", new).await.key();
    claude.ok("answer", json!({ "key": key, "answer": "2" })).await;

    let asked = dana.confirm(&format!("/items/{key}/move"), &[("list", "B")]).await;
    has(&asked, "is no longer a question");
    let moved = item(&world, &key).await;
    assert_eq!((&moved["kind"], &moved["section"]), (&json!("task"), &json!("Now")));
    has(&moved["notes"].to_string(), r"answered: Postgres\n\n- SQLite: no server\n- Postgres");
}

#[tokio::test]
async fn a_no_keeps_the_work_waiting_and_no_agent_gets_round_it() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    for kind in ["question", "request"] {
        let ask =
            claude.ok("add", json!({ "title": "May I force-push?", "kind": kind })).await.key();
        let work = claude.ok("add", json!({ "title": "Force-push", "needs": ask })).await.key();
        let deleted = dana.send(&format!("/items/{ask}/delete"), &[]).await;
        has(&deleted.body.to_string(), "lets agents start what waits on it: “Force-push”");

        dana.post(&format!("/items/{ask}/decline"), &[("reason", "Others have pulled it")]).await;
        let news = claude.ok("news", json!({})).await;
        news.says(&format!("said no to {ask}"))
            .says("Others have pulled it")
            .says("goes on waiting");
        has(&dana.page("").await, "Heard by claude");
        claude
            .refused("claim", json!({ "key": work }))
            .await
            .says("[declined by a person]")
            .omits("gate")
            .omits("force: true");
        claude.refused("tick", json!({ "key": work })).await.says("A person said no");
        claude
            .refused("edit", json!({ "key": work, "needs": "none" }))
            .await
            .says("A person said no");
        has(&dana.page("/plan").await, "Declined</span>");
        let ways = match kind {
            "question" => {
                [("answer", json!({ "answer": "Yes" })), ("assume", json!({ "option": "Yes" }))]
            }
            _ => [("tick", json!({})), ("tick", json!({ "done": false }))],
        };
        for (tool, mut arguments) in ways.into_iter().chain([("edit", json!({ "delete": true }))]) {
            arguments["key"] = json!(ask);
            claude.refused(tool, arguments).await.says("A person said no");
        }
        let now = item(&world, &ask).await;
        assert_eq!((&now["declined"], &now["done"]), (&json!(true), &json!(false)));

        let verb = if kind == "question" { "answer" } else { "tick" };
        dana.post(&format!("/items/{ask}/{verb}"), &[("answer", "Go ahead")]).await;
        assert_eq!(item(&world, &work).await["ready"], true);
    }
}

#[tokio::test]
async fn a_no_that_nobody_heard_is_kept_for_the_next_agent() {
    let world = World::new().await;
    let dana = Board::of(&world).await;
    let ask =
        world.agent("claude").ok("add", json!({ "title": "Pay?", "kind": "question" })).await.key();
    dana.post(&format!("/items/{ask}/decline"), &[]).await;
    world.agent("codex").ok("list", json!({})).await.says("Declined by Dana (human)");
}

#[tokio::test]
async fn an_agent_whose_claim_was_freed_does_not_take_it_back() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let (first, second) = (claude.add("First").await, claude.add("Second").await);
    claude.ok("claim", json!({})).await;
    dana.post(&format!("/items/{first}/free"), &[]).await;

    let next = claude.ok("claim", json!({})).await;
    next.says(&format!("freed your claim on {first}"));
    assert_eq!(next.key(), second);
    claude.refused("claim", json!({ "key": first })).await.says("was freed to take you off it");
    assert_eq!(world.agent("codex").ok("claim", json!({})).await.key(), first);
}

async fn ask_with_work(agent: &Agent, ask: &str, work: &str) -> (String, String) {
    let ask = agent.ok("add", json!({ "title": ask, "kind": "question" })).await.key();
    let work = agent.ok("add", json!({ "title": work, "needs": ask })).await.key();
    (ask, work)
}

#[tokio::test]
async fn a_confirmation_names_all_that_it_frees_and_covers_nothing_later() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let (push, _) = ask_with_work(&claude, "May I push?", "Push").await;
    let (drop, dropping) = ask_with_work(&claude, "May I drop prod?", "Drop prod").await;
    let delete = [("action", "delete"), ("key", &push), ("key", &drop)];
    let (question, token) = dana.asked("/bulk", &delete).await;
    has(&question, "what waits on them: “Push”, “Drop prod”.");

    claude.ok("add", json!({ "title": "Wipe backups", "needs": drop })).await;
    let (question, _) = dana.asked("/bulk", &[&delete[..], &[("sure", &token)]].concat()).await;
    has(&question, "“Wipe backups”");
    assert_eq!(item(&world, &dropping).await["ready"], false);
    dana.confirm("/bulk", &delete).await;
    assert_eq!(item(&world, &dropping).await["ready"], true);
    has(&dana.undo().await, "Undid deleting 2 items");
}

#[tokio::test]
async fn a_move_that_takes_back_a_no_or_ends_a_claim_asks_first_and_tells_the_agent() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let ask = claude.ok("add", json!({ "title": "Force-push", "kind": "request" })).await.key();
    dana.post(&format!("/items/{ask}/decline"), &[("reason", "Never on main")]).await;
    let asked = dana.confirm(&format!("/items/{ask}/move"), &[("list", "B")]).await;
    has(&asked, "This takes back the No to “Force-push”");
    claude.ok("claim", json!({ "key": ask })).await.says("a person said no: Never on main");

    let asked = dana.confirm(&format!("/items/{ask}/move"), &[("list", "R")]).await;
    has(&asked, "This stops the work on “Force-push”");
    claude.ok("news", json!({})).await.says("freed your claim");
    dana.undo().await;
    claude.ok("news", json!({})).await.says("You hold");
}

#[tokio::test]
async fn a_no_to_what_was_assumed_stops_the_work_in_hand() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let (ask, work) = ask_with_work(&claude, "Push?", "Push").await;
    claude.ok("assume", json!({ "key": ask, "option": "Yes" })).await;
    claude.ok("claim", json!({ "key": work })).await;
    dana.post(&format!("/items/{ask}/decline"), &[]).await;
    claude.ok("news", json!({})).await.says("Stop work on it").omits("open again");
    claude.refused("tick", json!({ "key": work })).await.says("A person said no");
    claude.ok("tick", json!({ "key": work, "force": true })).await;
    has(&dana.page("/review").await, "which was declined since");
}

#[tokio::test]
async fn an_undo_gives_an_agents_tick_back_in_its_name() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let key = claude.add("Theme").await;
    claude.ok("tick", json!({ "key": key })).await;
    dana.post(&format!("/items/{key}/reopen"), &[("reason", "Too dark")]).await;
    dana.undo().await;
    claude.ok("news", json!({})).await.says("put back claude's tick").omits("(human) ticked");
}

#[tokio::test]
async fn a_note_that_was_undone_can_still_be_erased() {
    let world = World::new().await;
    let dana = Board::of(&world).await;
    let key = world.agent("claude").add("Deploy").await;
    dana.note(&key, "The password is hunter2").await;
    dana.undo().await;
    let activity = dana.page("/activity").await;
    has(&activity, "hunter2");
    has(&activity, r#"name="erase" value="1""#);
    dana.post(&format!("/items/{key}/notes"), &[("erase", "1")]).await;
    assert!(!dana.page("/activity").await.contains("hunter2"));
    assert!(!super::export(&world).await.to_string().contains("hunter2"));
}

#[tokio::test]
async fn a_question_for_a_viewer_stays_with_its_asker() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), Board::of(&world).await);
    let kim = world.login(&world.cast.kim);
    let kim = kim.await.person.id;
    let viewer = format!(r#"org: "acme", project: "ledger", member: "{kim}", role: VIEWER"#);
    let owner = world.script(&world.cast.dana.admin_token);
    owner.data(&format!("mutation {{ setProjectMember({viewer}) {{ id }} }}")).await;
    let ask = json!({ "title": "Which logo?", "kind": "question", "fields": { "for": "Kim" } });
    claude.ok("add", ask).await.says("waits for its asker's human");
    has(&dana.page("").await, "Which logo?");

    let later = claude.ok("add", json!({ "title": "Which font?", "kind": "question" })).await.key();
    let edit = json!({ "key": later, "fields": { "for": "Kim" } });
    claude.ok("edit", edit).await.says("waits for its asker's human");
    has(&dana.page("").await, "Which font?");
}
