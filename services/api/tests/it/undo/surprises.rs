//! What an action does besides what it says.

use testkit::{World, json};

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
    dana.post(&answer, &[fine, ("work", "keep")]).await;
    assert_eq!(item(&world, &work).await["done"], true);
    dana.post(&answer, &[("answer", "SQLite"), ("work", "reopen")]).await;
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

    let to_backlog = async |sure| {
        dana.send(&format!("/items/{key}/move"), &[("list", "B"), ("sure", sure)]).await
    };
    has(&to_backlog("").await.body.to_string(), "is no longer a question");
    to_backlog("yes").await.ok();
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
        claude.refused("claim", json!({ "key": work })).await.says("[declined by a person]");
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
