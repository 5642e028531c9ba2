//! What a notice's button may do, and for whom.

use testkit::{Answer, Value, json};

use super::{Phone, ask, text, world};
use crate::handover::{Board, has, item, lacks};

async fn tap(board: &Board, button: &Value) -> Answer {
    board.tell("PUT", "/settings/notices/tap", &[("secret", text(&button["secret"]))]).await
}

#[tokio::test]
async fn a_push_button_answers_once_as_its_person_and_for_nobody_else() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let key = ask(&claude, "Which way?").await;
    let buttons = dana.push.next().await["buttons"].take();
    for stranger in [&world.cast.sam, &world.cast.noor] {
        assert_eq!(tap(&Board::as_member(&world, stranger).await, &buttons[0]).await.status, 403);
    }
    for (secret, path, status) in [
        (text(&buttons[0]["secret"]), "/ntfy/tap", 403),
        ("made up", "/ntfy/tap", 403),
        ("", "/slack", 401),
    ] {
        let request = world.script("").request("POST", path).body(secret.to_owned());
        assert_eq!(Answer::to(request).await.status, status, "{path}");
    }
    assert_eq!(item(&world, &key).await["done"], false);

    let (left, right) = tokio::join!(tap(&dana.board, &buttons[0]), tap(&dana.board, &buttons[1]));
    let (won, lost) = if left.status == 200 { (left, right) } else { (right, left) };
    has(text(&lost.body["problem"]["message"]), "was already answered by Dana");
    let answer = text(&won.body["done"]).trim_start_matches("Answered: ");
    let news = claude.ok("news", json!({})).await;
    news.says("Dana (human) answered").says(answer).omits("(was");

    dana.board.send("/undo", &[]).await.ok();
    assert_eq!(item(&world, &key).await["done"], false);
    assert_eq!(tap(&dana.board, &buttons[0]).await.status, 409);
}

#[tokio::test]
async fn a_button_does_not_answer_a_question_that_was_reworded() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let key = ask(&claude, "Keep the table?").await;
    let old = dana.push.next().await;
    claude.ok("edit", json!({ "key": key, "title": "Drop the table?" })).await;
    let late = tap(&dana.board, &old["buttons"][0]).await;
    has(text(&late.body["problem"]["message"]), "has changed since this notice");
    assert_eq!(tap(&dana.board, &dana.push.next().await["buttons"][0]).await.status, 200);
}

#[tokio::test]
async fn a_request_has_a_button_and_more_options_than_fit_lead_to_the_small_page() {
    let world = world().await;
    let (mut dana, claude) = (Phone::of(&world, &world.cast.dana).await, world.agent("claude"));
    let request = claude.ok("add", json!({ "kind": "request", "title": "Buy it" })).await.key();
    tap(&dana.board, &dana.push.next().await["buttons"][0]).await.ok();
    assert_eq!(dana.next().await, "withdrawn");
    has(&dana.board.page(&format!("/answer/{request}")).await, "Dana did this");

    let three = json!({ "kind": "question", "title": "<b>Which?", "options": ["A", "B", "C"] });
    let key = claude.ok("add", three).await.key();
    let (post, path) = (dana.push.next().await, format!("/answer/{key}"));
    assert_eq!(post["buttons"], json!([]));
    assert_eq!(post["link"], world.url(&format!("/p/acme/ledger{path}")));
    let page = dana.board.page(&path).await;
    has(&page, "value=\"C\"");
    lacks(&page, "<b>Which");
    dana.answer(&key).await;
    lacks(&dana.board.page(&path).await, "<form");
}

#[tokio::test]
async fn nobody_changes_or_tries_the_channel_of_another() {
    let world = world().await;
    let dana = Phone::of(&world, &world.cast.dana).await;
    let (id, noor) = (dana.channel().await, Board::as_member(&world, &world.cast.noor).await);
    for path in ["kinds", "test", "remove"] {
        let refused = noor.tell("POST", &format!("/settings/notices/{path}"), &[("id", &id)]).await;
        assert_eq!(refused.status, 404, "{path}");
    }
    dana.gets_nothing(&world).await;
    assert_eq!(dana.settings().await.matches("value=\"yes\" checked").count(), 6);
}
