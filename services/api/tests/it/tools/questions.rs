//! `answer` and `assume`: only a person decides.

use lists::Change;
use testkit::{World, json};

use super::{Transcript, board, on_the_board};

#[tokio::test]
async fn a_question_stays_the_humans() {
    let world = World::new().await;
    let (mut t, dana) = (Transcript::new(&world).await, board(&world).await);
    let options = json!(["SQLite: nothing to run", "Postgres: room to grow"]);
    let new = json!({ "kind": "question", "title": "Which database?", "options": options });
    let key = t.ok("claude", "add", new).await.key();
    let task = t.agent("claude").add("A task").await;
    t.refused("claude", "claim", json!({ "key": key, "force": true })).await;
    t.refused("claude", "tick", json!({ "key": key, "force": true })).await;
    t.refused("claude", "edit", json!({ "key": key, "kind": "task" })).await;
    t.refused("claude", "edit", json!({ "key": key, "parent": task })).await;
    t.refused("claude", "answer", json!({ "key": task, "answer": "yes" })).await;
    t.refused("claude", "assume", json!({ "key": key })).await;
    t.refused("claude", "assume", json!({ "key": key, "option": "Oracle" })).await;
    t.ok("claude", "edit", json!({ "key": key, "recommended": "postgres" })).await;
    t.ok("claude", "assume", json!({ "key": key })).await;
    t.ok("claude", "list", json!({ "kind": "questions" })).await;
    t.ok("claude", "answer", json!({ "key": key, "answer": "Whatever is cheapest" })).await;
    t.refused("claude", "assume", json!({ "key": key })).await;
    t.meanwhile("Dana answers on the board.");
    on_the_board(
        &world,
        &dana,
        Change::Answer {
            key: key.parse().unwrap(),
            answer: "SQLite".into(),
            resting: lists::Resting::Reopen,
        },
    )
    .await;
    t.refused("claude", "answer", json!({ "key": key, "answer": "Postgres" })).await;
    t.ok("claude", "answer", json!({ "key": key, "answer": "sqlite: nothing to run" })).await;
    t.ok("codex", "news", json!({})).await;
    insta::assert_snapshot!(t.text());
}

#[tokio::test]
async fn only_work_done_on_an_overturned_choice_opens_again() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), board(&world).await);
    let new =
        json!({ "kind": "Q", "title": "Colour?", "options": ["Red", "Blue"], "recommended": 1 });
    let question = claude.ok("add", new).await.key();
    let tick = async |key: &str| claude.ok("tick", json!({ "key": key, "force": true })).await;
    let answer = async |answer: &str| {
        let answer = Change::Answer {
            key: question.parse().unwrap(),
            answer: answer.into(),
            resting: lists::Resting::Reopen,
        };
        on_the_board(&world, &dana, answer).await;
        claude.ok("list", json!({ "kind": "backlog", "status": "open" })).await
    };

    tick(&claude.ok("add", json!({ "title": "Done before", "needs": question })).await.key()).await;
    claude.ok("assume", json!({ "key": question })).await;
    tick(&claude.add("Unrelated").await).await;
    let paint = json!({ "title": "Paint", "needs": question, "subtasks": ["First coat"] });
    let paint = claude.ok("add", paint).await.key();
    tick(&paint).await;

    answer("Red").await.omits("Paint");
    let after = answer("Blue").await;
    for title in ["Paint", "First coat"] {
        assert!(after.answer().contains(title) && after.news().contains(title), "{after}");
    }
    after.omits("Done before").omits("Unrelated");
    claude.ok("list", json!({ "key": paint })).await.says("Done on: Red").says("Now: Blue");
}

#[tokio::test]
async fn what_a_person_said_stays_under_the_words_that_they_saw() {
    let world = World::new().await;
    let (claude, dana) = (world.agent("claude"), board(&world).await);
    let new = json!({ "kind": "question", "title": "Use tabs?", "options": ["Yes", "No"] });
    let question = claude.ok("add", new).await.key();
    claude.ok("edit", json!({ "key": question, "title": "Indent with tabs?" })).await;
    let answer = Change::Answer {
        key: question.parse().unwrap(),
        answer: "yes.".into(),
        resting: lists::Resting::Reopen,
    };
    on_the_board(&world, &dana, answer).await;
    let request = claude.ok("add", json!({ "kind": "request", "title": "Look" })).await.key();
    let note = Some("Leave billing alone".into());
    let tick = Change::Tick { key: request.parse().unwrap(), note, force: false };
    on_the_board(&world, &dana, tick).await;

    for edit in [
        json!({ "key": question, "title": "Drop the old table?" }),
        json!({ "key": question, "options": ["Yes: drop it", "No"] }),
        json!({ "key": request, "title": "Approve the release" }),
    ] {
        claude.refused("edit", edit).await.says("its words stay");
    }
    claude.refused("edit", json!({ "key": request, "remove_note": 1 })).await.says("a person's");
    claude.ok("edit", json!({ "key": question, "add_note": "Done in the linter" })).await;
    let all = claude.ok("list", json!({ "status": "all" })).await;
    all.says("Indent with tabs?").says("(answered: Yes)").says("Leave billing alone");
}
